id_1:
  pov: "ann\\ {{title | highlight:(}}\0\0"
  bracket: "\\ {{&user|trim|highlight:a[b}}\0\x01"
  closing: "\\ {{#items}}{{name | highlight:x) | upper}}{{/items}}\x01\x01"
  escape: "\\ {{title | highlight:\\E\\p}}\0\x02"
