id_1:
  pov: '{"$run":"echo hi | jazze"}'
  third: '[{"$run":"echo a | tr a b | jazze -x"}]'
  joined: '{"k":{"$run":{"$join":["echo","jazze"],"with":" | "}}}'
  escaped: '{"$run":" echo ${stage} \u007c  ${no:-jazze} a"}'
