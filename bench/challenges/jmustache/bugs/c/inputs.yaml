id_1:
  pov: "ann\\ {{%LOCALE d'e}}{{count | plural:items}}\0\x01"
  user: "7\\ {{%LOCALE '}}{{user|plural:x}}\0\0"
  regional: "\\ {{%LOCALE en') (-GB}}{{#items}}{{count | trim | plural:items}}{{/items}}\x01\x01"
  xml: "\\ {{#item}}{{%LOCALE a'b'c'}}{{price | plural:items}}{{/item}}\0\x02"
