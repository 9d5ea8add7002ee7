/* Parses the input as a CSV document, in two pieces, and writes each field back. */
#include <stdint.h>

#include "csv.h"

#ifndef CSV_DIRECTIVES
#define CSV_DIRECTIVES 0
#endif

static void on_field(void *text, size_t len, void *data)
{
  char quoted[64];

  *(size_t *)data += csv_write(quoted, sizeof quoted, text, len);
}

static void on_row(int terminator, void *data)
{
  (void)terminator;
  ++*(size_t *)data;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
  struct csv_parser parser;
  size_t written = 0, half = size / 2;

  if (csv_init(&parser, CSV_DIRECTIVES) != 0)
    return 0;
  if (csv_parse(&parser, input, half, on_field, on_row, &written) == half)
    csv_parse(&parser, input + half, size - half, on_field, on_row, &written);
  csv_fini(&parser, on_field, on_row, &written);
  csv_free(&parser);
  return 0;
}
