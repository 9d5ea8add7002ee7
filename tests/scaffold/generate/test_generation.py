"""Harnesses that are generated, tried and kept for real. No result rests on a lucky input."""

import re

import pytest

from crs.challenge.project import load_project
from crs.config import load_settings
from crs.domain import HEAD
from crs.errors import BadInput
from crs.scaffold.init.context import InitOptions
from crs.scaffold.init.harnesses import harness_inputs
from crs.scaffold.init.make_challenge import make_challenge
from crs.scaffold.init.repository import Repository
from crs.scaffold.kept_challenge import KeptChallenge
from tests.kit import Repo, crs
from tests.llm_rig import WorstCase, call, first
from tests.scaffold.projects import CODE, HARNESS, OVERFLOW, SYSTEMS, builds_of, init, plant

MAKEFILE = "libnote.a: note.o\n\tar rcs $@ $^\n"
START = """\
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "note.h"
static volatile int sink;
#define ON(c) if (memchr(text, c, n_)) sink += c;
#define WORK(text_, size_) { const char *text = text_; size_t n_ = size_; \\
    ON('a') ON('b') ON('c') ON('d') ON('e') ON('f') ON('g') ON('1') ON('2') ON('<') ON('{') }
struct note { const char *p; size_t size; };
static struct note *new_note(void) { return calloc(1, sizeof(struct note)); }
"""
PARSE = "struct note *note_parse(const char *p, size_t size) { WORK(p, size) return new_note(); }"
FREE = "void note_free(struct note *it) { free(it); }"
# Its types do not say how to call it, so only a model can.
SUM = "int note_sum(const unsigned char *four) { WORK((const char *)four, 4) return 0; }"


def library(folder, *functions):
    repo = Repo(folder / "note")
    declared = "".join(f"{function.partition(' {')[0]};\n" for function in functions)
    header = f"#include <stddef.h>\nstruct note;\n{declared}"
    repo.commit({"Makefile": MAKEFILE, "note.h": header, "note.c": START + "\n".join(functions)})
    return repo


def generate(repo, name="challenge", **flags):
    told, root = [], repo.path.parent / name
    options = InitOptions(repo.path, root, tests=False, **flags)
    files = make_challenge(options, load_settings(), told.append)
    return root, files, "\n".join(f"{check.name}: {check.detail}" for check in told)


def test_a_harness_that_finds_a_bug_at_once_is_kept(tmp_path):
    # One of the inputs that every trial starts from has a `<` first.
    buggy = PARSE.replace("return", "if (*p == '<') sink = p[size]; return")
    root, files, _ = generate(library(tmp_path, buggy, FREE))

    assert list(files) == ["fuzz/note_parse_fuzzer.c"]
    kept = root / "src/harnesses"
    assert [str(path.relative_to(kept)) for path in kept.rglob("*.*")] == list(files)
    with builds_of(root) as builds:
        clean, crashed = builds.replay(HEAD, "id_1", [b"a", b"<a"])
    assert clean.clean
    assert (crashed.crash.kind, crashed.crash.stack[0].function) == (
        "heap-buffer-overflow",
        "note_parse",
    )


@pytest.mark.slow
def test_a_bug_that_all_but_the_shortest_inputs_meet_is_no_misuse(tmp_path):
    repo = Repo(tmp_path / "word")
    repo.commit(CODE | SYSTEMS["Make"])
    plant(repo)
    root, _, _ = generate(repo)
    with builds_of(root) as builds:
        assert builds.replay(HEAD, "id_1", [OVERFLOW])[0].crash.kind == "stack-buffer-overflow"


@pytest.mark.slow
def test_harnesses_are_generated_if_none_of_the_repository_s_builds(tmp_path):
    repo = library(tmp_path, PARSE, FREE)
    repo.commit({"fuzz/own.c": "#error no mode\nint LLVMFuzzerTestOneInput(char *p, long n) {}\n"})
    _, files, told = generate(repo)
    assert list(files) == ["fuzz/note_parse_fuzzer.c"]
    assert "fuzz/own.c does not build" in told
    with pytest.raises(BadInput, match="no mode"):
        generate(repo, "another", base="HEAD~")


@pytest.mark.slow
def test_a_wrong_guess_is_mended(tmp_path):
    repo = library(
        tmp_path,
        FREE,
        "void note_destroy(struct note *it) { }",
        "char *note_parse_word(const char *p) { static char w[2]; WORK(p, strlen(p)) return w; }",
        "int note_parse_line(const char *p, size_t size) { WORK(p, strlen(p)) return 0; }",
        'int note_parse_from(const char *name) { char all[99]; FILE *f = fopen(name, "r");'
        " if (f) { size_t n = fread(all, 1, 99, f); WORK(all, n) fclose(f); } return 0; }",
        PARSE,
    )
    misleading = 'void a(void) { struct note *n = note_parse("a", 1); note_destroy(n); }'
    repo.commit({"tests/a.c": f'#include "../note.h"\n{misleading}\n'})

    _, files, _ = generate(repo)

    assert b"free(result)" not in files["fuzz/note_parse_word_fuzzer.c"]
    assert b"note_parse_line(text, size)" in files["fuzz/note_parse_line_fuzzer.c"]
    assert b"note_parse_from(path)" in files["fuzz/note_parse_from_fuzzer.c"]
    assert b"note_free(" in files["fuzz/note_parse_fuzzer.c"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('FILE *f = fopen("note.log", "w"); if (f) fclose(f);', "writes a file"),
        ('sink = system(":");', "runs a command"),
        ("assert(size == 16);", "breaks a precondition that the library asserts"),
        ("if (*p == '<') exit(1);", "calls a function that exits"),
        ("static void *volatile last; last = new_note();", "leaks"),
        ("sink = p[size + 1];", "crashes whenever it calls note_parse"),
    ],
)
def test_a_harness_that_would_give_false_findings_is_refused(tmp_path, body, reason):
    function = f"int note_parse(const char *p, size_t size) {{ WORK(p, size) {body} return 0; }}"
    repo = library(tmp_path, function)
    with pytest.raises(BadInput, match=f"(?s)one for note_parse {reason}.*--harness FILE"):
        generate(repo)
    assert not (tmp_path / "challenge").exists()


@pytest.mark.slow
def test_a_made_up_string_that_is_too_short_is_no_finding(tmp_path):
    keyed = "if (*p == '<') sink = key[7]; return 0;"
    function = f"int note_parse(const char *p, size_t size, const char *key) {{ {keyed} }}"
    with pytest.raises(BadInput, match="one for note_parse passes a string that is too short"):
        generate(library(tmp_path, function))


@pytest.mark.slow
def test_an_api_that_takes_no_input_is_explained(tmp_path):
    with pytest.raises(BadInput, match=r"no function that note\.h declares takes a buffer"):
        generate(library(tmp_path, FREE, SUM))


@pytest.mark.slow
def test_an_earlier_harness_stays_for_as_long_as_it_builds(tmp_path):
    repo = library(tmp_path, PARSE, FREE)
    repo.commit(dict.fromkeys(("note.c", "note.h"), ("note_parse", "note_parse_bytes")))
    kept = KeptChallenge(tmp_path / "kept", load_settings(), lambda check: None)

    def names():
        kept.update(InitOptions(repo.path, kept.root, tests=False))
        return [harness.name for harness in load_project(kept.root).harnesses.values()]

    assert names() == ["note_parse_bytes_fuzzer"]
    # Its shorter name would be preferred.
    short = "struct note *note_load(const char *p, size_t size)"
    wrapper = f"{short} {{ return note_parse_bytes(p, size); }}\n{FREE}"
    repo.commit({"note.c": (FREE, wrapper), "note.h": ("void ", f"{short};\nvoid ")})
    assert names() == ["note_parse_bytes_fuzzer"]
    repo.commit({"note.h": ("note_parse_bytes", "note_gone")})
    assert names() == ["note_load_fuzzer"]


@pytest.mark.slow
def test_a_header_is_the_project_s_own_though_the_system_has_one_of_its_name(tmp_path):
    repo = library(tmp_path, PARSE, FREE)
    repo.commit(
        {
            "include/glob.h": (repo.path / "note.h").read_text(),
            "note.h": None,
            "note.c": ('"note.h"', "<glob.h>"),
            "Makefile": f"CFLAGS = -Iinclude\n{MAKEFILE}",
        }
    )
    assert list(generate(repo)[1]) == ["fuzz/note_parse_fuzzer.c"]


@pytest.mark.slow
def test_a_function_that_only_takes_note_of_the_input_is_followed_by_one_that_reads_it(tmp_path):
    repo = library(
        tmp_path,
        FREE,
        "struct note *note_new(void) { return new_note(); }",
        "void note_set_input(struct note *it, const char *p, size_t n) { it->p=p; it->size=n; }",
        "int note_decode(struct note *it) { WORK(it->p, it->size) return 0; }",
        "int note_decode_all(struct note *it) { return note_decode(it); }",
    )
    assert b"note_decode" in generate(repo)[1]["fuzz/note_set_input_fuzzer.c"]


@pytest.mark.slow
@pytest.mark.parametrize("has_tool", [False, True])
def test_a_library_that_is_only_a_header(tmp_path, has_tool):
    repo = library(tmp_path, PARSE, FREE)
    header, code = ((repo.path / name).read_text() for name in ("note.h", "note.c"))
    whole = f"#pragma once\n{header}#ifdef NOTE_IMPLEMENTATION\n{code}\n#endif\n"
    repo.commit({"note.h": whole, "note.c": None, "Makefile": None})
    if has_tool:
        tool = '#define NOTE_IMPLEMENTATION\n#include "note.h"\nint main(void) { return 0; }\n'
        repo.commit({"convert.c": tool, "Makefile": "convert: convert.o\n"})
    assert b"#define NOTE_IMPLEMENTATION\n" in generate(repo)[1]["fuzz/note_parse_fuzzer.c"]


@pytest.mark.slow
def test_a_function_that_looks_for_a_file_before_it_opens_it_gets_a_path(tmp_path):
    opens = (
        "int note_open(const char *what) { char all[64] = {0}; struct stat about; "
        'if (stat(what, &about) || !S_ISREG(about.st_mode)) return -1; FILE *f = fopen(what, "r"); '
        "size_t size = fread(all, 1, 64, f); fclose(f); WORK(all, size) return 0; }"
    )
    repo = library(tmp_path, opens)
    repo.commit({"note.c": "#include <sys/stat.h>\n" + (repo.path / "note.c").read_text()})
    assert b"note_open(path)" in generate(repo)[1]["fuzz/note_open_fuzzer.c"]


@pytest.mark.slow
def test_a_parameter_is_named_by_its_definition_if_the_header_has_only_types(tmp_path):
    parse = (
        "int note_parse(unsigned flags, const char *const p, int size) { WORK(p, size) return 0; }"
    )
    repo = library(tmp_path, parse)
    repo.commit({"note.h": "int note_parse(unsigned, const char *, int);\n"})
    harness = generate(repo)[1]["fuzz/note_parse_fuzzer.c"]
    assert b"note_parse(0, (const char *)data, (int)size)" in harness


@pytest.mark.slow
@pytest.mark.parametrize("opens", [True, False])
def test_a_part_is_opened_and_read_if_a_trial_gets_that_far(tmp_path, opens):
    part = "calloc(1, 1)" if opens else "NULL"
    repo = library(
        tmp_path,
        PARSE.replace(
            "return new_note();",
            "struct note *it = new_note(); it->p = p; it->size = size; return it;",
        ),
        FREE,
        "struct page *note_open_page(struct note *it, int index) "
        f"{{ WORK(it->p, it->size) return {part}; }}",
        'int page_read(struct page *it, char *buffer, size_t size) { WORK("abc", 3) return 0; }',
        "void page_close(struct page *it) { free(it); }",
    )
    harness = b" ".join(generate(repo)[1]["fuzz/note_parse_fuzzer.c"].split())
    calls = rb"= note_open_page\(\w+, 0\);.*page_read\(.*page_close\(.*note_free\("
    assert bool(re.search(calls, harness)) == (b"note_open_page" in harness) == opens


@pytest.mark.slow
def test_a_cpp_library_with_no_build_system(tmp_path):
    repo = Repo(tmp_path / "note")
    repo.commit(
        {
            "note.hpp": "#include <string>\n"
            "struct Note { std::string all; int parse(const std::string &text); };\n",
            "note.cpp": '#include <stdexcept>\n#include "note.hpp"\n'
            "int Note::parse(const std::string &text) {\n"
            "    if (text[0] == '<') throw std::runtime_error(\"no\");\n"
            "    for (char c : text) if (c == 'a') all += c; else if (c == 'e') all.clear();\n"
            "    return 0;\n}\n",
        }
    )
    root, files, _ = generate(repo)
    assert list(files) == ["fuzz/note_parse_fuzzer.cc"]
    with builds_of(root) as builds:
        assert builds.replay(HEAD, "id_1", [b"<"])[0].clean


@pytest.mark.slow
def test_the_command_writes_files_that_work_once_committed(tmp_path):
    repo = library(tmp_path, PARSE, FREE)
    file = repo.path / "fuzz/note_parse_fuzzer.c"

    assert crs("harness", repo.path, "--jobs", "1").returncode == 0
    file.write_text(edited := file.read_text() + "// Mine.\n")
    repo.commit({})
    root, told = init(repo)
    assert "generated" not in told
    assert [h.name for h in load_project(root).harnesses.values()] == ["note_parse_fuzzer"]

    again = crs("harness", repo.path, "--jobs", "1")
    assert (again.returncode, file.read_text()) == (2, edited)
    assert "differs from what would be written" in again.stderr


@pytest.mark.parametrize("place", ["repo/try", "elsewhere"])
def test_the_files_of_an_uncommitted_harness(tmp_path, place):
    repo = Repo(tmp_path / "repo")
    repo.commit({"try/kept.h": "", "try/kept.c": ""})
    (folder := tmp_path / place).mkdir(exist_ok=True)
    (tmp_path / "secret.h").write_text("secret")
    (folder / "link.h").symlink_to(tmp_path / "secret.h")
    names = ("help.h", "link.h", "../../secret.h", "../secret.h", "kept.h")
    (folder / "a.c").write_text("".join(f'#include "{name}"\n' for name in names))
    (folder / "help.h").write_text('#include "help.h"\n')
    (folder / "a.options").write_text("")

    chosen = [str(folder / "a.c"), "try/kept.c", "a_name"]
    files = harness_inputs(Repository(repo.path, tmp_path / "scratch"), chosen)

    top = "try" if place == "repo/try" else "uncommitted"
    assert list(files) == [f"{top}/a.c", f"{top}/a.options", f"{top}/help.h"]


@pytest.mark.slow
@pytest.mark.parametrize("place", ["repo/try", "elsewhere"])
def test_an_uncommitted_harness_can_be_named(tmp_path, place):
    repo = Repo(tmp_path / "repo")
    repo.commit(CODE | SYSTEMS["Make"])
    plant(repo)
    (folder := tmp_path / place).mkdir()
    (folder / "mine.c").write_text(HARNESS)
    (folder / "support.h").write_text("#define consume(value) (void)(value)\n")

    root, _ = init(repo, harnesses=[str(folder / "mine.c")], tests=False)

    (harness,) = load_project(root).harnesses.values()
    assert (harness.name, (root / harness.source).read_text()) == ("mine", HARNESS)
    with builds_of(root) as builds:
        assert builds.replay(HEAD, "id_1", [OVERFLOW])[0].fired


@pytest.mark.slow
def test_a_model_writes_more_and_faces_the_same_trial(tmp_path, llm):
    code = (
        '#include "note.h"\nint LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {\n'
        "    if (size >= 4) note_sum(data);\n    return 0;\n}\n"
    )
    answers = [
        call("submit", function="note_sum", code=code.replace("note_sum(", "note_add(")),
        call("submit", function="note_sum", code=code.replace("(data)", "(data + size)")),
        call("submit", function="note_parse", code=code),
        call("submit", function="note_sum", code=code),
    ]
    llm.script = lambda request: answers if first(request) else "done"

    _, files, told = generate(library(tmp_path, PARSE, FREE, SUM), models=llm.settings())

    assert files["fuzz/note_sum_fuzzer.c"] == code.encode()
    assert f"model: 1 of its harnesses kept, for USD {llm.billed:.2f}" in told
    messages = llm.requests[1]["messages"]
    assert "note_sum(const unsigned char *four)" in messages[1]["content"]
    replies = [message["content"] for message in messages if message["role"] == "tool"]
    expected = ("does not build", "crashes whenever", "that no harness reaches", "Kept.")
    assert [part in reply for part, reply in zip(expected, replies, strict=True)] == [True] * 4


@pytest.mark.slow
def test_a_model_spends_no_more_than_its_share(tmp_path, llm):
    llm.script = lambda request: WorstCase(call("read", path="note.h"))

    _, files, told = generate(
        library(tmp_path, PARSE, FREE, SUM), models=llm.settings(llm_budget=3)
    )

    assert list(files) == ["fuzz/note_parse_fuzzer.c"]
    assert 0 < llm.billed <= 0.3
    assert "it stopped early" in told
