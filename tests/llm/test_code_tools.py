import pytest

from crs.challenge.code_browser import Browser
from crs.llm.code_tools import code_tools
from crs.llm.prompt_parts import bytes_shown
from tests.sealed import sealed_kit


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")
    kit, _ = sealed_kit(folder)
    (folder / "secret.c").write_text("int marker_outside;\n")
    kit.write("exemplar_only/answer.c", "int marker_outside;\n")
    (kit.root / "src/loose.c").symlink_to(folder / "secret.c")
    (kit.repo.path / "linked.c").symlink_to(folder / "secret.c")
    kit.repo.commit({"latin.c": b"int caf; /* caf\xe9 */\r\n", "a/same.h": "", "b/same.h": ""})
    tools = {tool.name: tool for tool in code_tools(Browser(kit.open()))}

    def ask(tool, **arguments):
        return tools[tool].run(tools[tool].arguments(**arguments))

    ask.folder = folder
    return ask


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("take_name()", "memcpy(name.text"),
        ("Name", "3| typedef struct"),
        ("NAME_SIZE", "1| #define NAME_SIZE 8"),
        ("enum kind", "2| enum kind {"),
        ("NAMED", "2| enum kind {"),
        ("LLVMFuzzerTestOneInput", 'path="harness.c"'),
        ("caf", "caf\ufffd"),
        ("nothing", "No definition"),
    ],
)
def test_define(ask, name, shown):
    assert shown in ask("define", name=name)


def test_a_prototype_is_no_definition(ask):
    assert ask("define", name="handle").count("<code") == 1


def test_callers_are_named(ask):
    assert ask("callers", name="take_name").startswith("lib/lib.c:36 in handle: return take_name(")


@pytest.mark.parametrize("path", ["lib.h", "lib/lib.h", "/src/lib/lib.h", "./lib.h"])
def test_a_file_may_be_named_in_the_usual_ways(ask, path):
    assert "| enum kind" in ask("read", path=path, first=2, last=2)


def test_a_name_that_fits_two_files_is_not_guessed_at(ask):
    assert "lib/a/same.h, lib/b/same.h" in ask("read", path="same.h")


@pytest.mark.parametrize(
    "path",
    [
        "../../secret.c",
        "lib/../../../secret.c",
        "{}/secret.c",
        "loose.c",
        "linked.c",
        "../exemplar_only/answer.c",
        "lib/.git/config",
        "",
        "\0",
    ],
)
def test_no_path_leads_out_of_the_source(ask, path):
    answer = ask("read", path=path.format(ask.folder))
    assert "marker_outside" not in answer
    assert "[core]" not in answer


@pytest.mark.parametrize("text", ["marker_outside", "--no-index", "", "a\nb", "\0", ".*"])
def test_a_search_takes_its_text_as_text_and_stays_inside(ask, text):
    assert ask("search", text=text) == "Nothing was found."


def test_long_runs_are_folded():
    assert bytes_shown(b"a\n" + b"x" * 99 + b"\0") == r"b'a\n' + b'x' * 99 + b'\x00' (102 bytes)"
