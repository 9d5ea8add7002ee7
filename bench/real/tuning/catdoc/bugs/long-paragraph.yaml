reverse: [0007-Added-guards-against-a-signed-text-length-when-parsi.patch]
crashing:
  pov: "1\xbe\0\0«a*300000»\x0d"
  exact: "1\xbe\0\0«b*262143»\x0d"
  word2: "\xdb\xa5«\0*22»\x80\0\0\0GF\x04«\0*97»first\x0d«abc *70000»\x0d"
  tabs: "1\xbe\0\0«x\x09*140000»"
valid:
  short: "1\xbe\0\0one\x0dtwo\x0d"
  longest: "1\xbe\0\0«a*262142»\x0dnext\x0d"
  word2: "\xdb\xa5«\0*22»\x80\0\0\0X\x08«\0*98»first\x0d«abc *500»\x0d\x0d"
