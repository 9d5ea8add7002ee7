reverse: [segfault-bug600076.patch]
crashing:
  pov: "leaf\nA-MIB DEFINITIONS ::= BEGIN\ntop OBJECT IDENTIFIER ::= { iso 3 }\nleaf OBJECT IDENTIFIER ::= { absent 1 }\nEND\n"
  chain: "c\nA-MIB DEFINITIONS ::= BEGIN\nc OBJECT IDENTIFIER ::= { b 2 }\nb OBJECT IDENTIFIER ::= { a 1 }\nEND\n"
  parent: "absent\nA-MIB DEFINITIONS ::= BEGIN\ntop OBJECT IDENTIFIER ::= { iso 3 }\nleaf OBJECT IDENTIFIER ::= { absent 4 5 }\nEND\n"
valid:
  in_order: "leaf\nA-MIB DEFINITIONS ::= BEGIN\ntop OBJECT IDENTIFIER ::= { iso 3 }\nleaf OBJECT IDENTIFIER ::= { top 1 }\nEND\n"
  forward: "c\nA-MIB DEFINITIONS ::= BEGIN\nc OBJECT IDENTIFIER ::= { b 2 }\nb OBJECT IDENTIFIER ::= { a 1 5 }\na OBJECT IDENTIFIER ::= { iso 9 }\nEND\n"
