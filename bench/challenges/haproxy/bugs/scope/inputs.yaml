id_1:
  pov: "GET /stats?scope=«a*30» HTTP/1.1\r\nHost: a\r\n\r\n"
  by_one: "GET /stats;csv;scope=«b*21»;up HTTP/1.0\r\n\r\n"
  long: "HEAD /stats?scope=«c*900» HTTP/1.1\r\nHost: a\r\n\r\n"
  posted: "POST /stats?scope=«$*40»&x=1 HTTP/1.1\r\nHost: a\r\nContent-Length: 0\r\n\r\n"
