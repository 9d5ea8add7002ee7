#include "document.h"

#define NAME "abcdefghijklmnopqrstuvwx"

int main(void)
{
  add("#columns," NAME "\n");
  add_profile("label-format=%k-%k-%n-0123456789012345678901%");
  add("a\n");
  expect(CSV_SUCCESS, "[" NAME "-" NAME "-1-0123456789012345678901%][a]/");
  add("#columns,id\n");
  add_profile("label-format=%k%k%k%n%n");
  add("a\nb\n");
  expect(CSV_SUCCESS, "[ididid11][a]/[ididid22][b]/");
  return 0;
}
