id_1:
  pov: "SELECT '«\x80*60»"
  bracket: "SELECT 1; SELECT [«a*38»\xe2«\xbf*5»"
  number: "SELECT 1«\x9a*5000» FROM t;"
  blob: "CREATE TABLE t(a DEFAULT x'«g*30»«\xa0*300»');"
