id_1:
  pov: "set foo 0 60 1\r\nx\r\nextend foo 2147483647\r\n"
  month: "add k 1 2592000 2\r\nhi\r\nextend k 2145000000 noreply\r\n"
  unix_time: "ms «k*80» 1 T2100000000\r\nx\r\nextend «k*80» 1800000000\r\n"
  vivified: "mg lease N30\nextend lease 1000\nextend lease 2147483000\n"
  touched: "set n 0 0 1\r\n1\r\ntouch n 86400\r\nextend n 2147400000\r\n"
