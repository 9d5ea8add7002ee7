"""Known findings at a new head, on real builds and with no scheduler."""

from contextlib import closing, contextmanager

import pytest

from crs.commit_risk.rank import rank_commits
from crs.domain import (
    Blame,
    CarriedFinding,
    CarriedFindings,
    Crash,
    Finding,
    FindingState,
    FindingStatus,
    Input,
    InputState,
    Pov,
)
from crs.errors import BadInput
from crs.findings import carry_over, dedup
from crs.findings.incomplete_run import gaps
from crs.fuzz.target_lines import find_target_lines, weighted
from crs.report.dismissal import describe
from crs.report.finding_details import CHALLENGE_INFO, ChallengeInfo, collect_details
from crs.report.report_json import build_report
from crs.scheduler.dismissals import Dismissals
from crs.scheduler.next_run import begin_next_run
from crs.scheduler.run_record import describe_run, open_run_record
from crs.scheduler.steps.recheck import recheck
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData
from crs.store.output_folder import OutputFolder, claim
from tests.kit import HARNESS, OVERFLOW, SAFE, UNSAFE, reproducer

COPY = "    buffer = malloc(8);\n"


class Day:
    def __init__(self, builds, store, folder):
        self.builds, self.store, self.folder = builds, store, folder
        new = describe_run(builds, embedded=True)
        begin_next_run(store, folder, builds.challenge, new)
        self.run = open_run_record(store, new, "--out")
        with store.write() as records:
            records.slot(CHALLENGE_INFO).put(ChallengeInfo.of(builds.challenge, folder.root))

    def find(self, data):
        crash, pov = reproducer(self.builds, data).crash, self.store.pov("id_1", data)
        with self.store.write() as records:
            return dedup.open_finding(records, [Input(pov=pov, bucket="b", crash=crash)], 1)

    def recheck(self):
        corpora = self.folder.corpora(self.builds.challenge.project.harnesses)
        recheck(self.store, self.builds, SearchData(self.builds.challenge, self.store, corpora))
        return self.report()

    def report(self):
        with self.store.read() as records:
            return build_report(records, self.run, self.folder.root)


@pytest.fixture
def day(kit):
    @contextmanager
    def begun():
        folder = OutputFolder(kit.folder / "out")
        with kit.builds() as builds, closing(RunStore.in_folder(folder.state)) as store:
            yield Day(builds, store, folder)

    return begun


def test_a_bug_is_called_fixed_only_when_its_input_runs_clean(kit, day):
    kit.plant()
    with day() as today:
        key = today.find(OVERFLOW).id

    # Another bug now comes first.
    helper = "static void first_of_all(size_t size) { if (size > 9) *(volatile int *)0 = 1; }\n"
    masked = UNSAFE.replace("int handle", f"{helper}int handle")
    kit.repo.commit({"lib.c": masked.replace(COPY, f"    first_of_all(size);\n{COPY}")})
    with day() as today:
        (waiting,) = today.report().findings
        assert (waiting.id, waiting.fails_gate, waiting.patch) == (key, True, None)
        with today.store.read() as records:
            assert "yet to be replayed" in gaps(records, today.run, {}, searching=False)[0]
        (hidden,) = today.recheck().findings
        assert (hidden.status, hidden.fails_gate) == ("still open", True)
        assert "may be hiding this one" in hidden.notes[0]
        with today.store.read() as records:
            assert records.inputs.count(state=InputState.NEW) == 1

    # The fix stops only the known input.
    kit.repo.commit({"lib.c": UNSAFE.replace(COPY, f"    if (size == 12) return 0;\n{COPY}")})
    with day() as today:
        report = today.recheck()
        assert ([f.id for f in report.fixed], report.findings) == ([key], ())
        again = today.find(OVERFLOW + b"more")
        assert (again.id, again.status) == (key, FindingStatus.STILL_OPEN)
        assert today.report().fixed == ()

    harness = kit.project["harnesses"]["id_1"]
    kit.describe(harnesses={"id_1": harness | {"name": "another"}})
    kit.repo.commit({"lib.c": SAFE})
    with day() as today:
        (gone,) = today.recheck().findings
        assert (gone.id, gone.notes) == (key, ("not known to be fixed: its harness is gone",))

    # It returns, and reads its input in another way.
    kit.describe(harnesses={"id_1": harness})
    kit.write("src/harness.c", HARNESS.replace("handle(data, size);", "handle(data, size / 4);"))
    kit.repo.filler(1)
    with day() as today:
        (unseen,) = today.recheck().findings
        assert (unseen.harness, "clean on the old code too" in unseen.notes[0]) == ("id_1", True)


@pytest.mark.parametrize("killed", [False, True])
def test_corpora_follow_their_harnesses_when_ids_shift(kit, day, monkeypatch, killed):
    first = kit.project["harnesses"]["id_1"]
    second = first | {"name": "another"}
    kit.describe(harnesses={"id_1": first, "id_2": second})
    kit.plant()
    with day() as today:
        for key, corpus in today.folder.corpora(["id_1", "id_2"]).items():
            corpus.put(f"once {key}".encode())

    kit.describe(harnesses={"id_1": second, "id_2": first})
    kit.repo.filler(1)
    if killed:
        with monkeypatch.context() as patch:
            patch.setattr(carry_over, "set_aside", lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError), day():
                pass
    with day() as today:
        corpora = today.folder.corpora(["id_1", "id_2"]).items()
        held = {key: [corpus.get(name) for name in corpus.names()] for key, corpus in corpora}
        assert held == {"id_1": [b"once id_2"], "id_2": [b"once id_1"]}


def test_a_new_head_keeps_only_the_blobs_of_findings(kit, day):
    kit.plant()
    with day() as today:
        pov = today.find(OVERFLOW).pov
        today.store.blobs.put(b"a request to a model")
    kit.repo.filler(1)
    with day() as today:
        assert today.store.blobs.names() == {pov.blob}


def test_a_dismissal_covers_the_same_bug_elsewhere_but_no_later_one_on_its_line(kit, day):
    guilty = kit.plant()
    later = kit.repo.git("rev-parse", "HEAD")
    with day() as today:
        challenge = today.builds.challenge

        def blamed(commit):
            blame = Blame(source="lib", commit=commit, reason=None)
            return finding.replace(id="theirs", state=FindingState.PATCH_DUE, blame=blame)

        finding = today.find(OVERFLOW)
        ours = describe(blamed(guilty), collect_details(finding, challenge), later, "meant")
        assert (ours.file, ours.code) == ("lib.c", "memcpy(buffer, data, size);")

        def reasons(finding, **changes):
            dismissals = Dismissals(challenge, [ours.replace(**{"id": "ours"} | changes)], {})
            return {key: each.reason for key, each in dismissals.covering([finding]).items()}

        assert reasons(blamed(guilty)) == {"theirs": "meant"}
        assert reasons(blamed(later)) == {}
        assert reasons(blamed(later), commit="f" * 40) == {"theirs": "meant"}
        assert reasons(blamed(guilty), code="first = buffer[1];") == {}
        assert reasons(finding) == {}
        # Its id is no cover for a later bug on another line.
        assert reasons(blamed(later), id="theirs") == {"theirs": "meant"}
        assert reasons(blamed(later), id="theirs", code="first = buffer[1];") == {}
        remembered = Dismissals(challenge, [ours], {"carried": ours})
        assert remembered.covering([], ["carried", "another"]) == {"carried": ours}


def test_new_commits_come_first_and_get_most_of_the_effort(kit):
    old = kit.plant()
    since = {"lib": kit.repo.git("rev-parse", "HEAD")}
    new = kit.repo.commit({"lib.c": ("return first;", "return first + 0;")})
    challenge = kit.open()

    def effort(ranking):
        _, targets = find_target_lines(challenge, ranking)
        weights = [target.weight for target in weighted(ranking, targets, (), "id_1")]
        return ranking.commits[0].sha, weights[0] / sum(weights)

    assert effort(rank_commits(challenge))[0] == old
    assert effort(rank_commits(challenge, since)) == (new, pytest.approx(0.75, abs=0.01))


def test_a_carried_finding_cannot_lead_out_of_the_folder(tmp_path):
    folder = OutputFolder(tmp_path / "out")
    pov, crash = Pov(harness="id_1", blob="b"), Crash(tool="t", kind="k")
    finding = Finding(id="../../x", pov=pov, crash=crash, sanitizer=None, found_at=0)
    carried = CarriedFinding(finding=finding, inputs=(), seen_at={}, fingerprint="", oldest="")
    with closing(RunStore.in_folder(folder.state)) as store, store.write() as records:
        records.carried.put(CarriedFindings(by_id={"x": carried}))
    with pytest.raises(BadInput, match="no name for a file"), claim(folder.root, None):
        pass
