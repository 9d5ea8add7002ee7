#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "expat.h"

static void XMLCALL
instruction(void *seen, const XML_Char *target, const XML_Char *data) {
  strcpy(seen, target);
}

static void
expect_hints(const char *target, int hints) {
  char text[120], seen[100] = "";
  XML_Parser parser = XML_ParserCreate(NULL);
  XML_SetUserData(parser, seen);
  XML_SetProcessingInstructionHandler(parser, instruction);
  sprintf(text, "<?%s data?><r/>", target);
  assert(XML_Parse(parser, text, (int)strlen(text), 1) == XML_STATUS_OK);
  assert(strcmp(seen, target) == 0);
  assert(XML_GetHints(parser) == hints);
  XML_ParserFree(parser);
}

int
main(void) {
  char target[100] = "xml-model";
  expect_hints("xml-stylesheet", XML_HINT_STYLESHEET);
  expect_hints(target, XML_HINT_MODEL);
  while (strlen(target) < 90)
    expect_hints(strcat(target, "s"), 0);
  return 0;
}
