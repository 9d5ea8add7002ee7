import pytest

from crs.commit_risk.rank import rank_commits
from crs.platforms.jvm.commit_risks import sink_calls
from tests.java_kit import LIB, SAFE, UNSAFE
from tests.kit import parsed


def kinds(statement):
    code = f"class A {{ void f(String x, Statement db, Map<String, File> map) {{ {statement} }} }}"
    return [call.sink.kind for call in sink_calls(parsed("A.java", code.encode()))]


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("new ProcessBuilder(x).start();", "process"),
        ("Runtime.getRuntime().exec(x);", "process"),
        ('db.executeQuery("select " + x);', "SQL"),
        ("DirContext c = null; c.search(BASE, x, null);", "LDAP"),
        ("new InitialContext().lookup(x);", "JNDI"),
        ("factory.newXPath().evaluate(x, null);", "XPath"),
        ("ScriptEngine engine = null; this.engine.eval(x);", "script"),
        ("ObjectInputStream in = null; in.readObject();", "deserialisation"),
        ("Class.forName(x);", "reflection"),
        ("new java.io.FileInputStream(x);", "file"),
        ("URL url = null; url.openStream();", "URL"),
        ('"abc".replaceAll(x, "");', "regular expression"),
    ],
)
def test_each_kind_of_sink_is_seen(statement, kind):
    assert kinds(statement) == [kind]


@pytest.mark.parametrize(
    "statement",
    [
        'db.execute("select " + TABLE + " x");',
        'x.replaceAll("a+", x);',
        "map.get(x);",
        "pool.execute(x);",
        "/* Class.forName(x); */",
    ],
)
def test_constants_and_namesakes_are_no_sinks(statement):
    assert kinds(statement) == []


def test_commits_are_ranked_by_what_they_do_to_sinks(kit):
    kit.repo.commit({LIB: SAFE})
    harmless = kit.repo.commit({LIB: ('return "unknown"', 'return "unknown word"')})
    unquoted = kit.repo.commit({LIB: UNSAFE.replace('return "unknown"', 'return "unknown word"')})
    near = kit.repo.commit(
        {LIB: ("        return Pat", "        word += text;\n        return Pat")}
    )
    commits = rank_commits(kit.open()).commits
    assert [commit.sha for commit in commits] == [unquoted, near, harmless]
    assert [[risk.reason.partition(":")[0] for risk in c.risks] for c in commits] == [
        ["adds a sink", "removes a defence"],
        ["changes the way to a sink"],
        [],
    ]
