#include <stddef.h>

/* Prints a document's text, as `catdoc -w -s 8859-1 -d utf-8` does. Returns the exit status. */
int convert(const void *data, size_t size);
