#include "document.h"

static void test_columns(void)
{
  add("#note,stock\n#columns,item,size,price\n#default,price,0\nnut,,\n");
  expect(CSV_SUCCESS, "[nut][][0]/");
  add("#columns,a,b,c\n#default,c,x\n#drop,a\n#rename,b,d\n#default,d,y\n,\n");
  expect(CSV_SUCCESS, "[y][x]/");
  add("#set,empty-marker,-\n#set,column-limit,2\n-,1,2\n");
  expect(CSV_SUCCESS, "[][1]/");
  add("#nonsense\n1\n");
  expect(CSV_EPARSE, "[1]/");
}

static void test_row_forms(void)
{
  add("#binary,");
  add_base64((const unsigned char *)"a,b", 3);
  add("\n#fixed,ab  c   d,6,9\n#series,q,9,2\n#checked,%x,a,b\n", crc_of("a\0b", 4));
  expect(CSV_SUCCESS, "[a,b]/[ab c][d]/[q9][q10]/[a][b]/");
  add("#checked,1,a,b\n");
  expect(CSV_EPARSE, "");
}

static void test_sheet(void)
{
  const char *address = frame('C', frame('L', "Main Street", ""), frame('T', "Town", ""));
  const char *name = frame('C', frame('T', "Shop", ""), "");

  add("#sheet,%s\n", frame('S', frame('R', name, address), frame('R', name, "")));
  expect(CSV_SUCCESS, "[Shop][Main Street\nTown]/[Shop]/");
  add("#sheet,%s\n", frame('S', name, ""));
  expect(CSV_EPARSE, "");
}

static void test_sealed(void)
{
  const unsigned char body[] = {1, 4, 0x12, 'o', 'k', 0x23, 0x30, 0x29};

  add_sealed(body, sizeof body, crc_of(body, sizeof body));
  expect(CSV_SUCCESS, "[ok][true][ok][N/A]/");
  add_sealed(body, sizeof body, crc_of(body, sizeof body) + 1);
  expect(CSV_EPARSE, "");
}

static void test_profile(void)
{
  add("#columns,item,code\n");
  add_profile("key-column=code;label-format=%k:%n;column-limit=1");
  add("nut,7\nbolt,8\n");
  expect(CSV_SUCCESS, "[code:1][nut]/[code:2][bolt]/");
  add_profile("colour=red");
  expect(CSV_EPARSE, "");
}

static void test_batches(void)
{
  add_batch("monday");
  add_held("a");
  add_step("abort");
  add_batch("tuesday");
  add_held("b");
  add_step("flush");
  add_held("c");
  add_step("mark");
  add_held("d");
  add_step("rewind");
  add_held("e");
  add_step("commit");
  expect(CSV_SUCCESS, "[b]/[c]/[e]/");
  add_batch("wednesday");
  add("extra\n");
  add_step("commit");
  expect(CSV_EPARSE, "");
}

int main(void)
{
  test_columns();
  test_row_forms();
  test_sheet();
  test_sealed();
  test_profile();
  test_batches();
  puts("All tests passed");
  return 0;
}
