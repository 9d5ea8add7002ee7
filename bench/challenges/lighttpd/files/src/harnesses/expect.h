/* For tests that talk to the embedded server. */
#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "embedded_server.h"

/* Sends `request`; the reply must hold the other arguments, in their order. */
#define EXPECT(request, ...) expect(__LINE__, request, 1, (const char *[]){ __VA_ARGS__, NULL })
/* Sends `request`; the reply must not hold `text`. */
#define EXPECT_NO(request, text) expect(__LINE__, request, 0, (const char *[]){ text, NULL })

static void expect(int line, const char *request, int wanted, const char **texts)
{
    const char * const reply = embedded_server_exchange(request, strlen(request));
    for (const char *rest = reply; *texts; ++texts) {
        rest = strstr(rest, *texts);
        if ((NULL != rest) != wanted) {
            fprintf(stderr, "line %d: %s \"%s\" in:\n%s\n",
                    line, wanted ? "missing" : "unexpected", *texts, reply);
            exit(1);
        }
        if (rest) rest += strlen(*texts);
    }
}

#endif
