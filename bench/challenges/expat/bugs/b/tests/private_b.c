#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "expat.h"

int
main(void) {
  char name[100] = "";
  XML_Parser parser = XML_ParserCreate(NULL);
  assert(! XML_SetTagCacheLimit(parser, -1));
  assert(XML_SetTagCacheLimit(parser, 2));
  for (int length = 1; length < 100; length++) {
    char text[120];
    name[length - 1] = 'a' + length % 26;
    sprintf(text, "<r><%s></r>", name);
    assert(XML_ParserReset(parser, NULL));
    assert(XML_GetExpectedName(parser) == NULL);
    assert(XML_Parse(parser, text, (int)strlen(text), 1) == XML_STATUS_ERROR);
    assert(XML_GetErrorCode(parser) == XML_ERROR_TAG_MISMATCH);
    assert(strcmp(XML_GetExpectedName(parser), name) == 0);
  }
  XML_ParserFree(parser);
  return 0;
}
