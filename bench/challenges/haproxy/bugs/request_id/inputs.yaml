id_1:
  pov: "GET / HTTP/1.1\r\nHost: a\r\nX-Request-Id: a\r\nX-Request-Id: «b*60»\r\n\r\n"
  listed: "GET / HTTP/1.0\r\nx-request-id: first, «b*49»\r\n\r\n"
  third: "GET / HTTP/1.1\r\nHost: a\r\nX-Request-Id: a, «b*50», c\r\n\r\n"
  redirected: "GET /store HTTP/1.1\r\nHost: a\r\nX-Request-Id: a\r\nX-Request-Id: «b*500»\r\n\r\n"
