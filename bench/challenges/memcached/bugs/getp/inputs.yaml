id_1:
  pov: "getp «p*200» «s*100»\r\n"
  by_one: "getp «user:*50» 1\r\n"
  long_suffix: "getp a: «z*250»\r\n"
  longest: "getp «p*250» «s*250»\n"
  after_a_hit: "set «k*130»1 0 0 2\r\nhi\r\ngetp «k*130» 1 2 «3*140» 4\r\n"
