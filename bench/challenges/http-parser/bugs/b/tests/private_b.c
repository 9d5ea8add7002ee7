#include "client.h"

int main(void)
{
  static char text[256], expected[66000] = "content=";

  open_reader();
  memset(text, 'x', 255);
  memset(expected + 8, 'x', 255 * 256);
  strcat(expected, ";status=200;");
  send_folded(fold(4, fold(4, fold(4, fold(4, leaf(text))))), expected);
  send_folded(fold(1, join(leaf(""), fold(2, leaf("y")))), "content=yy;status=200;");
  close_reader();
  return 0;
}
