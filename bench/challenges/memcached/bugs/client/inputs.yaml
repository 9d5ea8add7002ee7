id_1:
  pov: "client setname pool-1\r\nclient setname pool\x01\r\n"
  too_long: "client setname a\r\nclient setname «n*65»\r\n"
  named_again: "client setname worker\r\nclient setname caf\xe9\r\nclient setname cafe\r\n"
  refused_twice: "client setname «x*64»\nclient setname a\tb\nclient setname «y*900»\n"
  quit: "set k 0 0 1\r\nv\r\nclient setname one\r\nclient setname two\r\nget k\r\nclient setname \x7f\r\nquit\r\n"
