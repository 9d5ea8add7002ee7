id_1:
  pov: "ann\\ {{%ESCAPE jaz.Zer}}\0\0"
  spaced: "\\ a\n{{ % ESCAPE   jaz.Zer }}\n{{title}}\x01\x01"
  nested: "\\ {{#no}}{{%ESCAPE url}}{{%ESCAPE jaz.Zer}}{{/no}}\0\x02"
  delimiters: "\\ {{=< >=}}<%ESCAPE jaz.Zer>\x01\0"
