"""Makes a Maven project ready to build offline."""

from html import escape

from crs.build.diagnosis.failed_build import explain
from crs.errors import BadInput
from crs.scaffold.init.build_systems import Candidates
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.java_fetch import fetch_script, has_built, run_online

MAVEN_REPO = "maven_repo"

_OLDER_POMS = 5
# `offline_mvn` is redefined, so that the very commands of the build do the fetching.
_ONLINE = """
cat >/tmp/settings.xml
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 -Dmaven.test.failure.ignore=true"
offline_mvn() {{ mvn --batch-mode --quiet -U -Dmaven.repo.local=/maven_repo {settings} "$@"; }}
"""


def prepare_maven(context: InitContext) -> Candidates:
    """The commands to try. With `--fetch`, what they need has been downloaded."""
    candidates = context.candidates("maven")
    if not context.options.fetch:
        return candidates
    context.say("fetch", "running Maven with the network, this once")
    mirror = context.settings.maven_url
    # Under another id, offline Maven would not trust what it has downloaded.
    settings = (
        "<settings><mirrors><mirror><id>central</id><mirrorOf>central</mirrorOf>"
        f"<url>{escape(mirror)}</url></mirror></mirrors></settings>"
    )
    script = _ONLINE.format(settings="-s /tmp/settings.xml" if mirror else "")
    script += fetch_script(context, candidates, ["*pom.xml"], _OLDER_POMS)
    folder = context.writer.root / "src" / MAVEN_REPO
    if not has_built(
        done := run_online(context, script, {folder: "/maven_repo"}, settings.encode())
    ):
        raise BadInput(
            f"{explain(done, 'Maven')}\nIf it needs a profile or a property: "
            "--configure=ARGS. If it needs a mirror, set CRS_MAVEN_URL"
        )
    return candidates
