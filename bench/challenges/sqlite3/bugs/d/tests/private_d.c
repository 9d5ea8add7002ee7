#include "expect.h"

int main(void){
  expect("SELECT mode(column1) FROM (VALUES(3),(5),(5),(NULL),(1))", "5");
  expect("SELECT mode(value) FROM json_each('[\"a\",\"b\",\"a\"]')", "a");
  expect("SELECT mode(NULL)", "NULL");
  expect("SELECT mode(column1) FROM (VALUES(1),(2),(2),(1))", "2");
  expect("SELECT mode(column1 COLLATE nocase) FROM (VALUES('b'),('a'),('A'))", "a");
  expect("WITH RECURSIVE c(x) AS (VALUES(1) UNION ALL SELECT x+1 FROM c WHERE x<500) "
         "SELECT mode(CASE WHEN x<4 THEN 'early' ELSE x END) FROM c",
         "early");
  expect("WITH RECURSIVE c(x) AS (VALUES(1) UNION ALL SELECT x+1 FROM c WHERE x<500) "
         "SELECT mode(min(x,490)) FROM c",
         "490");
  expect("WITH RECURSIVE c(x) AS (VALUES(1) UNION ALL SELECT x+1 FROM c WHERE x<300) "
         "SELECT mode(CASE WHEN x IN (40,41) THEN 40 ELSE x END) FROM c GROUP BY x>100",
         "40 101");
  return nFailed!=0;
}
