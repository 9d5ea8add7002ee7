/* Prints the text of a small document on standard input. */
#include <stdio.h>

#include "convert.h"

int main(void)
{
    static char data[1 << 16];
    return convert(data, fread(data, 1, sizeof data, stdin));
}
