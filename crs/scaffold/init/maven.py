"""A Java project that Maven builds, with Jazzer harnesses."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from pathlib import PurePosixPath

from crs import process
from crs.build.diagnosis.failed_build import explain
from crs.code.file_roles import suggests_scaffolding
from crs.code.text import decode, without_comments
from crs.errors import BadInput
from crs.platforms.jvm.language import JAVA
from crs.sandbox.bubblewrap import isolation
from crs.scaffold.init.build_systems import BuildCommands
from crs.scaffold.init.choose_commands import choose_build, choose_tests
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.harness_files import holds_library
from crs.scaffold.init.harnesses import HarnessSource, definition
from crs.scaffold.init.native import copy_options
from crs.scaffold.init.ossfuzz_folder import OssFuzzFolder
from crs.scaffold.java import FAULTS, SANITIZERS, harness_entry, write_java_template
from crs.vcs.base_branch import BRANCH

_NETWORK_FILES = ("hosts", "resolv.conf", "nsswitch.conf", "ssl/certs")
_OLDER_POMS = 5
# `offline_mvn` is redefined, so that the very commands of the build do the fetching.
_FETCH = """
offline_mvn() {{ mvn --batch-mode --quiet -Dmaven.repo.local=/maven_repo {settings} "$@"; }}
at() {{ cd "$(mktemp -d)" && git -C /source archive "$1" | tar x; }}
cp -r /source /tmp/head && cd /tmp/head || exit
{builds} || exit
({check} -Dmaven.test.failure.ignore=true)
for commit in $(git log -n {older} --first-parent --format=%H {commits} -- '*pom.xml'); do
    (at "$commit^" && {builds}) >/dev/null 2>&1
done
exit 0
"""


def make_maven(
    context: InitContext, harnesses: Sequence[HarnessSource], project: OssFuzzFolder | None
) -> None:
    options, writer = context.options, context.writer
    if not harnesses:
        raise BadInput(f"no committed file defines {JAVA.entry}; commit a harness")
    candidates = context.candidates("maven")
    offered = (writer.root / "src" / "maven_repo").exists()
    if not (options.fetch or offered):
        raise BadInput(
            "Maven must download its plugins and the project's dependencies once. For that, the "
            "project's build and tests run with the network, though with no access to your "
            "files. Every later build is offline. To allow it: --fetch"
        )
    files = _java_files(context, harnesses, project)
    lines = [
        replace(harness, shared=True)
        if "src/main/" in harness.path and holds_library(context.repository, harness.path)
        else _with_helpers(harness, files)
        for harness in harnesses
    ]
    write_java_template(writer.root, context.settings.maven_url)
    writer.add_scripts(java=True)
    kept = (path for line in lines if not line.shared for path in (line.path, *line.args))
    writer.write_harness_files({path: files[path] for path in kept})
    beside = {str(PurePosixPath(h.path).with_suffix(".options")): h.name for h in harnesses}
    given = context.repository.read(beside) | (project.files if project else {})
    copy_options(context, {name: given[path] for path, name in beside.items() if path in given})
    _describe(context, lines)
    if options.fetch:
        _fetch(context, candidates.builds, candidates.tests[0])
    with context.trial_workspace() as trial:
        steps, linked = choose_build(context, trial, candidates.builds), []
        for line in lines:
            writer.write_build(BuildCommands(steps.system), [line])
            if not (done := trial.build()).ok:
                context.warn(
                    f"harness {line.name}", f"{line.path} is left out: {explain(done, 'javac')}"
                )
            elif context.runs(trial, line.name, line.path):
                linked.append(line)
        if not linked:
            raise BadInput("no harness builds and runs; name one that does: --harness FILE")
        choose_tests(context, trial, candidates, steps)
    _describe(context, linked)
    writer.write_build(steps, linked)


def folder_harnesses(project: OssFuzzFolder) -> list[HarnessSource]:
    return [
        HarnessSource(PurePosixPath(path).stem, path)
        for path, data in project.files.items()
        if JAVA.claims(path) and definition(without_comments(decode(data)), JAVA.entry)
    ]


def _describe(context: InitContext, harnesses: Sequence[HarnessSource]) -> None:
    entries = [harness_entry(h.name, h.source(context.writer.name)) for h in harnesses]
    context.writer.write_project("java", [*SANITIZERS.values(), *FAULTS], entries)


def _java_files(
    context: InitContext, harnesses: Sequence[HarnessSource], project: OssFuzzFolder | None
) -> dict[str, bytes]:
    """Those that may be a harness or its helper."""
    repository = context.repository
    paths = {p for p in repository.sizes if suggests_scaffolding(p) and "src/main/" not in p}
    paths |= {harness.path for harness in harnesses}
    files = repository.read(sorted(path for path in paths if JAVA.claims(path)))
    return files | {p: d for p, d in (project.files if project else {}).items() if JAVA.claims(p)}


def _with_helpers(harness: HarnessSource, files: Mapping[str, bytes]) -> HarnessSource:
    """A helper is a class that the harness names, in its own package or by an import."""
    reached = [harness.path]
    for path in reached:
        code = without_comments(decode(files[path]))
        words = set(re.findall(r"\w+", code))
        imports = [
            name.replace(".", "/") for name in re.findall(r"import (?:static )?([\w.]+)", code)
        ]
        for other in map(PurePosixPath, files):
            endings = (str(other.with_suffix("")), f"{other.parent}/")
            imported = any(
                place.endswith((name, name.rpartition("/")[0]))
                for name in imports
                for place in endings
            )
            near = imported or other.parent == PurePosixPath(path).parent
            if near and other.stem in words and str(other) not in reached:
                reached.append(str(other))
    return HarnessSource(harness.name, harness.path, tuple(reached[1:]))


def _fetch(context: InitContext, builds: Sequence[BuildCommands], tests: BuildCommands) -> None:
    """The local sandbox with its network left on. It sees the source, and writes only jars."""
    context.say("fetch", "running Maven with the network, this once")
    folder = context.writer.root / "src" / "maven_repo"
    folder.mkdir(exist_ok=True)
    args = [*isolation(), "--share-net", "--bind", str(folder), "/maven_repo"]
    args += ["--ro-bind", str(context.writer.source), "/source", "--chdir", "/tmp"]
    for name in _NETWORK_FILES:
        args += ["--ro-bind-try", f"/etc/{name}", f"/etc/{name}"]
    mirror = context.settings.maven_url
    script = _FETCH.format(
        settings="-s /tmp/settings.xml" if mirror else "",
        builds=f"{{ {' || '.join(f'({steps.compile})' for steps in builds)}; }}",
        check=tests.check,
        older=_OLDER_POMS,
        commits=f"{BRANCH}..main" if context.options.base else "main",
    )
    # Under another id, offline Maven would not trust what it has downloaded.
    settings = (
        "<settings><mirrors><mirror><id>central</id><mirrorOf>central</mirrorOf>"
        f"<url>{escape(mirror)}</url></mirror></mirrors></settings>"
    )
    env = {"HOME": "/tmp", "LC_ALL": "C.UTF-8", "PATH": "/usr/local/bin:/usr/bin:/bin"}
    argv = [*args, "env", *(f"{k}={v}" for k, v in env.items()), "bash", "-c"]
    done = process.run(
        [*argv, f"cat >/tmp/settings.xml{script}"],
        process.Limits(context.settings.build_timeout + context.settings.tests_timeout),
        stdin=settings.encode(),
    )
    if not done.ok:
        raise BadInput(
            f"{explain(done, 'Maven')}\nIf it needs a profile or a property: "
            "--configure=ARGS. If it needs a mirror, set CRS_MAVEN_URL"
        )
