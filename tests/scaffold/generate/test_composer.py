"""The harness that a declaration leads to. clang reads each header, and compiles each harness."""

import subprocess
from pathlib import Path

import pytest

from crs.process import Completed
from crs.scaffold.generate.catalog import Catalog
from crs.scaffold.generate.clang import Clang
from crs.scaffold.generate.composer import compose
from crs.scaffold.generate.harness import Recipe
from crs.scaffold.generate.headers import public_headers
from crs.scaffold.generate.library import read_library
from crs.scaffold.generate.project import SHARED

C_HEADER = """\
#define TALE_FLAG_STRICT 1
#define TALE_FLAG_LOOSE (1 << 1)
#define TALE_FLAG_NO_COPY 4
#define TALE_WIDE 16
#define TALE_ERROR_FLAG 8
typedef unsigned char octet;
typedef const octet *span;
typedef struct tale tale;
typedef void *shelf;
typedef struct { int line; } tale_error;
typedef struct { const char *at; } reel;
typedef enum { TALE_BAD = -1, TALE_OK } tale_status;

tale *tale_parse(span bytes, unsigned short count, int flags, tale_error *error);
tale *tale_parse_text(const char *text, int width);
tale *tale_parse_range(const char *begin, const char *end);
tale *tale_parse_in_place(char *text, size_t length);
tale *tale_load(const char *filename);
tale_status tale_read(FILE *from, tale **made);
char *tale_print(const tale *it);
void tale_free(tale *it);
int tale_decode(const void *src, void *dst, int src_size, int dst_capacity);
int tale_walk(const char *text, size_t size, void (*seen)(int, void *), void *user);

shelf shelf_new(void);
shelf shelf_create(const char *name);
void shelf_set_limit(shelf it, int most);
int shelf_feed(shelf it, const char *chunk, size_t size);
void shelf_destroy(shelf it);

/* Returns 1 on success. */
int reel_init(reel *it);
void reel_set_input(reel *it, const char *input, size_t size);
int reel_next(reel *it);
void reel_done(reel *it);

int tale_add(tale *it, const char *key, size_t key_size, tale *child);
int no_room_decode(const char *src, size_t size, char *dst);
int no_length_decode(const unsigned char *block);
int tale_logf(const char *format, ...);
int tale_connect(const char *host, int port);
int tale_say(const char *format);
int tale_save(const tale *it, const char *path);
__attribute__((deprecated)) tale *tale_parse_old(const char *text);
/* The input is assumed to be valid. */
tale *tale_parse_quickly(const char *text);
"""
C_TEST = """\
#include <stdio.h>
#include <stdlib.h>
#include "tale.h"
void one(void) {
    tale *it = tale_parse_text("a", TALE_WIDE);
    shelf kept = shelf_create(NULL);
    shelf_set_limit(kept, 9);
    shelf_feed(kept, "a", 1);
    shelf_feed(kept, "b", 1);
}
"""
CPP_HEADER = """\
#include <istream>
#include <string>
namespace saga {
using Text = std::string;
class Node { int size_; public: void copy(const Node &other); Text dump(int indent = 2) const; };
class Reader {
  public:
    virtual ~Reader();
    virtual bool parse(const char *begin, const char *end, Node *root, Text *errors) = 0;
};
class Builder { public: Builder(); Reader *newReader() const; };
class Document {
  public:
    bool load(std::istream &from);
    bool load(const Text &text, bool strict = true);
  private:
    bool parseHidden(const char *text);
    int size_ = 0;
};
Node parse(const std::string &text);
namespace detail { int parse_digits(const char *begin, const char *end); }
}
"""


class Folder:
    """A project that is only read, so it needs no build and no sandbox."""

    def __init__(self, root, files, units=()):
        self.root, self.folder, self.units = str(root), root / "shared", units
        self.sizes = self.paths = {path: len(text) for path, text in files.items()}
        self.folder.mkdir()
        for path, text in (dict.fromkeys(units, "") | files).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)

    def read(self, path):
        return Path(self.root, path).read_bytes()

    def is_aside(self, path):
        return path.startswith("tests/")

    def reached(self, path):
        return []

    def flags(self, path, text):
        return ["-Iinclude"]

    def run(self, argv, seconds):
        argv = [arg.replace(SHARED, str(self.folder)) for arg in argv]
        done = subprocess.run(argv, cwd=self.root, capture_output=True)
        return Completed(done.returncode, "exited", done.stdout, done.stderr, 0)


class Writer:
    def __init__(self, project):
        self._clang = Clang(project)
        library = read_library(project, self._clang)
        self.catalog = Catalog(library.apis[0], library.usage)

    def recipe(self, entry, *uses, **more):
        functions = self.catalog.api.functions
        found = [next(f for f in functions if name in f.signature) for name in (entry, *uses)]
        return Recipe(found[0], tuple(found[1:]), **more)

    def harness(self, recipe):
        harness = compose(self.catalog, recipe)
        assert self._clang.errors(harness.path, harness.source) == [], harness.source
        return harness

    def has(self, recipe, *pieces):
        rest = source = " ".join(self.harness(recipe).source.split())
        for piece in pieces:
            assert piece in rest, source
            rest = rest.partition(piece)[2]


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    files = {"include/tale.h": C_HEADER, "tests/one.c": C_TEST}
    return Writer(Folder(tmp_path_factory.mktemp("c"), files, ["tale.c"]))


@pytest.fixture(scope="module")
def cpp(tmp_path_factory):
    files = {"include/saga.h": CPP_HEADER}
    return Writer(Folder(tmp_path_factory.mktemp("cpp"), files, ["saga.cc"]))


@pytest.mark.parametrize(
    ("calls", "pieces"),
    [
        (
            ["tale_parse(", "tale_print("],
            [
                "size > 65535",
                "tale_parse((span)data, (unsigned short)size, 0, &error);",
                "!= NULL) { char *result = tale_print(",
                "free(result); tale_free(",
            ],
        ),
        (["tale_parse_text("], ["text[size] = '\\0';", "(text, TALE_WIDE)", "free(text);"]),
        (["tale_parse_range("], ["((const char *)data, (const char *)data + size)"]),
        (["tale_parse_in_place("], ["memcpy(copy, data, size);", "(copy, size)", "tale_free("]),
        (["tale_load("], ["mkstemp(path)", "tale_load(path)", "unlink(path);"]),
        (["tale_read("], ["fmemopen(", "tale_read(file, &made);", "tale_free(made);", "fclose("]),
        (["tale_decode("], ["calloc(capacity, 1)", "dst, (int)size, (int)capacity)", "free(dst);"]),
        (["tale_walk("], ["static void ignore_seen(", "size, ignore_seen, NULL)"]),
        (
            ["shelf_feed("],
            ["shelf_create(NULL);", "shelf_set_limit(", ", 9);", "shelf_feed(", "shelf_destroy("],
        ),
        (
            ["reel_set_input(", "reel_next("],
            [
                "if (reel_init(&it) > 0) {",
                "for (",
                "reel_next(&it) > 0",
                "break;",
                "reel_done(&it)",
            ],
        ),
    ],
)
def test_each_way_to_take_input_in_c(c, calls, pieces):
    c.has(c.recipe(*calls), *pieces)


TRAPS = """\
typedef struct node node;
typedef struct style style;
typedef struct press press;
typedef enum { ST_ERROR, ST_DONE } state;
typedef enum { R_NOT_OK, R_OK } reply;
typedef struct { int n; } sheet;
node *counted_parse(const char *, int);
node *offset_parse(const char *text, size_t size, size_t offset);
node *lenient_parse(const char *text, int max_errors);
node *ranged_parse(const char *p, const char *endp);
node *node_find(const node *in, const char *key);
void node_free(node *it);
state state_parse(const char *text, sheet *into);
reply reply_parse(const char *text, sheet *into);
void sheet_print(const sheet *it);
press *press_new(void);
style *style_new(void);
void style_free(style *it);
void press_use_style(press *it, style *kept);
int press_parse(press *it, const char *text, size_t size);
int telling_parse(const char *text, size_t size, char *error_text);
extern sheet plain_sheet;
#define SHEET_PLAIN (&plain_sheet)
int tabled_parse(const char *text, sheet *table);
"""
TRAP_TEST = """\
#include <stdio.h>
#include "traps.h"
void one(style *s) {
    press *it = press_new();
    counted_parse("hello world", 11);
    offset_parse("hello world", 11, 6);
    tabled_parse("a", SHEET_PLAIN);
    press_use_style(it, s);
    press_parse(it, "a", 1);
    press_parse(it, "b", 1);
}
"""


@pytest.fixture(scope="module")
def traps(tmp_path_factory):
    files = {"include/traps.h": TRAPS, "tests/one.c": TRAP_TEST}
    return Writer(Folder(tmp_path_factory.mktemp("traps"), files, ["traps.c"]))


@pytest.mark.parametrize(
    ("calls", "pieces"),
    [
        (["counted_parse("], ["counted_parse(text, 0)"]),
        (["offset_parse("], ["size, 0)"]),
        (["lenient_parse("], ["text[size] = '\\0';", "lenient_parse(text,"]),
        (["ranged_parse("], ["(const char *)data + size)"]),
        (["state_parse(", "sheet_print("], ["== ST_DONE) {", "sheet_print("]),
        (["reply_parse(", "sheet_print("], ["== R_OK) {", "sheet_print("]),
        (["telling_parse("], ["char error_text[4096]", "size, error_text)"]),
        (["tabled_parse("], ["tabled_parse(text, SHEET_PLAIN)"]),
        (["press_parse("], ["press_use_style(", "press_parse(", "style_free("]),
    ],
)
def test_a_guess_that_would_give_false_findings_is_not_made(traps, calls, pieces):
    traps.has(traps.recipe(*calls), *pieces)


def test_what_a_lookup_gives_is_not_released(traps):
    source = traps.harness(traps.recipe("ranged_parse(", "node_find(")).source
    assert (source.count("node_find("), source.count("node_free(")) == (1, 1)


def test_a_function_that_cannot_be_called_safely_gets_no_harness(c):
    written = {f.name for f in c.catalog.entries() if compose(c.catalog, Recipe(f))}
    assert written == {
        *("tale_parse", "tale_parse_text", "tale_parse_range", "tale_parse_in_place", "tale_load"),
        *("tale_read", "tale_decode", "tale_walk", "shelf_feed", "shelf_create", "reel_set_input"),
    }


def test_options_vary_but_for_those_that_change_what_the_caller_owes(c):
    values = "{0, TALE_FLAG_STRICT, TALE_FLAG_LOOSE, TALE_FLAG_STRICT | TALE_FLAG_LOOSE}"
    c.has(c.recipe("tale_parse(", varied=True), values, "flags_values[size % 4]")


def test_the_next_choice_of_a_release_is_none(c):
    recipe = c.recipe("tale_parse_text(")
    first = c.harness(recipe)
    ((line, choice),) = first.releases.items()
    assert "tale_free(" in first.source.splitlines()[line - 1]
    second = c.harness(recipe.with_next(choice))
    assert "tale_free(" not in second.source
    assert (first.borrows, second.borrows, first.name) == (False, True, second.name)


@pytest.mark.parametrize(
    ("calls", "name", "pieces"),
    [
        (
            ["saga::parse(", "dump("],
            "saga_parse_fuzzer",
            ["const std::string input(", "try {", "saga::parse(input);", ".dump();", "catch (...)"],
        ),
        (["load(std::istream"], "document_load_stream_fuzzer", ["istringstream", ".load(stream)"]),
        (["load(saga::Text"], "document_load_object_fuzzer", ["saga::Document ", ".load(input);"]),
        (
            ["Reader::parse("],
            "reader_parse_fuzzer",
            [".newReader();", "try {", "reader->parse(", "&errors);", "catch", "delete reader;"],
        ),
    ],
)
def test_each_way_to_take_input_in_cpp(cpp, calls, name, pieces):
    cpp.has(recipe := cpp.recipe(*calls), *pieces)
    assert cpp.catalog.harness_name(recipe.entry) == name


def test_an_object_is_not_copied_onto_itself(cpp):
    assert compose(cpp.catalog, cpp.recipe("saga::parse(", "copy(")) is None


def test_a_private_method_is_not_called(cpp):
    assert "parseHidden" not in {function.name for function in cpp.catalog.api.functions}


def test_a_detail_namespace_is_not_the_api(cpp):
    assert "parse_digits" in {function.name for function in cpp.catalog.api.functions}
    assert "parse_digits" not in {function.name for function in cpp.catalog.entries()}


@pytest.mark.parametrize(
    ("build", "public"),
    [
        ({"Makefile.am": "include_HEADERS = \\\n lib/a.h\nnoinst_HEADERS = lib/b.h\n"}, "lib/a.h"),
        ({"Makefile": "all: lib/a.h\ninstall:\n\t$(INSTALL) -m644 b.h $(DIR)\n"}, "lib/b.h"),
        (
            {"b/cmake_install.cmake": 'file(INSTALL DESTINATION "i" TYPE FILE FILES "/w/lib/a.h")'},
            "lib/a.h",
        ),
        ({"b/intro-installed.json": '{"/w/lib/b.h": "/usr/include/a.h"}'}, "lib/b.h"),
        ({"Makefile.am": "PUBLIC = lib/a.h\ninclude_HEADERS = $(PUBLIC) made.h\n"}, "lib/a.h"),
        ({}, "include/c.h"),
    ],
)
def test_the_public_headers_are_those_that_are_installed(tmp_path, build, public):
    files = dict.fromkeys(("lib/a.h", "lib/b.h", "include/c.h", "tests/include/d.h"), "")
    assert public_headers(Folder(tmp_path, files | build)) == [public]
