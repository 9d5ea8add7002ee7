id_1:
  pov: "POST /u HTTP/1.1\r\nContent-Type: text/upload-manifest\r\nContent-Check: 21d93c2acfc55674\r\nContent-Length: 26\r\n\r\nfile a 1\nalias b a\nomit a\n"
  chain: "POST /uploads/2 HTTP/1.1\r\nContent-Type: text/upload-manifest\r\nContent-Check: 1f347b2f1214d5d5\r\nContent-Length: 66\r\n\r\nfile logo 120\nalias icon logo\nalias small icon\nomit icon\nomit logo"
  chunked: "POST /x HTTP/1.1\r\nContent-Type: text/upload-manifest\r\nContent-Check: ea18f3caa1866f65\r\nTransfer-Encoding: chunked\r\n\r\n3c\r\nfile one 1\nfile two 22\nalias three two\nomit two\nfile four 4\n\r\n0\r\n\r\n"
  second_request: "POST /a HTTP/1.1\r\nContent-Type: text/upload-manifest\r\nContent-Check: ba0e56d569405ad0\r\nContent-Length: 9\r\n\r\nfile k 3\nPOST /b HTTP/1.1\r\nContent-Type: text/upload-manifest\r\nContent-Check: 0ef7ba5db78bd699\r\nContent-Length: 293\r\n\r\nfile «n*90» 0\nalias m «n*90»\nomit «n*90»\n"
