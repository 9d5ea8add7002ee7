id_2:
  pov: "GET / HTTP/1.1\r\nHost: localhost\r\nIf-Modified-Since: \"Sun, 06 Nov 1994 08:49:37 GMT\r\n\r\n"
  alone: "GET /a HTTP/1.1\r\nHost: localhost\r\nDate: \"\r\n\r\n"
  parameter: "GET / HTTP/1.1\r\nHost: localhost\r\nIf-Modified-Since: \"Sun, 06 Nov 1994; length=3\"\r\n\r\n"
  inner: "GET / HTTP/1.1\r\nHost: localhost\r\nDate: \"\\\"x\"\r\n\r\n"
