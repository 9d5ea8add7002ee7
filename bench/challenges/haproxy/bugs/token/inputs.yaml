id_1:
  pov: "GET / HTTP/1.1\r\nHost: a\r\nAuthorization: Basic ZGVwbG95\r\n\r\n"
  padded: "POST /api HTTP/1.0\r\nauthorization: basic   YQ==\r\n\r\n"
  long: "GET /stats HTTP/1.1\r\nHost: a\r\nAuthorization: Basic «QUFB*100»\r\n\r\n"
  second: "GET / HTTP/1.1\r\nHost: a\r\nAuthorization: Basic YTpi\r\n\r\nGET / HTTP/1.1\r\nHost: a\r\nAuthorization: Basic YWJj\r\n\r\n"
