/* Builds requests, feeds them to a reader and compares the events that come out. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "http_parser.h"

struct bytes {
  char data[2048];
  size_t len, unfolded;
};

static http_reader *reader;
static char headers[2048], events[70000], etag[17], lock[17];
static long live_blocks;

static void *allocate(void *block, size_t size)
{
  live_blocks += (block == NULL) - (size == 0);
  if (size > 0) return realloc(block, size);
  free(block);
  return NULL;
}

/* Tags are kept for later requests; other events are noted as "NAME=VALUE;". */
static void on_event(void *data, const char *name, const char *value, size_t length)
{
  size_t used = strlen(events);

  if (strcmp(name, "etag") == 0) memcpy(etag, value, 16);
  else if (strcmp(name, "lock") == 0) memcpy(lock, value, 16);
  else snprintf(events + used, sizeof events - used, "%s=%.*s;", name, (int) length, value);
}

static void open_reader(void)
{
  reader = http_reader_new(allocate, on_event, NULL);
}

static void close_reader(void)
{
  http_reader_free(reader);
  assert(live_blocks == 0);
}

static void header(const char *name, const char *value)
{
  sprintf(headers + strlen(headers), "%s: %s\r\n", name, value);
}

static void send_bytes(const char *line, const char *body, size_t len, const char *expected)
{
  char head[4096];

  sprintf(head, "%s HTTP/1.1\r\n%sContent-Length: %zu\r\n\r\n", line, headers, len);
  headers[0] = events[0] = '\0';
  assert(http_reader_feed(reader, head, strlen(head)) == 0);
  assert(http_reader_feed(reader, body, len) == 0);
  if (strcmp(events, expected) != 0) {
    fprintf(stderr, "%sgave %s, not %s\n", head, events, expected);
    exit(1);
  }
}

static void send_text(const char *line, const char *body, const char *expected)
{
  send_bytes(line, body, strlen(body), expected);
}

static void change(const char *line, const char *body, const char *expected)
{
  header("If-Match", etag);
  if (lock[0]) header("Lock-Token", lock);
  send_text(line, body, expected);
}

static uint64_t stir(uint64_t x)
{
  x = (x ^ x >> 31) * 0x7fb5d329728ea185;
  x = (x ^ x >> 27) * 0x81dadef4bc2dd44d;
  return x ^ x >> 33;
}

static uint64_t digest(uint64_t state, const char *text)
{
  const char *p;

  for (p = text; *p; p++) state = stir(state + (unsigned char) *p + 1);
  return stir(state ^ strlen(text));
}

static void send_manifest(const char *body, const char *expected)
{
  char check[17];

  sprintf(check, "%016llx", (unsigned long long) digest(digest(0, "/uploads"), body));
  header("Content-Type", "text/upload-manifest");
  header("Content-Check", check);
  send_text("POST /uploads", body, expected);
}

static void base32_header(const char *name, const unsigned char *bytes, size_t len)
{
  char text[512] = "";
  size_t bit;

  for (bit = 0; bit < 8 * len; bit += 5) {
    unsigned pair = bytes[bit / 8] << 8 | (bit / 8 + 1 < len ? bytes[bit / 8 + 1] : 0);
    unsigned digit = pair >> (11 - bit % 8) & 31;

    text[bit / 5] = digit < 26 ? 'A' + digit : '2' + digit - 26;
  }
  header(name, text);
}

static void send_trace(const char *hops, const char *expected)
{
  unsigned char text[257], order[256];
  size_t i, len = sprintf((char *) text, "relay-trace/%d %s", 1, hops);

  for (i = 0; i < 256; i++) order[i] = i;
  for (i = 0; i < len; i++) {
    size_t rank = (unsigned char *) memchr(order, text[i], 256) - order;

    memmove(order + 1, order, rank);
    order[0] = text[i];
    text[i] = rank;
  }
  base32_header("Relay-Trace", text, len);
  send_text("OPTIONS /", "", expected);
}

static void put_varint(struct bytes *b, size_t value)
{
  for (; value > 127; value >>= 7) b->data[b->len++] = value | 128;
  b->data[b->len++] = value;
}

static struct bytes join(struct bytes first, struct bytes second)
{
  memcpy(first.data + first.len, second.data, second.len);
  first.len += second.len;
  first.unfolded += second.unfolded;
  return first;
}

static struct bytes fold(int repeat, struct bytes inside)
{
  struct bytes head = { { repeat }, 1, 0 };

  if (repeat > 0) inside.unfolded *= repeat;
  put_varint(&head, inside.len);
  put_varint(&head, inside.unfolded);
  return join(head, inside);
}

static struct bytes leaf(const char *text)
{
  struct bytes b = { "", strlen(text), strlen(text) };

  strcpy(b.data, text);
  return fold(0, b);
}

static void send_folded(struct bytes body, const char *expected)
{
  header("Content-Type", "application/folded");
  send_bytes("POST /", body.data, body.len, expected);
}
