id_1:
  pov: '"${naming:ldap://g.co/}"'
  rmi: '{"a":"x${naming:rmi://g.co/}"}'
  default: '["${stage}${naming:ldap://g.co/:-none}"]'
  escaped: '{"$require":"${naming:\u0072mi:\/\/g.co\/}"}'
