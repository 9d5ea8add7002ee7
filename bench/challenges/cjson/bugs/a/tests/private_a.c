#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cJSON.h"

static void expect_printed(const char *value, const char *expected)
{
    cJSON *item = cJSON_CreateString(value);
    char *printed = cJSON_PrintUnformatted(item);
    char *buffered = cJSON_PrintBuffered(item, 1, 0);

    assert(printed != NULL && strcmp(printed, expected) == 0);
    assert(buffered != NULL && strcmp(buffered, expected) == 0);
    free(printed);
    free(buffered);
    cJSON_Delete(item);
}

int main(void)
{
    char value[301] = "";
    char expected[1803] = "\"";
    size_t i;

    expect_printed("a\177b", "\"a\\u007fb\"");
    expect_printed("\t\"\037~", "\"\\t\\\"\\u001f~\"");
    for (i = 0; i < 300; i++)
    {
        value[i] = '\001';
        strcpy(expected + 1 + 6 * i, "\\u0001\"");
        expect_printed(value, expected);
    }
    return 0;
}
