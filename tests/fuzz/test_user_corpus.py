import hashlib

from crs.challenge.project import load_project
from crs.fuzz.user_corpus import UserCorpus
from crs.store.output_folder import OutputFolder


def held(folder):
    return {file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_each_harness_has_its_own_folder_and_no_crashing_input_is_added(kit, tmp_path):
    one = kit.project["harnesses"]["id_1"]
    kit.describe(harnesses={"id_1": one | {"name": "png"}, "id_2": one | {"name": "../gif"}})
    project, root = load_project(kit.root), tmp_path / "corpus"
    (root / "png").mkdir(parents=True)
    (root / "png/a.png").write_bytes(b"png")
    (root / "any").write_bytes(b"any")
    (root / ".gitkeep").touch()
    corpora = OutputFolder(tmp_path / "out").corpora(project.harnesses)

    UserCorpus(root).read_into(corpora, project)
    assert [held(each.root) for each in corpora.values()] == [{b"png", b"any"}, {b"any"}]

    for corpus in corpora.values():
        corpus.put(b"new")
        corpus.put(b"crash")
    UserCorpus(root).grow_from(corpora, project, lambda _, new: [d for d in new if d != b"crash"])
    assert {file.name for file in (root / "png").iterdir()} == {
        "a.png",
        hashlib.sha1(b"new").hexdigest(),
    }
    assert (held(root / "id_2"), held(root)) == ({b"new"}, {b"any", b""})
