"""Numbers and text as a spreadsheet's cells hold them."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal

_LONGEST = 64
_LARGEST = Decimal("1e15")
# A number with one mark that may as well separate thousands.
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_GROUP = r"[ '\u2019\u00a0\u2009\u202f]"
_DIGITS = {
    mark: re.compile(
        rf"(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}(?:(?:[{other}]|{_GROUP})\d{{2,3}})*"
        rf"(?:[{other}]|{_GROUP})\d{{3}})(?:[{mark}](\d*))?([eE][-+]?\d{{1,3}})?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_TO_ASCII = {0xFF01 + n: 0x21 + n for n in range(94)} | {0x2212: ord("-"), 0x2013: ord("-")}
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_NOT_TEXT = re.compile(
    r"[-=+@'#\s\uff0b\uff0d\uff1d\uff20].*|.*\s|true|false"
    rf"|(?=.*\d)([-+\d\s.,:/%()$€£et]|[ap]m|{_MONTH}(?![a-z]))+",
    re.IGNORECASE | re.DOTALL,
)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell can only be using as its decimal point."""
    marks = set()
    for digits in {
        _split_sign_and_percent(cell)[0] for cell in set(cells) if len(cell) <= _LONGEST
    }:
        fits = [mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits)]
        if len(fits) == 1 and fits[0] in digits:
            marks.add(fits[0])
    return marks


def read_number(cell: str, marks: Collection[str]) -> Decimal:
    """It keeps the decimals that the cell shows. `marks` settle whether 1,125 is over a thousand.

    Raises `ValueError`, with words that follow the cell's text.
    """
    if len(cell.strip()) > _LONGEST:
        raise ValueError("is too long to be a number")
    digits, negative, percent = _split_sign_and_percent(cell)
    parses = {mark: m for mark, pattern in _DIGITS.items() if (m := pattern.fullmatch(digits))}
    if not parses:
        raise ValueError("is not a number")
    found = next(iter(parses.values()))
    if len(parses) > 1 and (ambiguous := _AMBIGUOUS.match(digits)):
        if len(marks) == 1:
            found = parses[next(iter(marks))]
        elif marks or ambiguous[1] == ",":
            raise ValueError("may or may not be in thousands; write it with two decimals")
    whole = re.sub(r"\D", "", found[1]) or "0"
    value = Decimal(f"{'-' * negative}{whole}.{found[2] or ''}{found[3] or ''}")
    if abs(value) >= _LARGEST:
        raise ValueError("is too large")
    return value.scaleb(-2) if percent else value


def _split_sign_and_percent(cell: str) -> tuple[str, bool, bool]:
    """The digits and their marks, whether they are negative, and whether they are a percentage."""
    text = _unwrap(cell.strip()).removeprefix("'").translate(_TO_ASCII)
    bracketed = text.startswith("(") and text.endswith(")")
    text = text[1:-1].strip() if bracketed else text
    percent = text.endswith("%")
    text = text.removesuffix("%").strip()
    if bracketed:
        return text, True, percent
    if text.startswith(("-", "+")):
        return text[1:].strip(), text[0] == "-", percent
    return text.removesuffix("-"), text.endswith("-"), percent


def _unwrap(cell: str) -> str:
    """Exports write `="007"` to keep a cell as text."""
    wrapped = re.fullmatch(r'="([^"]*)"', cell)
    return wrapped[1] if wrapped else cell


def write_number(value: Decimal) -> str:
    return f"{value.normalize() + 0:f}"


def write_text(text: str) -> str:
    """An apostrophe goes before whatever a spreadsheet would take for a formula, number or date."""
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def read_text(cell: str) -> str:
    """The inverse of `write_text`."""
    if cell.startswith("'") and _NOT_TEXT.fullmatch(cell[1:]):
        return cell[1:]
    return _unwrap(cell.strip())
