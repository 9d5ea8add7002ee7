id_1:
  pov: "SELECT lpad('a',40,'-\xe2\x86\x92');"
  right: "SELECT rpad('total',900,'.\xc3\xa9');"
  column: "CREATE TABLE t(a,f); INSERT INTO t VALUES('x','ab'),('y',char(32,128512)); SELECT rpad(a,25,f) FROM t;"
  late_wide: "SELECT lpad('',2000,'«=*30»'||char(8364));"
  long_character: "SELECT lpad(12,3+1,x'41c3«80*300»');"
