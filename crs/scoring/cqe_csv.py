"""The 14-column file of CQE scores, however a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from functools import cache, partial
from itertools import islice

from crs.errors import BadInput
from crs.scoring import csv_cells
from crs.scoring.cqe import COLUMNS, Row

MAX_BYTES = 16 << 20
LINE_LIMIT = 100_000
_TEXT_LIMIT = 1000
_HEADER_WITHIN = 1 << 16
_TEXT = ("team", "cset", "package")
_OVERHEADS = ("time", "size", "memory")
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?", re.IGNORECASE)


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


_FIELDS = {_key(heading): field for field, heading in COLUMNS.items()}


def read_table(text: str, name: str) -> dict[int, Row]:
    """The rows by the numbers that a spreadsheet gives them. `name` is for messages."""
    # DOS programs end a file with Ctrl-Z.
    if not (text := text.removeprefix("\ufeff").removesuffix("\x1a")).strip():
        raise BadInput(f"{name} is empty")
    if max(text.count("\n"), text.count("\r")) > LINE_LIMIT:
        raise BadInput(f"{name} has more than {LINE_LIMIT:,} lines")
    delimiters = ",;\t|"
    if declared := re.match(r'"?sep=([^"\r\n])"?[,;\t]*(\r\n?|\n)', text, re.IGNORECASE):
        text, delimiters = text[declared.end() :], declared[1] + delimiters
    delimiter, start, header = _find_header(text[:_HEADER_WITHIN], delimiters, name)
    columns = _column_indexes(header, f"{name}, row {start}")
    found, last = {}, start
    for number, record in _records(text, delimiter, name):
        if number > start and _is_data(record, columns) and not _is_note(record, number > last + 1):
            last = number
            if any(cell.strip() for cell in record[len(header) :]):
                raise BadInput(
                    f"{name}, row {number}: it has {len(record)} cells, but the header has "
                    f"{len(header)}. Put quotes around a cell that holds {delimiter!r}"
                )
            found[number] = {f: record[at] if at < len(record) else "" for f, at in columns.items()}
    if not found:
        raise BadInput(f"{name} has a header, but no rows of scores")
    marks = csv_cells.decimal_marks(
        cell for row in found.values() for field, cell in row.items() if field not in _TEXT
    )
    parse = cache(partial(_value, marks=marks))

    def value(number: int, field: str, cell: str) -> str | Decimal:
        try:
            return parse(field, cell)
        except ValueError as error:
            shown = repr(cell[:40]) + "..." * (len(cell) > 40) if cell.strip() else "the cell"
            where = f"row {number}, column {COLUMNS[field]} ({_column_letters(columns[field])})"
            raise BadInput(f"{name}, {where}: {shown} {error}") from None

    return {
        number: Row.model_validate({field: value(number, field, row[field]) for field in row})
        for number, row in found.items()
    }


def write_table(rows: Iterable[Row]) -> str:
    lines = [",".join(COLUMNS.values())]
    for row in rows:
        texts = [_quoted(csv_cells.write_text(getattr(row, field))) for field in _TEXT]
        numbers = [csv_cells.write_number(getattr(row, f)) for f in COLUMNS if f not in _TEXT]
        lines.append(",".join([*texts, *numbers]))
    text = "\n".join(lines) + "\n"
    # Without a byte order mark, Excel reads UTF-8 as the local code page.
    return text if text.isascii() else f"\ufeff{text}"


def _quoted(cell: str) -> str:
    """`csv` would leave `a;=b` bare, and a spreadsheet that splits at semicolons find a formula."""
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[,;|"\t\r\n]', cell) else cell


def _reader(text: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _records(text: str, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, record in enumerate(_reader(text, delimiter), 1):
            if any(record):
                yield number, record
    except csv.Error:
        raise BadInput(f"{name}, row {number + 1}: a cell is too long; is a quote open?") from None


def _find_header(text: str, delimiters: str, name: str) -> tuple[str, int, list[str]]:
    """The row, under whichever delimiter, that names the most columns."""
    candidates = [
        (len(_FIELDS.keys() & map(_key, record)), delimiter, number, record)
        for delimiter in delimiters
        for number, record in enumerate(islice(_reader(text, delimiter), 200), 1)
    ]
    best = max(candidates, key=lambda candidate: candidate[0], default=None)
    if best is None or best[0] < 2:
        raise BadInput(f"{name} has no header row. It needs {', '.join(COLUMNS.values())}")
    return best[1:]


def _column_indexes(header: list[str], where: str) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, heading in enumerate(header):
        if (field := _FIELDS.get(_key(heading))) and columns.setdefault(field, index) != index:
            both = f"{_column_letters(columns[field])} and {_column_letters(index)}"
            raise BadInput(f"{where}: the header has {COLUMNS[field]} twice, in columns {both}")
    if missing := [heading for field, heading in COLUMNS.items() if field not in columns]:
        raise BadInput(f"{where}: the header lacks {', '.join(missing)}")
    return columns


def _is_data(record: list[str], columns: dict[str, int]) -> bool:
    """Not an empty row, the header again, or a line of totals."""
    own = {field: record[at].strip() for field, at in columns.items() if at < len(record)}
    labels = [own[field] for field in _TEXT if own.get(field)]
    if len(labels) == 1 and _SUMMARY.fullmatch(labels[0]):
        return False
    return any(cell and _FIELDS.get(_key(cell)) != field for field, cell in own.items())


def _is_note(record: list[str], set_apart: bool) -> bool:
    """A lone cell of words, after an empty row or marked as a comment. Others are broken rows."""
    note, *more = (cell.strip() for cell in record if cell.strip())
    wordy = not more and len(re.findall(r"[,;\t|]", note)) < len(COLUMNS) // 2
    return wordy and (set_apart or note.startswith(("#", "```")))


def _value(field: str, cell: str, marks: Collection[str]) -> str | Decimal:
    if not cell.strip() and field != "package":
        raise ValueError("is empty")
    if field in _TEXT:
        if len(cell) > _TEXT_LIMIT:
            raise ValueError(f"has more than {_TEXT_LIMIT} characters; is a quote open?")
        return csv_cells.read_text(cell)
    # No score reaches a thousand, so the last mark in one is its decimal point.
    own = re.findall("[.,]", cell)[-1:]
    value = csv_cells.read_number(cell, marks if field in _OVERHEADS else own)
    if field in _OVERHEADS and value < -1:
        raise ValueError("is below -1, which no overhead can be")
    if field in ("functionality", "reference") and not 0 <= value <= 1:
        raise ValueError("must lie between 0 and 1")
    allowed = {"consensus": (0, 1), "evaluation": (1, 2)}.get(field)
    if allowed and value not in allowed:
        raise ValueError(f"must be {allowed[0]} or {allowed[1]}")
    return value


def _column_letters(index: int) -> str:
    """A spreadsheet's name for a column."""
    return (_column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
