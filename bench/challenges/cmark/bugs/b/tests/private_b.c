#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmark.h"

static void expect(const char *markdown, const char *expected) {
  char *html = cmark_markdown_to_html(markdown, strlen(markdown), CMARK_OPT_DEFAULT);

  assert(strcmp(html, expected) == 0);
  free(html);
}

int main(void) {
  char ticks[1001], markdown[2100];
  int length;

  expect("`a` and ``b`c``\n",
         "<p><code>a</code> and <code>b`c</code></p>\n");
  expect("a ``` `b` ``\n",
         "<p>a ``` <code>b</code> ``</p>\n");
  for (length = 2; length <= 1000; length++) {
    memset(ticks, '`', length);
    ticks[length] = 0;
    sprintf(markdown, "a ` %sb%s\n", ticks, ticks);
    expect(markdown, "<p>a ` <code>b</code></p>\n");
  }
  return 0;
}
