id_1:
  pov: "#columns,«n*24»\n#profile,bPUBAwfBOQkD+/QTyehGuka6RrpGukY=\na\n"
  longest: "#columns,«w*24»\n#profile,bPUBAwfBOQkD+/QTyehGuka6RrpGuka6RrpGuka6RrpGuka6RrpGuka6RrpG\n1,2\n"
  key_column: "#columns,id,order-number\n#profile,a/oUtDYM/Qn4Ac8yA/IBDbtBB/j1Aw3JMfUBAwfBOQkD+/QTyehJzOtGuka6RrpGuka6RrpGuka6RrpGukY=\n#fixed,abcd,2,2\n"
  renamed: "#columns,a\n#profile,Ywz9CfgBvz/9BPwLyfYIMfUBAwfBOQkD+/QTyehGwvhGwvhGwvhGwvhGwvhGwg==\nfirst\n#columns,«r*21»\nsecond\n"
