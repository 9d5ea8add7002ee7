#include <stdio.h>
#include <string.h>

#include "pantry.h"

static int failures;

static void expect(const char *script, const char *reply)
{
    struct pantry *pantry = pantry_new();

    pantry_run(pantry, script, strlen(script));
    if (strcmp(pantry_reply(pantry), reply) != 0) {
        printf("FAIL: %s\n  gave \"%s\", not \"%s\"\n", script, pantry_reply(pantry), reply);
        failures++;
    }
    pantry_free(pantry);
}

int main(void)
{
    expect("PUT rice 2 kg\nGET rice", "2 kg");
    expect("PUT rice 2 kg\nPUT rice 3 kg\nGET rice", "3 kg");
    expect("PUT Rice 2 kg\nGET rICE", "2 kg");
    expect("PUT rice 2 kg\r\nGET rice\r\n", "2 kg");
    expect("PUT rice 2 kg\nPUT oil 1 l\nDROP rice\nGET rice", "missing");
    expect("PUT rice 2 kg\nPUT oil 1 l\nDROP rice\nCOUNT", "1");
    expect("PUT rice 2 kg\n# a comment", "stored");
    expect("PUT rice 2 kg\nCLEAR\nCOUNT", "0");
    expect("STIR", "unknown command");
    return failures != 0;
}
