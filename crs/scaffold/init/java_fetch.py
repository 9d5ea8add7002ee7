"""`--fetch`: the only time that a project's build runs with the network."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from crs import process
from crs.sandbox.bubblewrap import isolation
from crs.scaffold.init.build_systems import Candidates
from crs.scaffold.init.context import InitContext
from crs.vcs.base_branch import BRANCH

_NETWORK_FILES = ("hosts", "resolv.conf", "nsswitch.conf", "ssl/certs")
_BUILT = "crs-built-the-head"
_COMMANDS = """
at() {{ cd "$(mktemp -d)" && git -C /source archive "$1" | tar x; }}
cp -r /source /tmp/head && cd /tmp/head || exit
{builds} || exit
echo {built}
({check}
)
for commit in $(git log -n {older} --first-parent --format=%H {commits} -- {files}); do
    (at "$commit^" && {builds}) >/dev/null 2>&1
done
exit 0
"""


def fetch_script(
    context: InitContext, candidates: Candidates, build_files: Sequence[str], older: int
) -> str:
    """Builds and tests the head, and builds the commits before `older` changes to some files."""
    checks = [context.options.test, *(steps.check for steps in candidates.tests), ":"]
    return _COMMANDS.format(
        builds=f"{{ {' || '.join(f'({steps.compile})' for steps in candidates.builds)}; }}",
        check=next(filter(None, checks)),
        built=_BUILT,
        older=older,
        commits=f"{BRANCH}..main" if context.options.base else "main",
        files=shlex.join(build_files),
    )


def has_built(done: process.Completed) -> bool:
    """Whether that script got past the head's build. What follows may run out of time."""
    return done.ok or _BUILT in done.text


def run_online(
    context: InitContext, script: str, writable: Mapping[Path, str], stdin: bytes = b""
) -> process.Completed:
    """The local sandbox with its network left on. It sees /source, /scripts and `writable`."""
    args = [*isolation(), "--share-net", "--chdir", "/tmp"]
    args += ["--ro-bind", str(context.writer.source), "/source"]
    args += ["--ro-bind", str(context.writer.root / "container_scripts"), "/scripts"]
    for folder, inside in writable.items():
        folder.mkdir(exist_ok=True)
        args += ["--bind", str(folder), inside]
    for name in _NETWORK_FILES:
        args += ["--ro-bind-try", f"/etc/{name}", f"/etc/{name}"]
    env = ["HOME=/tmp", "LC_ALL=C.UTF-8", "PATH=/usr/local/bin:/usr/bin:/bin"]
    seconds = context.settings.build_timeout + context.settings.tests_timeout
    argv = [*args, "env", *env, f"NPROC_VAL={context.options.jobs}", "bash", "-c", script]
    return process.run(argv, process.Limits(seconds), stdin=stdin)
