#include <stdint.h>
#include <stdio.h>

/* The output languages that are built. The list ends with NULL. */
extern const char *const languages[];

/* Runs `fig2dev -L language` on a figure in memory, and returns its exit status. */
int convert(const char *language, const uint8_t *data, size_t size, FILE *output);
