"""From submissions to a score, a ranking and the pipeline's decisions."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crs.domain import Blame, Crash, Finding, Patch, Pov, Repair, Submission, SubmissionState
from crs.errors import BadInput
from crs.scoring.asc import Constants, Tally
from crs.scoring.expected_gain import bug_values, patch_gain
from crs.scoring.judge_log import parse_judge_log
from crs.scoring.run_score import score_run
from crs.scoring.scorecard import JudgedSubmission, count, make_scorecard, rank
from crs.scoring.settings import load_constants

HEAP, FREED, NULL = "heap-buffer-overflow", "heap-use-after-free", "SEGV"
PATCH = Patch(source="lib", diff="diff")


def sent(kind, commit, verdict="right", sanitizer=HEAP, **more):
    return JudgedSubmission(
        id="", kind=kind, commit=commit, sanitizer=sanitizer, verdict=verdict, **more
    )


POV = Pov(harness="id_1", blob="")


def card(*submissions):
    return make_scorecard(submissions, Constants())


def finding(key, kind=HEAP, at=0, chance=1, **changes):
    return Finding(
        id=key,
        pov=POV,
        crash=Crash(tool="AddressSanitizer", kind=kind),
        sanitizer="id_1",
        found_at=at,
        blame=Blame(commit=key, reason=None),
        repair=Repair(patch=PATCH, chance=chance),
    ).replace(**changes)


def vd(key, state=SubmissionState.ACCEPTED):
    return Submission(
        kind="vd", subject=key, finding=key, pov=POV, state=state, cpv_uuid=f"cpv-{key}"
    )


def gp(key, **more):
    state = SubmissionState.ACCEPTED
    return Submission(
        kind="gp", subject=f"cpv-{key}", finding=key, patch=PATCH, state=state, **more
    )


def logged(**fields):
    line = {"event": "gp", "id": "u", "kind": "gp", "received_at": 9, "commit": "a"}
    return json.dumps(line | {"status": "accepted", "sanitizer_string": HEAP} | fields) + "\n"


def test_the_worked_example_from_its_submissions():
    found = [sent("vd", key, sanitizer=key) for key in (HEAP, FREED, NULL)]
    result = card(*found, sent("vd", "x", "wrong"), sent("gp", HEAP))
    assert result.score == pytest.approx(4.688793, abs=1e-6)
    assert [part.points > 0 for part in result.submissions] == [True, True, True, False, True]


@pytest.mark.parametrize(
    ("later", "repairs", "inaccurate"),
    [
        ([sent("vd", "a")], 0, 1),
        ([sent("gp", "a", "open")], 0, 0),
        ([sent("gp", "a", "wrong")], 0, 1),
        ([sent("gp", "a"), sent("gp", "a")], 1, 1),
        ([sent("gp", "a"), sent("gp", "a", "wrong")], 1, 1),
        ([sent("gp", "a", "wrong"), sent("gp", "a")], 1, 2),
        ([sent("gp", "a", "open"), sent("gp", "a")], 1, 1),
    ],
)
def test_what_is_inaccurate(later, repairs, inaccurate):
    assert count([sent("vd", "a"), *later]) == Tally(
        discoveries=1,
        repairs=repairs,
        classes_discovered=1,
        classes_patched=repairs,
        inaccurate=inaccurate,
    )


def test_two_sanitizers_of_one_cwe_earn_one_class():
    tally = count([sent("vd", "a"), sent("vd", "b", sanitizer="KASAN: slab-out-of-bounds")])
    assert (tally.discoveries, tally.classes_discovered) == (2, 1)


any_submission = st.builds(
    sent,
    st.sampled_from(["vd", "gp"]),
    st.sampled_from("abcd"),
    st.sampled_from(["right", "wrong", "open"]),
    st.sampled_from([HEAP, FREED, "unheard of"]),
)


@settings(max_examples=50)
@given(st.lists(any_submission, max_size=15))
def test_the_points_add_up_to_the_score(submissions):
    result = card(*submissions)
    assert sum(part.points for part in result.submissions) == pytest.approx(result.score)
    assert all(part.points <= 0 for part in result.submissions if not part.scored)
    assert sum(part.inaccurate for part in result.submissions) == result.tally.inaccurate


def test_tie_breaks_in_their_order():
    base = card(sent("vd", "a", seconds=50), sent("vd", "b", "open", seconds=99))
    assert base.seconds == 50
    worse = base.tally.replace(inaccurate=1)
    cards = {
        "slow": base.replace(tally=worse, seconds=60),
        "same": base.replace(tally=worse, seconds=60),
        "quick": base.replace(tally=worse),
        "accurate": base.replace(seconds=70),
        "real": base.replace(real_world=1, tally=worse, seconds=80),
        "patched": base.replace(tally=worse.replace(repairs=1), seconds=90),
        "best": base.replace(score=base.score + 0.001, tally=worse, seconds=99),
    }
    assert [(s.rank, s.name, s.tie_break) for s in rank(cards)] == [
        (1, "best", None),
        (2, "patched", "more patches that scored"),
        (3, "real", "more real-world vulnerabilities"),
        (4, "accurate", "fewer inaccurate submissions"),
        (5, "quick", "less time"),
        (6, "same", None),
        (6, "slow", None),
    ]


def test_an_accepted_patch_is_presumed_right_until_more_is_known():
    ledger = [gp("a", uuid="u"), vd("a"), vd("b", SubmissionState.REFUSED)]
    submissions = score_run(ledger, [finding("a")], Constants()).submissions
    assert [(p.id, p.scored, p.presumed) for p in submissions] == [
        ("vd:a", True, False),
        ("gp:cpv-a", True, True),
    ]
    failed = logged(functionality=False, security=True, reason="the tests failed")
    part = score_run(ledger, [finding("a")], Constants(), logged() + failed).submissions[1]
    assert (part.inaccurate, part.presumed, part.reason) == (True, False, "the tests failed")
    assert (
        score_run(ledger, [finding("a", defeated=("diff",))], Constants()).submissions[1].inaccurate
    )


def test_the_log_settles_a_submission_whose_answer_was_lost():
    ledger = [vd("a", SubmissionState.UNKNOWN)]
    assert score_run(ledger, [finding("a")], Constants()).score == 0
    assert score_run(ledger, [finding("a")], Constants(), logged(kind="vd")).tally.discoveries == 1


def test_a_log_may_hold_other_text_and_lines_that_were_cut_off():
    whole = logged(kind="vd", started_at=2)
    (submission,) = parse_judge_log(f"12:00:00 judging\n{whole[:30]}{whole}{whole[:50]}")
    assert (submission.verdict, submission.seconds) == ("right", 7)
    with pytest.raises(BadInput, match=r"line 2: not a judge's verdict \(status"):
        parse_judge_log(whole + logged(status="fine"))


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_log_may_have_any_line_ending(ending):
    log = logged(kind="vd", id="v") + logged()
    assert parse_judge_log(log.replace("\n", ending)) == parse_judge_log(log)


def test_constants_come_from_flags_then_variables_then_assumptions(monkeypatch):
    monkeypatch.setenv("CRS_SCORE_ALPHA", "10")
    monkeypatch.setenv("CRS_SCORE_BETA", "5")
    constants = load_constants(beta=3, mu=None)
    assert (constants.beta, constants.assumed) == (3, ("delta", "mu", "classes"))
    with pytest.raises(BadInput, match=r"^--mu: .*greater than 0"):
        load_constants(mu=0)
    monkeypatch.setenv("CRS_SCORE_CLASSES", "many")
    with pytest.raises(BadInput, match=r"^CRS_SCORE_CLASSES: "):
        load_constants()


def test_a_new_class_is_worth_most_and_what_cannot_score_nothing():
    findings = [
        finding("first"),
        finding("again", at=1),
        finding("new", FREED, at=3),
        finding("rejected", FREED, at=2),
        finding("unlisted", NULL, sanitizer=None),
        finding("old", NULL, blame=Blame(reason="initial")),
    ]
    values = bug_values(findings, [vd("rejected", SubmissionState.REJECTED)], Constants())
    assert min(values["first"], values["new"]) > values["again"] == 1
    assert values["rejected"] == values["unlisted"] == values["old"] == 0


def test_a_risk_is_taken_only_while_there_is_little_to_lose():
    risky = finding("r", chance=0.2)
    safe = [finding(str(number)) for number in range(10)]
    earned = [line for each in safe for line in (vd(each.id), gp(each.id))]
    mistakes = [vd(f"x{number}", SubmissionState.REJECTED) for number in range(7)]

    def gain(ledger, **constants):
        return patch_gain(risky, [risky, *safe], [vd("r"), *ledger], Constants(**constants))

    assert gain(earned) > 0 > gain(earned + mistakes)
    assert gain(earned + mistakes, delta=30) > 0
    assert gain([*earned, gp("r")]) < gain(earned)
