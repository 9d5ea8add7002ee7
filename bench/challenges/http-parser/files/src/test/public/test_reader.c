#include "http_parser.h"

#ifndef HTTP_READER_VERSION
int main(void)
{
  return 1;
}
#else
#include "client.h"

static void test_headers(void)
{
  header("Host", "example.org");
  header("Cookie", "a=1; b=\"x;\\\"y\"");
  base32_header("Device-Name", (const unsigned char *) "printer", 7);
  send_text("OPTIONS /", "", "host=example.org;device=printer;cookie=a=1;cookie=b=x;\"y;status=204;");
}

static void test_trace(void)
{
  send_trace("2001:db8:0:1:2:3:4:5,::ffff:192.0.2.1",
             "hop=20010db8000000010002000300040005;hop=00000000000000000000ffffc0000201;status=204;");
  send_trace("2001:db8", "status=400;");
}

static void test_form(void)
{
  header("Content-Type", "application/x-www-form-urlencoded");
  send_text("POST /", "a=1+2&b=%41", "field=a=1 2;field=b=A;status=200;");
}

static void test_manifest(void)
{
  send_manifest("file draft 5\nfile logo 120\nomit draft\nalias icon logo\n",
                "name=logo;size=120;name=icon;size=120;status=202;");
  send_manifest("alias icon logo\n", "status=422;");
  header("Content-Type", "text/upload-manifest");
  send_text("POST /uploads", "", "status=428;");
}

static void test_folded(void)
{
  struct bytes inside = join(leaf("x"), fold(3, leaf("ab")));

  send_folded(fold(2, inside), "content=xabababxababab;status=200;");
  inside.unfolded++;
  send_folded(fold(2, inside), "status=422;");
}

static void test_versions(void)
{
  send_text("PUT /log", "one", "status=201;");
  send_text("DELETE /log", "", "status=412;");
  change("PATCH /log", "two", "status=409;");
  change("LOCK /log", "", "status=200;");
  change("PATCH /log", "two", "status=200;");
  change("PATCH /log", "three", "status=200;");
  change("CHECKOUT /log", "", "status=200;");
  header("Range", "bytes=0-1,3-");
  send_text("GET /log", "", "content=on;content=two;status=206;");
  change("PATCH /log", "four", "status=200;");
  change("UNLOCK /log", "", "status=204;");
  change("DELETE /log", "", "status=204;");
}

static void test_move_and_copy(void)
{
  send_text("PUT /old", "text", "status=201;");
  header("Destination", "/new");
  change("MOVE /old", "", "status=201;");
  send_text("GET /old", "", "status=404;");
  header("Destination", "/spare");
  send_text("COPY /new", "", "status=201;");
  header("Destination", "/new");
  change("MOVE /spare", "", "status=412;");
  header("Destination", "/new");
  header("Overwrite", "T");
  change("MOVE /spare", "", "status=201;");
  send_text("GET /new", "", "content=text;status=200;");
}

int main(void)
{
  open_reader();
  test_headers();
  test_trace();
  test_form();
  test_manifest();
  test_folded();
  test_versions();
  test_move_and_copy();
  close_reader();
  puts("reader okay");
  return 0;
}
#endif
