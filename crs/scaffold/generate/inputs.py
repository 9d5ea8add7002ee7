"""The statements that turn the fuzzer's bytes into a string, a stream or a file."""

from crs.scaffold.generate.body import Body

TEMPORARY = "/tmp/fuzz-input-"

_OR_RETURN = ("if ($ == NULL)", "    return 0;")


class Inputs:
    """Each form is made when it is first asked for, and lasts as long as the harness's call.

    A library may keep a pointer to its input, so these are made first and released last.
    """

    def __init__(self, names: Body, *, cpp: bool) -> None:
        self.start: list[str] = []
        self.end: list[str] = []
        self.headers: set[str] = set()
        self._names = names
        self._cpp = cpp
        self._made: dict[str, str] = {}

    def text(self, wanted: str = "text") -> str:
        """A `char *` to a copy that ends in a NUL."""
        return self._make(
            wanted,
            [f"char *$ = {'(char *)' * self._cpp}malloc(size + 1);", "memcpy($, data, size);"],
            "$[size] = '\\0';",
            end="free($);",
        )

    def string(self) -> str:
        self.headers.add("string")
        return self._make("input", ["const std::string $((const char *)data, size);"])

    def stream(self) -> str:
        self.headers.add("sstream")
        return self._make("stream", [f"std::istringstream $({self.string()});"])

    def file(self) -> str:
        opening = 'FILE *$ = fmemopen((void *)data, size, "rb");'
        return self._make("file", [opening], *_OR_RETURN, end="fclose($);")

    def sink(self) -> str:
        return self._make(
            "sink", ['FILE *$ = fopen("/dev/null", "wb");'], *_OR_RETURN, end="fclose($);"
        )

    def path(self) -> str:
        self.headers.add("unistd.h")
        descriptor = self._made.get("path") or self._names.variable("descriptor")
        writing = f"if ({descriptor} < 0 || write({descriptor}, data, size) != (ssize_t)size)"
        return self._make(
            "path",
            [f'char $[] = "{TEMPORARY}XXXXXX";', f"int {descriptor} = mkstemp($);"],
            *(writing, "    return 0;", f"close({descriptor});"),
            end="unlink($);",
        )

    def _make(self, wanted: str, start: list[str], *more: str, end: str = "") -> str:
        if wanted not in self._made:
            name = self._made[wanted] = self._names.variable(wanted)
            self.start += [line.replace("$", name) for line in (*start, *more)]
            self.end[:0] = [end.replace("$", name)] if end else []
        return self._made[wanted]
