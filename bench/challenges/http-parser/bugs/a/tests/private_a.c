#include "client.h"

int main(void)
{
  open_reader();
  send_manifest("file a 7\nalias b a\nalias c b\nomit b\n", "name=a;size=7;name=c;size=7;status=202;");
  send_manifest("file a 7\nalias b a\nomit b\nomit a\nfile a 9", "name=a;size=9;status=202;");
  send_manifest("omit a\n", "status=422;");
  close_reader();
  return 0;
}
