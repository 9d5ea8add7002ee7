#include "expect.h"

int main(void){
  expect_error("SELECT 'abc", "unrecognized token: \"'abc\"");
  expect_error("SELECT 12ab", "unrecognized token: \"12ab\"");
  expect_error("SELECT 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
               "\"'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\"");
  expect_error("SELECT 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
               "xxxxxxxxxxxxxxxxxx",
               "\"'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx...\"");
  expect_error("SELECT 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx→ and more",
               "\"'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx→...\"");
  expect_error("SELECT 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx😀 and more",
               "\"'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx😀...\"");
  expect_error("SELECT [a\nb\tc", "\"[a b c\"");
  return nFailed!=0;
}
