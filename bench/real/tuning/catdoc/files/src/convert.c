/* Takes the place of catdoc.c, so that one process can convert many documents. */
#include <setjmp.h>
#include <stdio.h>

#include "catdoc.h"
#include "convert.h"

int signature_check = 1, forced_charset = 1, wrap_margin = 0;
int (*get_unicode_char)(FILE *, long *, long);
char *input_buffer, *output_buffer;

static jmp_buf ended;
static int status;

/* The Makefile renames `exit` to this. */
void convert_exit(int code)
{
    status = code;
    longjmp(ended, 1);
}

int convert(const void *data, size_t size)
{
    static uint16_t latin1[256];
    static char **no_substitutions[256];
    FILE *file = size >= 8 ? tmpfile() : NULL;
    if (!file)
        return 1;
    fwrite(data, 1, size, file);
    rewind(file);
    for (int n = 0; n < 256; n++)
        latin1[n] = n;
    source_charset = latin1;
    spec_chars = replacements = no_substitutions;
    get_unicode_char = NULL;
    set_std_func();
    if (!setjmp(ended))
        status = analyze_format(file);
    ole_finish();
    fclose(file);
    return status;
}
