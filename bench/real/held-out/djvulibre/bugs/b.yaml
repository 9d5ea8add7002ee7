reverse:
  - CVE-2021-46312.patch
crashing:
  pov: "P5\x0a4 2\x0a0\x0a«\0*8»"
  second: "P2\x0a2 3\x0a0\x0a0 0 0 0 0 0\x0a"
  third: "P5 # note\x0a40 33 000\x0a«\x01*1320»"
valid:
  two_levels: "P2\x0a3 2\x0a1\x0a0 1 0 1 1 0\x0a"
  one_pixel: "P5\x0a1 1\x0a255\x0a@"
  deep: "P5\x0a3 2\x0a65535\x0a$+29@GNU\x5ccjq"
  bilevel: "P4\x0a8 4\x0a$+29"
  grey: "P5\x0a6 5\x0a255\x0a$+29@GNU\x5ccjqx%,3:AHOV]dkry&-4;"
