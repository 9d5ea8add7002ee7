"""What the local sandbox needs for a Java challenge."""

from crs.sandbox.host_checks import Check, in_sandbox


def host_checks() -> list[Check]:
    """A runtime alone is not enough: Jazzer attaches to its own JVM, and harnesses are compiled."""
    return [
        in_sandbox("javac", "default-jdk-headless", "compiles the harnesses").replace(name="JDK"),
        in_sandbox("mvn", "maven", "drives most builds", required=False).replace(name="Maven"),
    ]
