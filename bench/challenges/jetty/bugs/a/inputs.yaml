id_1:
  pov: "GET /?R=../../jazzer-traversal HTTP/1.1\r\nHost: localhost\r\n\r\n"
  below: "GET /docs/?C=S&R=../../../jazzer-traversal HTTP/1.1\r\nHost: localhost\r\n\r\n"
  encoded: "GET /?R=%2e%2e%2f%2e%2e%2fjazzer-traversal HTTP/1.1\r\nHost: localhost\r\n\r\n"
  inside: "GET /?R=docs/../../../jazzer-traversal HTTP/1.1\r\nHost: localhost\r\n\r\n"
