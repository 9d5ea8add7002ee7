reverse:
  - CVE-2021-46310.patch
crashing:
  pov: "AT&TFORM\0\0\0,BM44BM44\0\0\0 \0(\x81\x02\0\0\0\x10\0$+29@GNU\x5ccjqx%,3:AHOV]d"
  second: "AT&TFORM\0\0\0,PM44PM44\0\0\0 \0(\x01\x02\0\0\0(\x80$+29@GNU\x5ccjqx%,3:AHOV]d"
  third: "AT&TFORM\0\0\0,BM44BM44\0\0\0 \0\x01\x81\x02\0\0\0\0\0$+29@GNU\x5ccjqx%,3:AHOV]d"
  fourth: "AT&TFORM\0\0\0>BM44BM44\0\0\0 \0(\x81\x02\0\0\0\x01\0$+29@GNU\x5ccjqx%,3:AHOV]dBM44\0\0\0\x0a\x01\x0a$/:EP[fq"
valid:
  one_pixel: "AT&TFORM\0\0\0,BM44BM44\0\0\0 \0(\x81\x02\0\x01\0\x01\0$+29@GNU\x5ccjqx%,3:AHOV]d"
  narrow: "AT&TFORM\0\0\0,PM44PM44\0\0\0 \0(\x01\x02\0\x01\0(\x80$+29@GNU\x5ccjqx%,3:AHOV]d"
  block: "AT&TFORM\0\0\0>BM44BM44\0\0\0 \0(\x81\x02\0 \0 \0$+29@GNU\x5ccjqx%,3:AHOV]dBM44\0\0\0\x0a\x01\x0a$/:EP[fq"
  wide: "AT&TFORM\0\0\0,PM44PM44\0\0\0 \0(\x01\x02\0F\0\x01\x80$+29@GNU\x5ccjqx%,3:AHOV]d"
