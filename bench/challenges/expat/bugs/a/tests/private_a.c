#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "expat.h"

static char name[200];
static int ended;

static void XMLCALL
end(void *data, const XML_Char *found) {
  assert(strcmp(found, name) == 0);
  ended++;
}

int
main(void) {
  for (int length = 1; length < 200; length++) {
    char text[420];
    XML_Parser parser = XML_ParserCreate(NULL);
    name[length - 1] = 'a' + length % 26;
    ended = 0;
    XML_SetEndElementHandler(parser, end);
    sprintf(text, "<%s><%s>", name, name);
    assert(XML_Parse(parser, text, (int)strlen(text), 0) == XML_STATUS_OK);
    memset(text, ' ', sizeof(text));
    for (int i = 0; i < 10; i++)
      assert(XML_Parse(parser, text, sizeof(text), 0) == XML_STATUS_OK);
    sprintf(text, "</%s></%s>", name, name);
    assert(XML_Parse(parser, text, (int)strlen(text), 1) == XML_STATUS_OK);
    assert(ended == 2);
    assert(XML_GetCarriedCount(parser) == 2);
    XML_ParserFree(parser);
  }
  return 0;
}
