id_1:
  pov: "ann\\ {{item[sku=a'1]}}\0\x02"
  section: "\\ {{#item[sku=']}}x{{/item[sku=']}}\0\x02"
  nested: "\\ {{#item}}{{name[lang=e\"n' or ]}}{{/item}}\x01\x02"
  inverted: "\\ {{^a[b=c']]]}}x{{/a[b=c']]]}}\x01\x02"
