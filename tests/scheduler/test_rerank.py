"""The ranking's way from the newest commits, through the build's facts, to coverage."""

import json
from contextlib import closing

import pytest

from crs.commit_risk import rank
from crs.fuzz.target_lines import weighted
from crs.platforms.engine import FuzzResult, Progress
from crs.report.suspect_coverage import record_suspect_coverage
from crs.scheduler.steps import prepare
from crs.scheduler.steps.rerank import rerank
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData
from tests.kit import HARNESS

BUILD = """#!/bin/sh -e
cd /work
for unit in lib/lib lib/t/real; do clang -g -fsanitize=address,fuzzer-no-link -c /src/$unit.c; done
for name in harness other; do
    clang -g -fsanitize=address,fuzzer /src/$name.c lib.o real.o -o /out/$name
done
"""
NAMES = ("hot", "rare", "unrun", "other", "idle", "disabled", "switched_off")
LIB = "".join(f"int {name}(int n)\n{{\n  /* {name} */\n  return n;\n}}\n" for name in NAMES)
LIB = LIB.replace("int disabled", "#if 0\nint disabled").replace("int sw", "#endif\nint sw")
LIB = LIB.replace("  /* switched_off */\n", "#ifdef NEVER\n  /* switched_off */\n#endif\n")
LIB += "int real(int);\nint handle(const char *data, int n)\n{\n"
LIB += "  return hot(n) + rare(n) + unrun(n) + switched_off(n) + real(n);\n}\n"
BODY = "  n += 3;\n  n *= 5;\n  n -= 7;\n  n ^= 9;\n"


@pytest.fixture
def store(tmp_path):
    (tmp_path / "state").mkdir()
    with closing(RunStore.in_folder(tmp_path / "state")) as opened:
        yield opened


def test_equal_changes_are_told_apart_by_the_build_and_by_coverage(kit, store, tmp_path):
    loose = "int {0}(int n)\n{{\n  /* {0} */\n  return n;\n}}\n".format
    kit.repo.commit({"lib.c": LIB, "t/real.c": loose("real"), "unused.c": loose("unused")})
    paths = dict.fromkeys(NAMES, "lib.c") | {"real": "t/real.c", "unused": "unused.c"}
    shas = {
        name: kit.repo.commit(
            {path: (f"/* {name} */\n", f"n++;\n{BODY}".replace(";", f"; {i};"))}, name
        )
        for i, (name, path) in enumerate(paths.items())
    }
    kit.write("src/other.c", HARNESS.replace("handle(data, size)", "other(size)"))
    kit.write("container_scripts/cp_build", BUILD)
    other = {"name": "other", "source": "src/other.c", "binary": "out/other"}
    kit.describe(harnesses=kit.project["harnesses"] | {"id_2": other})

    with kit.builds() as builds:
        search = SearchData(builds.challenge, store, dict.fromkeys(("id_1", "id_2")))

        def commits():
            return {commit.subject: commit for commit in search.ranking.commits}

        prepare.rank_commits(store, builds.challenge, tmp_path)
        assert commits()["real"].score < commits()["hot"].score == commits()["unused"].score

        rerank(store, builds, search, tmp_path)
        facts = {name: commit.facts for name, commit in commits().items()}
        assert {name: (f.unbuilt, f.unreachable, f.harnesses) for name, f in facts.items()} == {
            **dict.fromkeys(("hot", "rare", "unrun", "real"), (0, 0, ("id_1",))),
            "other": (0, 0, ("id_2",)),
            "idle": (0, 5, ()),
            **dict.fromkeys(("disabled", "switched_off", "unused"), (5, 0, ())),
        }
        risky = {name for name, commit in commits().items() if commit.is_risky}
        assert risky == {"hot", "rare", "unrun", "real", "other"}
        targets = {shas[name]: search.commit_targets[shas[name]] for name in ("hot", "other")}
        for harness, first in (("id_1", "hot"), ("id_2", "other")):
            best = max(weighted(search.ranking, targets, (), harness), key=lambda t: t.weight)
            assert best.lines == targets[shas[first]].lines

        place = ("lib", "lib.c")
        lines = {*commits()["hot"].surviving["lib.c"], *commits()["rare"].surviving["lib.c"]}
        result = FuzzResult(Progress(), reached={place: lines}, watched={place: range(99)})
        record_suspect_coverage(store, search.suspect_lines, result)
        rerank(store, builds, search, tmp_path)
    assert set(list(commits())[:2]) == {"rare", "hot"}
    assert commits()["unrun"].score < commits()["rare"].score / 2
    assert {name for name, commit in commits().items() if commit.is_risky} == risky
    written = json.loads((tmp_path / "triage.json").read_text())["commits"]
    assert [commit["facts"]["reached"] for commit in written[:3]] == [5, 5, 0]


def test_a_long_history_is_searched_from_its_newest_commits(kit, store, tmp_path, monkeypatch):
    shas = [
        kit.repo.commit({"lib.c": "".join(map("int v{};\n".format, range(n)))}) for n in range(6)
    ]
    monkeypatch.setattr(rank, "_LONG_HISTORY", 4)
    monkeypatch.setattr(rank, "_NEWEST", 2)
    search, whole, meanwhile = SearchData(kit.open(), store, {}), rank.rank_commits, {}

    def rank_all(challenge, since):
        meanwhile.update({sha: t.lines for sha, t in search.commit_targets.items()})
        return whole(challenge, since)

    monkeypatch.setattr(rank, "rank_commits", rank_all)
    prepare.rank_commits(store, search.challenge, tmp_path)
    assert meanwhile == {shas[n]: {("lib", "lib.c"): [n]} for n in (4, 5)}
    assert search.commit_targets.keys() == search.suspect_lines.keys() == set(shas[1:])
