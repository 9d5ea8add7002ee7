/* Builds a document with directives, parses it and compares the rows that come out. */
#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "csv.h"

#ifndef CSV_DIRECTIVES
#define CSV_DIRECTIVES 0
#endif

static char document[16384], rows[16384];
static long live_blocks;
static uint32_t ticket;

static void add(const char *format, ...)
{
  size_t used = strlen(document);
  va_list args;

  va_start(args, format);
  vsnprintf(document + used, sizeof document - used, format, args);
  va_end(args);
}

static void *counted_realloc(void *block, size_t size)
{
  live_blocks += block == NULL;
  return realloc(block, size);
}

static void counted_free(void *block)
{
  live_blocks--;
  free(block);
}

static void on_field(void *text, size_t len, void *data)
{
  size_t used = strlen(rows);

  assert(((char *)text)[len] == '\0');
  snprintf(rows + used, sizeof rows - used, "[%.*s]", (int)len, (char *)text);
}

static void on_row(int terminator, void *data)
{
  strcat(rows, "/");
}

/* Each field is expected in brackets, and each row ends with a slash. */
static void expect(int status, const char *expected)
{
  struct csv_parser parser;
  size_t len = strlen(document);

  rows[0] = '\0';
  csv_init(&parser, CSV_DIRECTIVES);
  csv_set_realloc_func(&parser, counted_realloc);
  csv_set_free_func(&parser, counted_free);
  assert(csv_parse(&parser, document, len, on_field, on_row, NULL) == len);
  if (csv_error(&parser) != status || strcmp(rows, expected) != 0) {
    fprintf(stderr, "%sgave %s (status %d), not %s (status %d)\n", document, rows,
            csv_error(&parser), expected, status);
    exit(1);
  }
  csv_fini(&parser, on_field, on_row, NULL);
  csv_free(&parser);
  assert(live_blocks == 0);
  document[0] = '\0';
}

static void add_base64(const unsigned char *bytes, size_t len)
{
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  size_t bit;

  for (bit = 0; bit < 8 * len; bit += 6) {
    unsigned pair = bytes[bit / 8] << 8 | (bit / 8 + 1 < len ? bytes[bit / 8 + 1] : 0);

    add("%c", digits[pair >> (10 - bit % 8) & 63]);
  }
}

static uint32_t crc_of(const void *bytes, size_t len)
{
  uint32_t crc = ~0u;
  size_t bit;

  for (bit = 0; bit < 8 * len; bit++)
    crc = crc >> 1 ^ ((crc ^ ((const unsigned char *)bytes)[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
  return ~crc;
}

static void add_sealed(const unsigned char *body, size_t len, uint32_t seal)
{
  unsigned char masked[256];
  uint32_t state = seal;
  size_t i;

  for (i = 0; i < len; i++) {
    state = state * 1664525 + 1013904223;
    masked[i] = body[i] ^ state >> 24;
  }
  add("#sealed,%x,", seal);
  add_base64(masked, len);
  add("\n");
}

static void add_profile(const char *pairs)
{
  unsigned char deltas[256];
  size_t i;

  for (i = 0; pairs[i]; i++)
    deltas[i] = pairs[i] - (i ? pairs[i - 1] : 0);
  add("#profile,");
  add_base64(deltas, i);
  add("\n");
}

/* The result lasts for the next 31 calls. */
static const char *frame(char tag, const char *first, const char *second)
{
  static char frames[32][4096];
  static unsigned next;
  char *out = frames[next++ % 32];
  size_t len = strlen(first) + strlen(second);

  snprintf(out, sizeof frames[0], "%c%zu:%s%s%zu.", tag, len, first, second, len);
  return out;
}

static void advance_ticket(const char *bytes, size_t len)
{
  while (len--)
    ticket = (ticket ^ (unsigned char)*bytes++) * 16777619;
}

static void add_batch(const char *name)
{
  add("#batch,%s\n", name);
  ticket = 2166136261u;
  advance_ticket(name, strlen(name));
}

static void add_held(const char *field)
{
  add("%s\n", field);
  advance_ticket(field, strlen(field) + 1);
}

static void add_step(const char *step)
{
  char digits[8] = "", *first = digits + 7;
  uint32_t rest = ticket;

  do
    *--first = rest % 36 + (rest % 36 < 10 ? '0' : 'a' - 10);
  while (rest /= 36);
  add("#%s,%s\n", step, first);
  advance_ticket(step, strlen(step));
}
