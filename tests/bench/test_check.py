import shutil

from bench import check
from bench.rig import Bug


def test_sound_bugs_pass_and_a_feature_is_told_from_a_slip(rig):
    facts = check.check("tiny", rig, [])
    assert facts.problems == ["it has 2 commits, and needs 100"]
    assert [(b.problems, b.kind, b.inside_feature, b.revert) for b in facts.bugs] == [
        ([], "AddressSanitizer: global-buffer-overflow", True, "fails tests"),
        ([], "AddressSanitizer: stack-buffer-overflow", False, "passes"),
    ]


def test_an_input_of_another_bug_is_caught(rig, tmp_path):
    feature, old = rig.bugs
    mixed = Bug("old", old.commit, shutil.copytree(old.folder, tmp_path / "old"))
    shutil.copy(feature.povs[0][1], mixed.folder / "inputs" / "id_1" / "b")
    (mixed.folder / "inputs" / "id_1" / "c").write_text("harmless")
    at_head = rig.builds.replay(check.HEAD, "id_1", [data for _, data in mixed.inputs.values()])
    problems = check.check_bug(rig, mixed, dict(zip(mixed.inputs, at_head, strict=True))).problems
    assert [problem.partition(":")[0] for problem in problems] == [
        "id_1/c fires no listed sanitizer at the head",
        "id_1/b is not clean at the parent",
        "the reference patch fails inputs",
    ]
