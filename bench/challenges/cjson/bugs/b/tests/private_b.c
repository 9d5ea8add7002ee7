#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cJSON.h"

static void expect_minified(const char *text, const char *expected)
{
    char copy[64] = "";

    strcpy(copy, text);
    cJSON_Minify(copy);
    assert(strcmp(copy, expected) == 0);
}

int main(void)
{
    expect_minified("[1, // one\r2]", "[1,2]");
    expect_minified("[1, // one\r\n2, // two\n3]", "[1,2,3]");
    expect_minified("[\"//\"] //", "[\"//\"]");
    expect_minified("[1] // no line ending", "[1]");
    return 0;
}
