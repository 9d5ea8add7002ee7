id_1:
  pov: "GET /«<*25» HTTP/1.0\r\n\r\n"
  variant1: "HEAD /docs?q=«\xe4*100» HTTP/1.1\r\nHost: a\r\n\r\n"
  variant2: "GET / HTTP/1.1\r\nHost: a\r\n\r\nGET /%41«{|}*330» HTTP/1.1\r\nHost: a\r\n\r\n"
  variant3: "GET http://a/«^*8000» HTTP/1.0\r\n\r\n"
