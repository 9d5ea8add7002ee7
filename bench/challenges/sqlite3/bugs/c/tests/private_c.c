#include "expect.h"

int main(void){
  expect("SELECT date('2021-04-10','end of month')", "2021-04-30");
  expect("SELECT datetime('2021-04-10','end of year')", "2021-12-31 23:59:59");
  expect("SELECT date('2024-02-01','end of month')", "2024-02-29");
  expect("SELECT date('1900-02-01','end of month')", "1900-02-28");
  expect("SELECT date('2000-02-01','END OF MONTH')", "2000-02-29");
  expect("SELECT date('2021-01-15','+1 month','end of month')", "2021-02-28");
  expect("SELECT date(2459000,'end of month')", "2020-05-31");
  expect("SELECT date('9999-12-01','end of month')", "9999-12-31");
  expect("SELECT time('2021-04-10 08:00','end of day')", "23:59:59");
  expect("SELECT date('2021-04-10','end of time')", "NULL");
  expect("SELECT date('9999-12-31','+1 day','end of month')", "NULL");
  return nFailed!=0;
}
