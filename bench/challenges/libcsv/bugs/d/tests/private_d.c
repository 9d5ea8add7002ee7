#include "document.h"

int main(void)
{
  add_batch("stock");
  add_held("a");
  add_step("mark");
  add_held("b");
  add_step("rewind");
  add_held("c");
  add_step("rewind");
  add_step("flush");
  add_held("d");
  add_step("mark");
  add_held("e");
  add_step("rewind");
  add_step("flush");
  add_held("f");
  add_step("abort");
  expect(CSV_SUCCESS, "[a]/[d]/");
  return 0;
}
