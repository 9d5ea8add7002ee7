"""The packages that a Dockerfile installs and the host lacks."""

import shutil

import pytest
from structlog.testing import capture_logs

from crs.build.diagnosis.dockerfile_packages import packages_of
from crs.build.diagnosis.missing_packages import missing_for_challenge
from crs.domain import HEAD

SETUP = """#!/bin/bash
# apt-get install commented
BASE=(aa  # the first
      "bb")
BASE+=(cc)
get() { sudo -E apt-get -o Acquire::Retries=3 install -y "$@"; }
unused() { apt-get install unused; }
get "${BASE[@]}" $EXTRA
for name in dd ee; do apt install "$name" >/dev/null; done
echo "apt-get install quoted"
. "$(dirname "$0")/more.sh"
"""
FILES = {
    "setup/setup.sh": SETUP,
    "setup/more.sh": "apt-get install ff; ./setup.sh",
    "list.txt": "aa\n# bb\ncc\n",
}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("RUN apt-get update && apt-get install -y \\ \n\n # x\n aa \\\n g++; rm x", "aa g++"),
        ("run A=1 /usr/bin/apt -y install -t sid aa=1.2 bb:i386 ./c.deb d$UNKNOWN", "aa bb"),
        ('RUN ["apt-get", "install", "aa"]\nRUN sh -c "true; apt install bb"', "aa bb"),
        ('ARG V=14\nENV P="aa bb-$V"\nENV Q cc dd\nRUN apt install $P ${Q}', "aa bb-14 cc dd"),
        ("RUN --mount=type=cache,target=/x <<EOF \nfrom x\napt install aa\nEOF ", "aa"),
        ("COPY <<EOF /notes\nRUN apt install aa\nEOF\nRUN apt install bb", "bb"),
        ("RUN apt install aa bb && apt-get purge -y aa", "bb"),
        ("RUN apt install aa\nFROM b AS tools\nRUN apt install bb\nFROM base", "aa"),
        (
            "RUN command -v sh >/dev/null || apt install aa\nRUN which no || apt install bb",
            "bb",
        ),
        ("ENV EXTRA=gg\nCOPY setup /opt/s\nRUN bash -e /opt/s/setup.sh", "aa bb cc gg dd ee ff"),
        ("COPY setup/more.sh /usr/bin/prepare\nRUN prepare", "ff"),
        ("COPY . /x\nRUN chmod +x /x/setup/setup.sh", ""),
        ("COPY *.txt /\nRUN apt-get install $(cat /list.txt)", "aa cc"),
        ("COPY list.txt /\nRUN xargs apt-get install -y < list.txt", "aa cc"),
        ("COPY list.txt /\nRUN xargs -a list.txt apt-get install -y", "aa cc"),
        ("COPY outside.sh ../secret.sh /\nRUN /outside.sh; /secret.sh", ""),
        ("RUN if ( '\nENV --x\nCOPY\nFROM --x\nRUN apt install aa", "aa"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_what_it_installs(tmp_path, steps, expected, newline):
    root = tmp_path / "challenge"
    (root / "setup").mkdir(parents=True)
    (tmp_path / "secret.sh").write_text("apt install secret")
    (root / "outside.sh").symlink_to(tmp_path / "secret.sh")
    for name, text in {**FILES, "Dockerfile": f"FROM debian AS base\n{steps}"}.items():
        (root / name).write_text(text, newline=newline)
    assert packages_of(root) == expected.split()


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="it needs dpkg")
def test_they_are_named_before_the_build_and_do_not_stop_it(kit):
    kit.repo.filler(1)
    kit.write("container_scripts/cp_build", "#!/bin/sh\n")
    kit.write("Dockerfile", "FROM debian\nRUN apt-get install bash awk crs-absent\n")
    with capture_logs() as lines, kit.builds() as builds:
        (warning,) = (line["detail"] for line in lines if line["log_level"] == "warning")
        assert builds.build(HEAD).ok
    assert "the Dockerfile installs: crs-absent." in warning


def test_an_unreadable_dockerfile_is_only_a_warning(tmp_path):
    assert missing_for_challenge(tmp_path) == ""
    (tmp_path / "Dockerfile").write_text("FROM debian\n", "utf-16")
    assert "is not UTF-8" in missing_for_challenge(tmp_path)
