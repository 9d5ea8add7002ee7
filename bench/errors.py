"""The one error that this package's commands report to their user."""


class BenchError(Exception):
    """A failure whose message is complete without a traceback."""
