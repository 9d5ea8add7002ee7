"""A stored run over a real repository, made without building anything."""

from contextlib import closing, contextmanager

from crs.code.diff import write_diff
from crs.code.text import split_lines
from crs.domain import (
    Blame,
    CarriedFinding,
    CarriedFindings,
    CheckOutcome,
    CheckResult,
    Commit,
    CommitRanking,
    Crash,
    Dismissal,
    DismissedFindings,
    Finding,
    FindingState,
    Frame,
    FuzzStats,
    Patch,
    Pov,
    Repair,
    Risk,
    Run,
    Submission,
    SubmissionState,
)
from crs.platforms.factory import open_challenge
from crs.report.run_reader import open_run
from crs.report.server import serve
from crs.report.writer import ReportWriter
from crs.store.records import Store
from tests.kit import SAFE, UNSAFE

MARKUP = "</pre></script><img src=x onerror=alert(1)>\"'&amp;{{7*7}}"
PATH = "a <b> é.h"
LINE = UNSAFE.split("\n").index("    memcpy(buffer, data, size);") + 1
POV = b"C\0\xff\n" + MARKUP.encode()


class StoredRun:
    """Every text that a challenge or a model can choose has markup in it."""

    def __init__(self, kit, code=UNSAFE):
        kit.describe(cp_name=f"CP {MARKUP}")
        kit.repo.commit({PATH: SAFE, "lib.c": f'#include "{PATH}"\n'})
        self.guilty = kit.repo.commit({PATH: code}, f"Drop {MARKUP}\n\nIt is \u202eslow \x1b[31m.")
        self.kit, self.out = kit, kit.folder / "out"
        self.challenge = open_challenge(kit.root, self.out / "scratch")
        self.store = Store.in_folder(self.out / "state")
        self.writer = ReportWriter(self.store, self.out, self.challenge)
        self.run = Run(
            cp_name=f"CP {MARKUP}", heads=self.challenge.heads, embedded_judge=True, sandbox="local"
        )
        (self.out / "run.log").write_text(f"12:00:00 {MARKUP}\n")
        risks = (Risk(reason="removes a check", weight=1, path=PATH, line=1),)
        commits = [
            Commit(source="lib", sha=sha, subject=f"Drop {MARKUP}", risks=risks)
            for sha in (self.guilty, "a" * 40, "b" * 40)
        ]
        with self.store.write() as records:
            records.commit_ranking.put(CommitRanking(commits=commits))

    def find(self, key="0000000a", **changes):
        here = Frame(function="handle", file=f"/src/lib/{PATH}", line=LINE)
        entry = Frame(function="LLVMFuzzerTestOneInput", file="/src/harness.c", line=3)
        crash = Crash(
            tool="AddressSanitizer",
            kind="heap-buffer-overflow",
            stack=(here, entry),
            allocated=(here.replace(line=LINE - 1), entry),
            access="write",
            size=12,
            region=8,
            offset=8,
            text=f"ERROR: {MARKUP}",
        )
        diff = write_diff(PATH, split_lines(UNSAFE), split_lines(SAFE))
        finding = Finding(
            id=key,
            pov=Pov(harness="id_1", blob=self.store.blobs.put(POV)),
            crash=crash,
            sanitizer="id_1",
            found_at=12,
            blame=Blame(source="lib", commit=self.guilty, reason=None),
            proof=CheckResult.PASSED,
            repair=Repair(
                patch=Patch(source="lib", diff=diff, why=f"[Why](x) {MARKUP}"),
                generator="reversal",
                checks=(CheckOutcome(name="build", statement="applies and builds"),),
            ),
            state=FindingState.PATCH_SEARCHED,
            notes=(MARKUP,),
        ).replace(**changes)
        with self.store.write() as records:
            records.findings.put(finding)
        return finding

    def dismiss(self, finding, reason):
        with self.store.write() as records:
            records.dismissed.put(
                DismissedFindings(by_id={finding.id: Dismissal(id=finding.id, reason=reason)})
            )

    def fix(self, finding):
        """It is seen at this head first, so that its source lines are stored."""
        self.publish()
        finding = finding.replace(repair=None, state=FindingState.PATCH_DUE)
        carried = CarriedFinding(
            finding=finding,
            inputs=(),
            seen_at={},
            fingerprint="",
            oldest=self.guilty,
            fixed_in="f" * 40,
        )
        with self.store.write() as records:
            records.findings.delete(finding.id)
            records.carried.put(CarriedFindings(by_id={finding.id: carried}))

    def submit(self, finding):
        line = Submission(
            kind="vd",
            subject=self.guilty,
            finding=finding.id,
            pov=finding.pov,
            state=SubmissionState.ACCEPTED,
        )
        with self.store.write() as records:
            records.submissions.put(line)

    def publish(self, status="running", seconds=30, coverage=40):
        with self.store.write() as records:
            records.fuzz_stats.put(FuzzStats(harness="id_1", coverage=coverage))
        self.run = self.run.replace(status=status, seconds=seconds)
        self.writer.write(self.run)
        with self.store.write() as records:
            records.run.put(self.run)


@contextmanager
def stored_run(kit, code=UNSAFE):
    run = StoredRun(kit, code)
    with closing(run.store):
        yield run


@contextmanager
def served(out, host="127.0.0.1", allowed=(), database=None):
    with open_run(out, database) as reader, serve(reader, host, 0, allowed) as url:
        yield url


def view_of(out):
    with open_run(out) as reader:
        return reader.view()


def write_run(out, name):
    with closing(Store.in_folder(out / "state")) as store, store.write() as records:
        run = Run(cp_name=name, heads={}, embedded_judge=True, sandbox="local")
        records.run.put(run)
    return out
