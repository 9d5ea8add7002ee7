#include "document.h"

static void add_cell(const char *first, const char *second)
{
  add("#sheet,%s\n", frame('S', frame('R', frame('C', first, second), ""), ""));
}

int main(void)
{
  char text[256] = "", expected[600];

  memset(text, 'x', 255);
  add_cell(frame('L', text, ""), frame('L', text, ""));
  sprintf(expected, "[%s\n%s\n]/", text, text);
  expect(CSV_SUCCESS, expected);
  add_cell(frame('T', text, "y"), frame('T', text, "z"));
  sprintf(expected, "[%sy%sz]/", text, text);
  expect(CSV_SUCCESS, expected);
  add_cell(frame('L', "", ""), frame('L', "", ""));
  expect(CSV_SUCCESS, "[\n\n]/");
  return 0;
}
