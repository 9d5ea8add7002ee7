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
  expect("```c {1,3-4}\na\nb\nc\nd\n```\n",
         "<pre><code class=\"language-c\"><mark>a</mark>\n"
         "b\n"
         "<mark>c</mark>\n"
         "<mark>d</mark>\n"
         "</code></pre>\n");
  expect("```c {2}\na\nb\nc\nd\n```\n",
         "<pre><code class=\"language-c\">a\n<mark>b</mark>\nc\nd\n</code></pre>\n");
  expect("```c {3-}\na\nb\nc\nd\n```\n",
         "<pre><code class=\"language-c\">a\n"
         "b\n"
         "<mark>c</mark>\n"
         "<mark>d</mark>\n"
         "</code></pre>\n");
  expect("```c {1,4-}\na\nb\nc\nd\n```\n",
         "<pre><code class=\"language-c\"><mark>a</mark>\n"
         "b\n"
         "c\n"
         "<mark>d</mark>\n"
         "</code></pre>\n");
  expect("```c {9}\na\nb\nc\nd\n```\n",
         "<pre><code class=\"language-c\">a\nb\nc\nd\n</code></pre>\n");
  expect("```c {x}\na\nb\nc\nd\n```\n",
         "<pre><code class=\"language-c\">a\nb\nc\nd\n</code></pre>\n");
  expect("```c {1\na\nb\nc\nd\n```\n",
         "<pre><code class=\"language-c\">a\nb\nc\nd\n</code></pre>\n");
  return 0;
}
