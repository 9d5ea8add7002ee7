"""Fuzzes a call briefly, to see what it covers, whether it ever succeeds, and what it throws."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from crs.scaffold.init.generate_java.source import with_imports
from crs.scaffold.init.generate_java.survey import FOLDER, Call, Lineage, put
from crs.scaffold.init.trial_workspace import TrialWorkspace
from crs.store import safe_fs

_SECONDS = 300
_SOURCE = """\
public final class CrsTrial {
    private static final java.util.Set<Class<?>> seen = new java.util.HashSet<>();
    private static final java.io.PrintStream log = System.err;

    public static void fuzzerTestOneInput(byte[] data) {
        try {
%s
            if (seen.add(void.class)) log.println("\\ncrs: accepted");
        } catch (Throwable thrown) {
            if (!seen.add(thrown.getClass())) return;
            StringBuilder line = new StringBuilder("\\ncrs: threw");
            for (Class<?> c = thrown.getClass(); c != Object.class; c = c.getSuperclass()) {
                boolean open = java.lang.reflect.Modifier.isPublic(c.getModifiers());
                if (open) line.append(' ').append(c.getName());
            }
            log.println(line);
        }
    }
}
"""
# Without counters and comparisons as features, each input that is kept has run a new edge.
_RUN = f"""
cd /{FOLDER}/trial && mkdir -p corpus || exit
javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -nowarn -proc:none -encoding UTF-8 \\
    -cp "$(<path)" -d classes CrsTrial.java || exit
echo "crs: compiled"
exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx1g \\
    -Djdk.attach.allowAttachSelf=true -XX:+StartAttachListener \\
    -cp "/src/jazzer/jazzer.jar:/src/jazzer/jazzer-api.jar:classes:$(<path)" \\
    com.code_intelligence.jazzer.Jazzer --target_class="$1" --keep_going=1000 \\
    --instrumentation_includes="$2" --instrumentation_excludes="$1" \\
    --disabled_hooks=com.code_intelligence.jazzer.sanitizers.RegexRoadblocks \\
    -seed=1 -runs=20000 -max_len=1024 -len_control=20 -use_counters=0 \\
    -timeout=20 -max_total_time=30 corpus 2>&1
"""


@dataclass(frozen=True)
class Trial:
    """`inputs` is how many each added an edge. It `accepted` if some call threw nothing."""

    compiled: bool
    edges: int
    inputs: int
    accepted: bool
    thrown: frozenset[Lineage]


def try_call(workspace: TrialWorkspace, call: Call, libraries: Sequence[str]) -> Trial:
    safe_fs.remove(safe_fs.inside(workspace.root, f"{FOLDER}/trial"))
    source = _SOURCE % textwrap.indent(call.statement, " " * 12)
    put(workspace, "trial/CrsTrial.java", with_imports(call.package, source))
    put(workspace, "trial/path", ":".join(libraries))
    for number, seed in enumerate(call.seeds):
        put(workspace, f"trial/corpus/{number}", seed)
    packages = {key.partition(".")[0].rpartition("/")[0].replace("/", ".") for key in call.reach}
    globs = ":".join(sorted(f"{package}.*".lstrip(".") for package in packages))
    target = f"{call.package}.CrsTrial".lstrip(".")
    log = workspace.run(["bash", "-c", _RUN, "trial", target, globs], _SECONDS).text
    edges, inputs = [(0, 0), *re.findall(r"(?m)^#\d+\s.* cov: (\d+) .*corp: (\d+)", log)][-1]
    thrown = frozenset(
        tuple(_as_written(name) for name in line.split())
        for line in re.findall(r"(?m)^crs: threw ([\w.$ ]+)$", log)
    )
    return Trial("crs: compiled" in log, int(edges), int(inputs), "crs: accepted" in log, thrown)


def _as_written(name: str) -> str:
    outer, *inner = name.split("$")
    return ".".join([f"{{{outer}}}", *inner])
