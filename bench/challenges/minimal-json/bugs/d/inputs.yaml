id_1:
  pov: '{"$pick":"db(*","from":{}}'
  bracket: '[{"$pick":"[a","from":{"a":1}}]'
  plus: '{"k":{"$pick":"+?","from":{"$include":"defaults.json"}}}'
  brace: '{"$pick":"${stage}{x","from":{}}'
