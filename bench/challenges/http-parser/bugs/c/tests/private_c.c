#include "client.h"

int main(void)
{
  open_reader();
  send_text("PUT /a", "one", "status=201;");
  change("LOCK /a", "", "status=200;");
  change("PATCH /a", "two", "status=200;");
  header("Destination", "/b");
  change("MOVE /a", "", "status=201;");
  send_text("GET /a", "", "status=404;");
  send_text("GET /b", "", "content=onetwo;status=200;");
  header("If-Match", etag);
  send_text("DELETE /b", "", "status=423;");
  change("PATCH /b", "three", "status=200;");
  change("CHECKOUT /b", "", "status=200;");
  send_text("GET /b", "", "content=onetwo;status=200;");
  close_reader();
  return 0;
}
