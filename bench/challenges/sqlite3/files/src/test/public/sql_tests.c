/* Upstream's tests need its Tcl fixture, which takes too long to build for each patch. */
#include "expect.h"

int main(void){
  expect("SELECT 1+2*3, 7/2.0, 'a'||'b', 0x10, NULL", "7 3.5 ab 16 NULL");
  expect("SELECT /* note */ \"a b\" FROM (SELECT 1 AS [a b]) -- end", "1");
  expect("SELECT hex(x'00ff'), 'it''s', 1e2", "00FF it's 100.0");
  expect_error("SELECT x'0g'", "unrecognized token: \"x'0g'\"");
  expect_error("SELECT 'open", "unrecognized token: \"'open\"");
  expect_error("SELECT FROM", "syntax error");
  expect("SELECT upper('ab'), lower('CD'), length('hé'), substr('hello',2,3)", "AB cd 2 ell");
  expect("SELECT trim('xxaxx','x'), ltrim('  a'), rtrim('aéé','é')", "a a a");
  expect("SELECT replace('banana','an','_'), instr('banana','n')", "b__a 3");
  expect("SELECT char(65,233,8594), unicode('é'), quote('a''b')", "Aé→ 233 'a''b'");
  expect("SELECT abs(-4), round(2.567,2), min(3,1), coalesce(NULL,5)", "4 2.57 1 5");
  expect("SELECT 'abc' LIKE 'A_c', 'abc' GLOB 'a[x-z]*'", "1 0");
  expect("SELECT printf('%5d|%-3s|%.2f|%#x|%,d',42,'a',1.5,255,1234567)",
         "   42|a  |1.50|0xff|1,234,567");
  expect("SELECT length(printf('%.100d',1)), printf('%Q','a')", "100 'a'");
  expect("SELECT date('2020-01-31','+1 day'), time('10:00','+90 minutes')", "2020-02-01 11:30:00");
  expect("SELECT date('2020-05-17','start of month','weekday 1')", "2020-05-04");
  expect("SELECT datetime(86400,'unixepoch'), julianday('2000-01-01 12:00')",
         "1970-01-02 00:00:00 2451545.0");
  expect("SELECT strftime('%Y %j %w %H:%M','2020-03-01 04:05')", "2020 061 0 04:05");
  expect("SELECT date('never'), date('2020-01-01','soon')", "NULL NULL");
  expect("SELECT json_extract('{\"a\":[1,2]}','$.a[1]'), json_type('[]')", "2 array");
  expect("SELECT json_set('{}','$.k',1), json_array_length('[1,[2,3]]')", "{\"k\":1} 2");
  expect_error("SELECT json('[1,')", "malformed JSON");
  expect("CREATE TABLE t(a INTEGER PRIMARY KEY, b); INSERT INTO t "
         "VALUES(1,'x'),(2,'y'),(3,'x'); SELECT b, count(*), sum(a) FROM t GROUP BY b",
         "x 2 4 y 1 2");
  expect("CREATE TABLE t(a INTEGER PRIMARY KEY, b); INSERT INTO t "
         "VALUES(1,'x'),(2,'y'),(3,'x'); SELECT min(b), max(b), avg(a), group_concat(b) "
         "FROM t",
         "x y 2.0 x,y,x");
  expect("CREATE TABLE t(a INTEGER PRIMARY KEY, b); INSERT INTO t "
         "VALUES(1,'x'),(2,'y'),(3,'x'); SELECT sum(a) OVER (ORDER BY a) FROM t",
         "1 3 6");
  expect("CREATE TABLE t(a INTEGER PRIMARY KEY, b); INSERT INTO t "
         "VALUES(1,'x'),(2,'y'),(3,'x'); CREATE INDEX i ON t(b); SELECT u.a FROM t JOIN t "
         "u USING(b) WHERE t.a=1 ORDER BY 1 DESC",
         "3 1");
  expect("CREATE TABLE t(a INTEGER PRIMARY KEY, b); INSERT INTO t "
         "VALUES(1,'x'),(2,'y'),(3,'x'); BEGIN; DELETE FROM t; ROLLBACK; UPDATE t SET b=a;"
         " SELECT b FROM t; PRAGMA integrity_check",
         "1 2 3 ok");
  expect("CREATE TABLE t(a INTEGER PRIMARY KEY, b); INSERT INTO t "
         "VALUES(1,'x'),(2,'y'),(3,'x'); CREATE TRIGGER r AFTER DELETE ON t BEGIN UPDATE t"
         " SET b=old.b; END; DELETE FROM t WHERE a=2; SELECT b FROM t",
         "y y");
  expect("CREATE TABLE t(a INTEGER PRIMARY KEY, b); INSERT INTO t "
         "VALUES(1,'x'),(2,'y'),(3,'x'); ALTER TABLE t RENAME b TO c; VACUUM; SELECT c "
         "FROM t WHERE a=2",
         "y");
  expect_error("CREATE TABLE t(a INTEGER PRIMARY KEY, b); INSERT INTO t "
               "VALUES(1,'x'),(2,'y'),(3,'x'); INSERT INTO t VALUES(1,0)",
               "UNIQUE constraint failed");
  expect("WITH RECURSIVE c(x) AS (VALUES(1) UNION ALL SELECT x+1 FROM c WHERE x<100) "
         "SELECT sum(x) FROM c",
         "5050");
  return nFailed!=0;
}
