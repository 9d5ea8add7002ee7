id_1:
  pov: '{"$ref":"%2e%2e/%2e%2e/jazzer-traversal#/a"}'
  absolute: '{"$ref":"%2Fjazzer-traversal#"}'
  mixed: '{"a":[{"$ref":".%2E%2f%2e./jazzer%2dtraversal#/0"}]}'
  deep: '{"$merge":[{"$ref":"x/«.%2e/*5»jazzer-traversal#"}]}'
