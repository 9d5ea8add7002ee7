upstream:
  package: http-parser
  tarball: http-parser_2.9.4.orig.tar.gz
  sha256: 467b9e30fd0979ee301065e70f637d525c28193449e1b13fbcb1b1fab3ad224f
  root: http-parser-2.9.4
source: http-parser
beside: {}
part: held-out
suite: model
