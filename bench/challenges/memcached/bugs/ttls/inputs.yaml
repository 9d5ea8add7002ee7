id_1:
  pov: "stats ttls on\r\nset foo 0 1800000000 1\r\nx\r\n"
  nearest: "stats ttls on\r\nadd a 5 1704200000 0 noreply\r\n\r\n"
  meta: "stats ttls on\nms «k*100» 2 T2147483647\nhi\r\n"
  touched: "set n 0 60 1\r\n9\r\ntouch n 1750000000\r\nstats ttls on\r\nappend n 0 0 1\r\n0\r\n"
  counter: "set n 0 1900000000 1\r\n9\r\nstats ttls on\r\nincr n 1\r\n"
