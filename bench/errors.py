"""The one error that the challenge maker reports to its user."""


class BenchError(Exception):
    """A failure whose message is complete without a traceback."""
