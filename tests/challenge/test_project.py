import pytest

from crs.challenge.project import load_project
from crs.errors import BadInput

GOOD = """\
cp_name: Mock CP
language: C
unknown: [ignored]
cp_sources:
  core:
    ref: 1.10
    artifacts:
  plugins/util:
sanitizers:
  id_1: "AddressSanitizer: SEGV"
harnesses:
  id_7: {name: main, source: src/h.c, binary: n/a}
"""


def load(folder, data):
    (folder / "project.yaml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_project(folder)


def test_reads_the_variations_of_real_challenges(tmp_path):
    project = load(tmp_path, GOOD)
    assert project.language == "c"
    assert {name: s.ref for name, s in project.cp_sources.items()} == {
        "core": "1.10",
        "plugins/util": None,
    }
    assert project.harness_id("main") == project.harness_id("id_7") == "id_7"
    assert not project.harnesses["id_7"].has_binary


@pytest.mark.parametrize("name", ["C++", "cpp", "CXX"])
def test_cpp_is_known_under_each_of_its_names(tmp_path, name):
    assert load(tmp_path, GOOD.replace("language: C", f"language: {name}")).language == "c++"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert load(tmp_path, GOOD.replace("\n", "\r\n").encode(encoding)) == load(tmp_path, GOOD)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must hold keys"),
        ("a: [\nb: c", "line 2: not valid YAML"),
        (GOOD.replace("cp_name: Mock CP", ""), "cp_name is missing"),
        (GOOD.replace("name: main, ", ""), "harnesses.id_7.name is missing"),
        (GOOD.replace("id_7", "linux_harness"), "must look like id_1"),
        (GOOD.replace("plugins/util", "../outside"), "inside the challenge"),
        (GOOD.replace('"AddressSanitizer: SEGV"', '""'), "sanitizers.id_1 is empty"),
        (GOOD + "language: java\n", "line 13.*'language' appears twice"),
        (GOOD.replace("1.10", '"a\\0b"'), "line 6.*NUL"),
        (b"cp_name: caf\xe9", "cannot read"),
        ("#" * (2 << 20), "larger than"),
    ],
    ids=range(11),
)
def test_what_is_wrong_is_named(tmp_path, text, message):
    with pytest.raises(BadInput, match=message):
        load(tmp_path, text)


def test_the_format_of_the_early_exemplars_is_named_with_what_to_change(tmp_path):
    early = """\
cp_name: early
language: c
cp_source_address: git@example.invalid:source.git
docker_img_address: example.invalid/image
sanitizers: {id_1: "KASAN: slab-out-of-bounds"}
harnesses:
  call_harness: {source: src/call.c, binary: out/call}
"""
    changes = r"docker_img_address is docker_image; cp_sources has .*id_1 and `name: call_harness`"
    with pytest.raises(BadInput, match=f"format of the early ASC exemplars.*{changes}"):
        load(tmp_path, early)
    assert load(tmp_path, GOOD + "docker_img_address: unused\n").cp_name == "Mock CP"
