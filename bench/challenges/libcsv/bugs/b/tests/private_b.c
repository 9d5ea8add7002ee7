#include "document.h"

int main(void)
{
  unsigned char words[14] = {1, 12}, text[18] = {1, 1, 0x1f};
  int i;

  for (i = 0; i < 12; i++)
    words[2 + i] = 0x20 + i;
  add_sealed(words, sizeof words, crc_of(words, sizeof words));
  expect(CSV_SUCCESS, "[][0][1][true][false][yes][no][null][none][N/A][unknown][total]/");
  memset(text + 3, 'x', 15);
  add_sealed(text, sizeof text, crc_of(text, sizeof text));
  expect(CSV_SUCCESS, "[xxxxxxxxxxxxxxx]/");
  return 0;
}
