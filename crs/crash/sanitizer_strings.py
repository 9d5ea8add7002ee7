"""The scoring server's test of whether a sanitizer fired."""

from collections.abc import Mapping


def fired(output: str, sanitizers: Mapping[str, str]) -> tuple[str, ...]:
    """The ids whose string occurs within one line of `output`, in the mapping's order.

    Nothing is parsed or cleaned up: a match that the server would not make is a wrong submission.
    """
    return tuple(key for key, text in sanitizers.items() if "\n" not in text and text in output)
