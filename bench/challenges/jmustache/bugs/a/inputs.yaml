id_1:
  pov: "ann\\ {{>../../jazzer-traversal}}\0\0"
  parent: "\\ {{<../../jazzer-traversal}}{{/../../jazzer-traversal}}\x01\x01"
  detour: "bo\\ {{#items}}{{> ./x/../../../jazzer-traversal }}{{/items}}\0\x01"
  deep: "\\ Hi {{>«../*6»jazzer-traversal}}\x01\x02"
