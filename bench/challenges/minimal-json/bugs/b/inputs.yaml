id_1:
  pov: '{"$people":"ops","where":{"l":"Oslo)"}}'
  second: '{"$people":"","where":{"l":"Oslo","title":"(lead"}}'
  escape: '[{"$people":"${tenant}","where":{"cn":"a\\z"}}]'
  blob: '{"$people":"ops","where":{"cn":{"$binary":"KikpKHg="}}}'
