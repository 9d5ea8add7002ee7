/* Takes the input as all that a client sends on one connection. */
#include <stdlib.h>

#include "http_parser.h"

#ifdef HTTP_READER_VERSION
static void *allocate(void *block, size_t size)
{
  if (size > 0) return realloc(block, size);
  free(block);
  return NULL;
}

static void on_event(void *data, const char *name, const char *value, size_t length)
{
  (void) name;
  if (length > 0) *(volatile char *) data = value[0] ^ value[length - 1];
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
  char sink;
  http_reader *reader = http_reader_new(allocate, on_event, &sink);

  if (reader == NULL) return 0;
  http_reader_feed(reader, (const char *) input, size);
  http_reader_free(reader);
  return 0;
}
#else
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
  http_parser parser;
  http_parser_settings settings;

  http_parser_init(&parser, HTTP_REQUEST);
  http_parser_settings_init(&settings);
  http_parser_execute(&parser, &settings, (const char *) input, size);
  return 0;
}
#endif
