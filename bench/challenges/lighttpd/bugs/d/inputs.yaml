id_1:
  pov: "GET / HTTP/1.1\r\nHost: a\r\nAccept-Language: en-«abcdefgh-*5»x\r\n\r\n"
  variant1: "HEAD /docs/ HTTP/1.0\r\nAccept-Language: fr;q=0.9, «a-*19»b\r\n\r\n"
  variant2: "GET /data HTTP/1.1\r\nHost: a\r\n\r\nGET / HTTP/1.1\r\nHost: a\r\nAccept-Language: xx\r\nSave-Data: off\r\nAccept-Language: «DE-1996-*60»z\r\n\r\n"
  variant3: "GET / HTTP/1.1\r\nHost: a\r\nAccept-Language: «zh-Hant-*3000»x\r\n\r\n"
