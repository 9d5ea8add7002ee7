import pytest
from pydantic import ValidationError

from crs.domain import Blame, Crash, Finding, Frame, Patch, Pov, Replay, Submission

POV, CRASH = Pov(harness="id_1", blob=""), Crash(tool="AddressSanitizer", kind="SEGV")
BLAME = Blame(source="lib", commit="a" * 40, reason=None)
FINDING = Finding(id="f", pov=POV, crash=CRASH, sanitizer="id_1", found_at=0, blame=BLAME)
DISCOVERY = Submission(kind="vd", subject="a" * 40, finding="f", pov=POV)
PATCH = Submission(kind="gp", subject="u", finding="f", patch=Patch(source="lib", diff=""))
FIRED = Replay(outcome="fired", crash=CRASH)


def test_a_copy_keeps_the_other_fields_and_shares_nested_records():
    copy = FINDING.replace(found_at=5)
    assert copy.model_dump() == FINDING.model_dump() | {"found_at": 5}
    assert copy.crash is CRASH
    assert copy.model_fields_set == FINDING.model_fields_set


def test_a_copy_keeps_bytes_that_were_not_utf8():
    assert Frame(file="\udcff").replace(function="\udcfe").file == "\udcff"


@pytest.mark.parametrize(
    ("record", "changes", "problem"),
    [
        (FINDING, {"fuond_at": 1}, "Extra inputs are not permitted"),
        (FINDING, {"found_at": "soon"}, "valid number"),
        (FINDING, {"crash": POV}, "instance of Crash"),
        (FINDING, {"state": "unsteady"}, "needs a reproduction"),
        (FINDING, {"proof": "passed", "blame": Blame()}, "needs a commit"),
        (BLAME, {"reason": "unknown"}, "either a commit or a reason"),
        (BLAME, {"commit": None}, "either a commit or a reason"),
        (DISCOVERY, {"pov": None}, "needs a PoV"),
        (PATCH, {"patch": None}, "needs the patch"),
        (FIRED, {"crash": None}, "needs a sanitizer or a crash"),
        (FIRED, {"outcome": "clean"}, "no sanitizer and no crash"),
    ],
)
def test_an_illegal_record_cannot_be_made(record, changes, problem):
    with pytest.raises(ValidationError, match=problem):
        record.replace(**changes)
