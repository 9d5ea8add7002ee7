/* Bugs that random mutation is very unlikely to find. OBSTACLE names the one to run. */

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef const uint8_t *Bytes;

static volatile uint32_t sink;

static void found(void)
{
    puts("found");
    fflush(stdout);
    _Exit(0);
}

static uint32_t big(Bytes at) { return (uint32_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3]; }

/* A length near 2^32 after a magic number, which wraps a sum and passes its check. */
static void wrapping_length(Bytes data, size_t size)
{
    if (size < 24 || data[0] != 0x89 || data[1] != 'R' || data[2] != 'E' || data[3] != 'C')
        return;
    if (big(data + 12) + 24 <= size && big(data + 12) >> 31)
        found();
}

static void wrapping_product(Bytes data, size_t size)
{
    if (size >= 8 && big(data + 4) * 12 + 40 < 32 && big(data + 4) >> 16 < 0x8000)
        found();
}

static void division(Bytes data, size_t size)
{
    if (size >= 4)
        sink = 1000 / (big(data) + 0x5a1e77c3);
}

static void spelled_keyword(Bytes data, size_t size)
{
    const char *word = "transfer-codings-allowed";
    size_t at = 0;

    while (word[at] && at + 2 < size && (data[at + 2] | 32) == word[at])
        at++;
    if (!word[at])
        found();
}

/* The record's type is behind its length and a checksum. */
static void checksum(Bytes data, size_t size)
{
    uint32_t sum = 5381;

    if (size < 16)
        return;
    for (size_t at = 4; at < size; at++)
        sum = sum * 33 ^ data[at];
    if (sum == big(data) && big(data + 4) == 0x4c495354 && big(data + 8) == 0x7fffffff)
        found();
}

static void base64(Bytes data, size_t size)
{
    const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", *digit;
    char plain[64] = "";
    unsigned bits = 0, held = 0, count = 0;

    for (size_t at = 5; at < size && count < 63 && (digit = memchr(digits, data[at], 64)); at++) {
        bits = bits << 6 | (digit - digits);
        if ((held += 6) >= 8)
            plain[count++] = bits >> (held -= 8);
    }
    if (!strcmp(plain, "operator:hunter2"))
        found();
}

/* The second word is just as long as the limit allows. */
static void exact_length(Bytes data, size_t size)
{
    Bytes start = memchr(data, ' ', size),
          end = start ? memchr(start + 1, ' ', data + size - start - 1) : NULL;

    if (end && end - start <= 2749 && (uint32_t)(end - start) * 2654435761u == 2749 * 2654435761u)
        found();
}

/* A record whose length and whose container's both fit it, at a size that no constant gives. */
static void nested_lengths(Bytes data, size_t size)
{
    if (size < 14 || big(data) - (size - 4) || big(data + 4) > size - 14)
        return;
    if (!memcmp(data + 8 + big(data + 4), "ending", 6) && big(data + 4) >> 10)
        found();
}

static void *chatter(void *unused)
{
    for (volatile unsigned turn = 0;; turn++)
        if (turn % 64 == 0)
            usleep(100);
}

static void *check(void *data)
{
    if (big(data) + 0x1badcafe == 0x7e577e57)
        found();
    return NULL;
}

/* Another thread compares the input, while a third compares for ever. */
static void threads(Bytes data, size_t size)
{
    static pthread_t background;
    pthread_t worker;

    if (!background)
        pthread_create(&background, NULL, chatter, NULL);
    if (size >= 4 && !pthread_create(&worker, NULL, check, (void *)data))
        pthread_join(worker, NULL);
}

int LLVMFuzzerTestOneInput(Bytes data, size_t size)
{
#define OBSTACLE(name) {#name, name}
    static const struct { const char *name; void (*run)(Bytes, size_t); } all[] = {
        OBSTACLE(wrapping_length), OBSTACLE(wrapping_product), OBSTACLE(division), OBSTACLE(checksum),
        OBSTACLE(spelled_keyword), OBSTACLE(base64), OBSTACLE(exact_length), OBSTACLE(nested_lengths),
        OBSTACLE(threads),
    };
    static void (*run)(Bytes, size_t);

    for (size_t i = 0; !run; i++)
        if (!strcmp(all[i].name, getenv("OBSTACLE")))
            run = all[i].run;
    run(data, size);
    return 0;
}
