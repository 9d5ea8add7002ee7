#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cJSON.h"

static void expect_number(const char *text, double expected)
{
    cJSON *item = cJSON_Parse(text);

    assert(cJSON_IsNumber(item) && item->valuedouble == expected);
    cJSON_Delete(item);
}

int main(void)
{
    char text[300] = "2.5";

    expect_number("1e308", 1e308);
    assert(cJSON_Parse("1e999") == NULL);
    assert(cJSON_Parse("[-1e999]") == NULL);
    assert(cJSON_Parse("1.2.3") == NULL);
    assert(cJSON_Parse("4e") == NULL);

    memset(text + 3, '0', 200);
    strcat(text, "e2");
    expect_number(text, 250);
    strcat(text, ".1");
    assert(cJSON_Parse(text) == NULL);
    return 0;
}
