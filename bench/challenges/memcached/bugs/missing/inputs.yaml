id_1:
  pov: "missing« abcd*760»\r\n"
  short_keys: "missing ab cd« k*1030»\r\n"
  long_keys: "missing« kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk*127» «z*60»\r\n"
  after_growing: "missing« k*2047» abcd\r\n"
  grown_twice: "set hit 0 0 1\r\nx\r\nmissing hit« m*4095» hit last\n"
