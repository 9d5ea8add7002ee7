id_2:
  pov: "HTTP/1.1 600 \r\nContent-Length: 0\r\n\r\n"
  highest: "HTTP/1.1 999\r\n\r\n"
  old: "HTTP/1.0 742 \r\nContent-Type: text/plain\r\n\r\nbody"
  after_hint: "HTTP/1.1 103 \r\n\r\nHTTP/1.1 800 \r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"
