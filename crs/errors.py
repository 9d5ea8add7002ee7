"""The failures that a user is told about. Anything else is a bug in this program."""


class CrsError(Exception):
    """A failure with a message that names its cause, and the exit code that goes with it."""

    exit_code = 1


class BadInput(CrsError):
    """What the user supplied is wrong."""

    exit_code = 2


class BrokenEnvironment(CrsError):
    """The machine lacks something, or something on it failed."""


class Stopped(Exception):
    """The run is ending. The work is unfinished, not failed, and a resumed run takes it up."""


class Replaced(Stopped):
    """The cluster has given this worker up for dead, and its work to another."""
