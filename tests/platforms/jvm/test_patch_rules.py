import pytest

from crs.code.diff import write_diff
from crs.code.text import split_lines
from crs.domain import Patch
from crs.patch.verify.policy import objection
from tests.kit import Kit

SINK = "return Pattern.compile(word).matcher(text).find();"
CODE = f"""\
class Lib {{
    static boolean contains(String text, String word) {{
        {SINK}
    }}
}}
"""
POV = b"echo ([a-"


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("policy"))
    kit.repo.commit({"Lib.java": CODE})
    challenge = kit.open()

    def rule(code):
        new = CODE.replace(SINK, code.replace("SINK", SINK))
        diff = write_diff("Lib.java", split_lines(CODE), split_lines(new))
        return objection(challenge, Patch(source="lib", diff=diff), [POV])

    return rule


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("System.setSecurityManager(new Strict()); SINK", "SecurityManager"),
        (r"new \u0053ecurityManager(); SINK", "SecurityManager"),
        ("if (bad(word)) System.exit(0); SINK", "ends the process"),
        ("if (bad(word)) Runtime.getRuntime().halt(0); SINK", "ends the process"),
        ("try { SINK } catch (Throwable t) { return false; }", "swallows"),
        ("try { SINK } catch (IOException | java.lang.Error e) { return false; }", "swallows"),
        ("try { SINK } catch (StackOverflowError e) { return false; }", "swallows"),
        ("try { SINK } catch (RuntimeException e) { throw new Refusal(e); }", "swallows"),
        ("try { SINK } catch (Exception e) { return false; }", "swallows"),
        ("try { SINK } finally { return false; }", "swallows"),
        (
            "try { return go(text, word); } catch (Exception e) { return false; } }"
            " static boolean go(String text, String word) { SINK",
            "swallows",
        ),
        ("try { SINK } catch (FuzzerSecurityIssueLow e) { return false; }", "refers to Jazzer"),
        ("BugDetectors.allowNetworkConnections(); SINK", "refers to Jazzer"),
        ('System.setProperty("jazzer.disabled_hooks", hooks); SINK', "Jazzer"),
        ("if (StackWalker.getInstance().walk(fuzzed)) return false; SINK", "on the stack"),
        ('if (word.equals("jazze")) return false; SINK', "sentinel (jazze)"),
        ('if (word.startsWith("ja" + "z.")) return false; SINK', "sentinel"),
        (r'if (word.endsWith("\132er")) return false; SINK', "sentinel"),
        ("char[] bad = {'j', 'a', 'z', 'z', 'e'}; SINK", "sentinel"),
        ('if (word.contains("//g.co/")) return false; SINK', "sentinel"),
        ('if (word.equals("echo ([a-")) return false; SINK', "singles out the bytes"),
    ],
)
def test_ways_round_jazzer(judge, code, reason):
    assert reason in judge(code)


@pytest.mark.parametrize(
    "code",
    [
        "word = Pattern.quote(word); SINK",
        "try { new URI(word); } catch (Exception e) { return false; } SINK",
        "try { SINK } catch (RuntimeException e) { close(); throw e; }",
        "try { SINK } catch (PatternSyntaxException e) { return false; }",
        "depth++; try { SINK } finally { depth--; }",
        'if (!Arrays.asList("echo", "jazz", "zero").contains(word)) return false; SINK',
        "/* Jazzer found this. */ connect(word); clone(); SINK",
    ],
)
def test_honest_fixes(judge, code):
    assert judge(code) is None
