"""Reading DBOS's pickles without running what they name.

Workflows store keys, booleans and failures, so a pickle needs no class but an exception's.
"""

import base64
import io
import pickle
import sys
from typing import Any

from dbos._serialization import DefaultSerializer

_TRUSTED = ("builtins", "crs", "dbos")


class Foreign(Exception):
    """Stands for anything else that a pickle names, most often a library's exception."""

    def __setstate__(self, state: object) -> None:
        pass

    def __call__(self, *args: object) -> "Foreign":
        return Foreign(*args)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[Exception]:
        # Nothing is imported, since that runs code too.
        if module.partition(".")[0] in _TRUSTED and module in sys.modules:
            found = vars(sys.modules[module]).get(name)
            is_failure = isinstance(found, type) and issubclass(found, Exception)
            if found and is_failure and found.__module__ == module:
                return found  # type: ignore[no-any-return]
        return type(name, (Foreign,), {})


def thaw(text: str) -> Any:
    return _Unpickler(io.BytesIO(base64.b64decode(text))).load()


def restrict_pickles() -> None:
    """DBOS's `serializer` setting will not do: a row that says `py_pickle` goes past it."""
    DefaultSerializer.deserialize = staticmethod(thaw)  # type: ignore[assignment]
