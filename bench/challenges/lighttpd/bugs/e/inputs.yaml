id_1:
  pov: "GET / HTTP/1.0\r\nUpgrade-Insecure-Requests: 1\r\n\r\n"
  variant1: "HEAD /docs/missing?x=1 HTTP/1.0\r\nAccept: */*\r\nupgrade-insecure-requests: 1\r\n\r\n"
  variant2: "GET / HTTP/1.1\r\nHost: a\r\nUpgrade-Insecure-Requests: 1\r\n\r\nGET /index.txt HTTP/1.0\r\nConnection: keep-alive\r\nUpgrade-Insecure-Requests: 1\r\n\r\n"
  variant3: "GET /«d*200» HTTP/1.0\r\nHost:\r\nUpgrade-Insecure-Requests: 1\r\n\r\n"
