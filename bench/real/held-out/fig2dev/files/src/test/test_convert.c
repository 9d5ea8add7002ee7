/* Converts small figures, and checks what is drawn. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "convert.h"

#define HEADER "#FIG 3.2\nLandscape\nCenter\nInches\nLetter\n100.00\nSingle\n-2\n1200 2\n"

static const char line[] = HEADER "2 1 0 1 0 7 50 -1 -1 0.0 0 0 -1 0 0 2\n 0 0 600 300\n";
static const char dashed[] = HEADER "2 4 1 1 0 7 50 -1 -1 4.0 0 0 9 0 0 5\n"
                                    " 0 0 1800 0 1800 900 0 900 0 0\n";
static const char circle[] = HEADER "1 3 0 1 0 7 50 -1 -1 0.0 1 0.0 600 600 300 300 600 600 900 600\n";
static const char text[] = HEADER "4 0 0 50 -1 0 12 0.0 4 135 450 300 300 Hello\\001\n";
static const char spline[] = "#FIG 3.1\nPortrait\nCenter\nInches\n1200 2\n"
                             "3 0 0 1 0 7 50 -1 -1 0.0 0 0 0 3\n 0 0 900 900 1800 0\n";

/* With `wanted` NULL, the figure must be refused. */
static void check(const char *language, const char *figure, const char *wanted)
{
    char *drawn;
    size_t size;
    FILE *output = open_memstream(&drawn, &size);
    int status = convert(language, (const uint8_t *)figure, strlen(figure), output);
    fclose(output);
    assert(wanted ? !status && strstr(drawn, wanted) : status);
    free(drawn);
}

int main(void)
{
    check("pict2e", line, "\\Line(");
    check("pict2e", dashed, "\\multiput(");
    check("pict2e", circle, "{300}{0}{360}");
    check("epic", line, "\\drawline(");
    check("epic", spline, "\\drawline");
    check("ge", line, "(0,0) (127,64)");
    for (const char *const *language = languages; *language; language++) {
        check(*language, text, "Hello");
        check(*language, "#FIG 3.2\nLandscape\n", NULL);
        check(*language, HEADER "2 1 0 1\n", NULL);
    }
    return 0;
}
