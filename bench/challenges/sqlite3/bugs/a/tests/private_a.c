#include "expect.h"

int main(void){
  expect("SELECT lpad('7',3,'0')", "007");
  expect("SELECT rpad('ab',7,'.-')", "ab.-.-.");
  expect("SELECT lpad('x',3)", "  x");
  expect("SELECT lpad('héllo',2)", "hé");
  expect("SELECT rpad('é',4,'→')", "é→→→");
  expect("SELECT lpad('a',6,'-→')", "-→-→-a");
  expect("SELECT rpad('a',4,'→-')", "a→-→");
  expect("SELECT lpad('abc',9,'')", "abc");
  expect("SELECT rpad('abc',-1)", "");
  expect("SELECT lpad(NULL,3), rpad('a',3,NULL)", "NULL NULL");
  expect("SELECT length(rpad('',3000,'-é→'))", "3000");
  expect("SELECT length(lpad('',40000,'ab'))", "40000");
  expect_error("SELECT lpad('a',1e12)", "too big");
  return nFailed!=0;
}
