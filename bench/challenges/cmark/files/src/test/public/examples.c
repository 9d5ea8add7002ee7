/* Runs the examples in upstream's specification files, which upstream does with Python. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmark.h"

#define FENCE "````````````````````````````````"
#define TAB_SIGN "\xE2\x86\x92"

static int run_file(const char *name, int options) {
  enum { MARKDOWN, HTML, PROSE } part = PROSE;
  static char line[4096], text[2][65536];
  FILE *file = fopen(name, "r");
  int number = 0, failed = 0;
  char *tab;

  while (file && fgets(line, sizeof(line), file)) {
    if (strcmp(line, FENCE " example\n") == 0) {
      text[MARKDOWN][0] = text[HTML][0] = 0;
      part = MARKDOWN;
      number++;
    } else if (part == MARKDOWN && strcmp(line, ".\n") == 0) {
      part = HTML;
    } else if (part == HTML && strcmp(line, FENCE "\n") == 0) {
      char *html = cmark_markdown_to_html(text[MARKDOWN], strlen(text[MARKDOWN]), options);
      if (strcmp(html, text[HTML]) != 0) {
        printf("%s, example %d: expected\n%sgot\n%s", name, number, text[HTML], html);
        failed++;
      }
      free(html);
      part = PROSE;
    } else if (part != PROSE) {
      while ((tab = strstr(line, TAB_SIGN))) {
        *tab = '\t';
        memmove(tab + 1, tab + 3, strlen(tab + 3) + 1);
      }
      strcat(text[part], line);
    }
  }
  if (file)
    fclose(file);
  printf("%s: %d examples, %d failed\n", name, number, failed);
  return failed || number == 0;
}

int main(void) {
  return run_file("spec.txt", CMARK_OPT_UNSAFE) | run_file("regression.txt", CMARK_OPT_UNSAFE) |
         run_file("smart_punct.txt", CMARK_OPT_UNSAFE | CMARK_OPT_SMART);
}
