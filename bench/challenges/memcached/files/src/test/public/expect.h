/* Checks of whole conversations. Each begins with an empty server. */
#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server.h"

static inline void mismatch(const char *request, const char *expected, const char *replies) {
    fprintf(stderr, "sent:\n%s\nexpected:\n%s\ngot:\n%s\n", request, expected, replies);
    exit(1);
}

static inline void expect(const char *request, const char *expected) {
    const char *replies = server_converse(request, strlen(request));

    if (strcmp(replies, expected) != 0) {
        mismatch(request, expected, replies);
    }
}

static inline void expect_part(const char *request, const char *expected) {
    const char *replies = server_converse(request, strlen(request));

    if (strstr(replies, expected) == NULL) {
        mismatch(request, expected, replies);
    }
}

#endif
