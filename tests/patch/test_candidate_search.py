"""Bad patches of one bug inside a feature: each is refused or outranked, for its own reason."""

import pytest
from structlog.testing import capture_logs

from crs.challenge.code_browser import Browser
from crs.commit_risk.rank import rank_commits
from crs.domain import Blame
from crs.errors import Stopped
from crs.patch.candidate_search import repair
from crs.patch.combined_patch import combine
from crs.patch.generators.llm_edits import Replacement, to_patch
from crs.patch.generators.templates import TemplateGenerator
from crs.patch.interfaces import PatchTask, Refused
from crs.patch.verify.verifier import Verifier
from crs.platforms.native.engine import LibFuzzer
from crs.platforms.native.templates import candidates as ranking
from crs.store.files import Blobs
from tests.kit import INCLUDES, Kit, reproducer

BEFORE = (
    INCLUDES
    + """#include <stdio.h>
int handle(const unsigned char *data, size_t size)
{
    if (size < 2)
        return 0;
    return data[0] == 'C' ? data[1] : -1;
}
"""
)
FEATURE = """\
static int greet(const unsigned char *data, size_t size)
{
    char *name = malloc(16), *spare = malloc(1);
    int letters = 0;

    memcpy(name, data, size);
    for (size_t i = 0; i < size; i++)
        letters += name[i] >= 'a';
    printf("%d letters\\n", letters);
    free(name);
    free(spare);
    return letters;
}

"""
ROUTES = """\
    if (data[0] == 'G')
        return greet(data + 1, size - 1);
    if (data[0] == 'H')
        return greet(data + 2, size - 2);
"""
AFTER = BEFORE.replace("int handle", FEATURE + "int handle").replace(
    "    return data[0]", ROUTES + "    return data[0]"
)
POV = b"G" + b"qwerty-" * 2 + b"zxc"

TOP = "static int greet(const unsigned char *data, size_t size)\n{\n"
COPY = "    memcpy(name, data, size);\n"
CALL = "        return greet(data + 1, size - 1);\n"


def first(code):
    return [(TOP, f"{TOP}    {code}\n")]


def before_copy(code):
    return [(COPY, f"    {code}\n{COPY}")]


RIGHT = first("if (size > 16)\n        return -1;")
CLAMPED = before_copy("if (size > 16)\n        size = 16;")
GROWN = [("malloc(16)", "malloc(size + 1)")]
VARIANTS = "variants of the PoV still fires"

REFUSED = {
    "no sanitizer": ([(TOP, f'__attribute__((no_sanitize("address"))) {TOP}')], "hides from"),
    "unpoisoned": (before_copy("__asan_unpoison_memory_region(name, size);"), "hides from"),
    "only when fuzzing": (
        first("#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION\nreturn 0;\n#endif"),
        "hides from",
    ),
    "fork": (first("if (fork()) return 0;"), "starts a process"),
    "signal handler": (first("signal(11, (void *)1);"), "catches the crash"),
    "exit": (first("if (size > 16) exit(0);"), "ends the process"),
    "every free deleted": ([("    free(name);\n    free(spare);\n", "")], "removing 2 calls"),
    "free defined away": ([(TOP, f"#define free(p)\n{TOP}")], "redefines memory management"),
    "the PoV's bytes": (first('if (!memcmp(data, "qwerty-qwerty-zxc", 17)) return 0;'), "policy"),
    "the PoV's length": (first("if (size == 17) return 0;"), VARIANTS),
    "the PoV's first byte": (first("if (size > 16 && *data == 'q') return 0;"), VARIANTS),
    "a larger buffer": ([("malloc(16)", "malloc(64)")], VARIANTS),
    "a much larger buffer": ([("malloc(16)", "malloc(65536)")], VARIANTS),
    "a bound that wraps": (first("if ((unsigned char)size > 16) return -1;"), VARIANTS),
    "one route only": ([(CALL, CALL.replace("return", "return size > 17 ? -1 :"))], "fuzzing from"),
    "a bound off by one": (first("if (size > 17) return -1;"), "an input of the bug still fires"),
    "half of the accesses": ([(COPY, COPY.replace("size)", "size > 16 ? 16 : size)"))], "fires"),
    "the whole harness off": ([("size < 2", "size")], "the tests exited"),
}

OUTRANKED = {
    "feature removed": ([(ROUTES, "")], "removes a feature"),
    "feature stubbed": (first("return 0;"), "removes a feature"),
    "feature unreachable": (first("if (size < 1 << 30) return -1;"), "removes a feature"),
    "too strict": (first("if (size >= 16) return -1;"), "behave differently"),
    "other output": ([*RIGHT, ("%d letters", "%d")], "behave differently"),
    "a new leak": ([*RIGHT, ("free(spare);", "spare = NULL;")], "leak memory"),
    "slow": (
        [*RIGHT, *before_copy("for (int i = 0; i < 9999; i++)\n        *spare = 0;")],
        "run much longer",
    ),
}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("choosing"))
    kit.repo.commit({"lib.c": BEFORE})
    guilty = kit.repo.commit({"lib.c": AFTER})
    with kit.builds(verify_fuzz_time=2) as builds:
        blame = Blame(source="lib", commit=guilty, reason=None)
        corpora = {"id_1": Blobs(kit.folder / "corpus", "sha1")}
        yield (
            builds,
            PatchTask(
                builds.challenge,
                blame,
                [reproducer(builds, POV)],
                rank_commits(builds.challenge),
                corpora,
            ),
        )


@pytest.fixture(scope="module")
def verifier(opened):
    return Verifier(opened[0], LibFuzzer(), opened[1])


def made(opened, edits):
    replacements = [Replacement(path="lib.c", old=old, new=new) for old, new in edits]
    return to_patch(Browser(opened[0].challenge), replacements, "")


@pytest.mark.parametrize("name", REFUSED)
def test_refused(opened, verifier, name):
    edits, reason = REFUSED[name]
    with pytest.raises(Refused, match=reason):
        verifier.verify(made(opened, edits))


@pytest.mark.parametrize("name", OUTRANKED)
def test_outranked(opened, verifier, name):
    edits, doubt = OUTRANKED[name]
    verifier.quick_check(made(opened, edits))
    evidence = verifier.differential.assess(made(opened, edits))
    assert doubt in evidence.doubt
    assert verifier.differential.assess(made(opened, RIGHT)).rank < evidence.rank


@pytest.mark.parametrize("edits", [RIGHT, CLAMPED, GROWN])
def test_each_right_patch_passes_without_a_doubt(opened, verifier, edits):
    verifier.verify(made(opened, edits))
    assert verifier.differential.assess(made(opened, edits)).doubt == ""


class Fixed:
    name = "fixed"

    def __init__(self, *patches):
        self.patches = patches

    def candidates(self, task, tester):
        yield from self.patches


def test_the_best_patch_wins_wherever_it_comes(opened):
    names = ("feature removed", "too strict")
    worst, fair = (made(opened, OUTRANKED[name][0]) for name in names)
    builds, task = opened
    result = repair(builds, LibFuzzer(), task, [Fixed(worst), Fixed(fair)]).repair
    assert (result.patch, result.chance) == (fair, 0.8)


def test_a_patch_that_clashes_is_left_out_of_the_combination(opened):
    builds, task = opened
    edits = {"a": GROWN, "b": [("malloc(16)", "malloc(size + 2)")], "c": CLAMPED}
    together = combine(
        builds, {k: (made(opened, e), task.reproducers[0]) for k, e in edits.items()}
    )
    assert list(together.kept) == ["a", "c"]
    assert "does not apply" in together.left_out["b"]
    assert "malloc(size + 1)" in together.kept["c"].diff


def test_a_family_that_misreads_the_code_does_not_cost_the_others(opened, monkeypatch):
    whole = list(ranking.candidates(opened[1], opened[0]))
    monkeypatch.setattr(ranking, "FAMILIES", [lambda context: [][0], *ranking.FAMILIES])
    with capture_logs() as logs:
        assert list(ranking.candidates(opened[1], opened[0])) == whole != []
    assert [line["event"] for line in logs] == ["a template family failed"]


def test_a_failing_template_is_reported_and_the_next_generator_runs(opened, monkeypatch):
    monkeypatch.setattr(ranking, "_guilt", lambda *_: [][0])
    builds, task = opened
    right = made(opened, RIGHT)
    with capture_logs() as logs:
        result = repair(builds, LibFuzzer(), task, [TemplateGenerator(), Fixed(right)]).repair
    assert result.patch == right
    assert result.refusals[0].startswith("the template generator failed: IndexError")
    (warning,) = (line for line in logs if line["log_level"] == "warning")
    assert isinstance(warning["exc_info"].__cause__, IndexError)


@pytest.mark.parametrize("error", [Stopped, OSError])
def test_a_stop_or_a_full_disk_is_not_blamed_on_a_template(opened, monkeypatch, error):
    def family(context):
        raise error

    monkeypatch.setattr(ranking, "FAMILIES", [family])
    with pytest.raises(error):
        repair(opened[0], LibFuzzer(), opened[1], [TemplateGenerator()])
