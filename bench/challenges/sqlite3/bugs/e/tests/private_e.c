#include "expect.h"

int main(void){
  expect("SELECT sum(column1) OVER w FROM (VALUES(1),(2)) WINDOW w AS (ORDER BY column1)", "1 3");
  expect("SELECT count(*) FILTER (WHERE column1>1) OVER (PARTITION BY column1%2) FROM "
         "(VALUES(1),(2),(4))",
         "2 2 0");
  expect_error("SELECT median(1) OVER ()", "may not be used as a window function");
  expect_error("SELECT min(1) OVER w WINDOW w AS (PARTITION BY median(1) OVER w)",
               "may not be used as a window function");
  expect_error("SELECT sum(1) OVER missing", "no such window");
  return nFailed!=0;
}
