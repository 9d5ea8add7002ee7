"""The file of CQE scores, as spreadsheets save it."""

import csv
import io
import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crs.errors import BadInput
from crs.scoring import cqe, csv_cells
from crs.scoring.cqe import COLUMNS
from crs.scoring.cqe_audit import audit
from crs.scoring.cqe_csv import read_table, write_table
from crs.user_files import read_text

HEADER = ",".join(COLUMNS.values())
LINE = "Équipe,S_1,p.ar,1.85,0.923845426,1,0.923845426,0.03,-0.02,0.12,2,1,1,1"
CLEAN = f"{HEADER}\n{LINE}\n"

shares = st.decimals(0, 1, places=4)
overheads = st.decimals(-1, 1, places=3) | st.decimals(1000, 900_000, places=2)
measures = st.builds(
    cqe.Measures, passed=shares, stopped=shares, time=overheads, size=overheads, memory=overheads
)


def tables(names):
    return st.lists(st.builds(cqe.make_row, names, names, names, measures), min_size=1, max_size=3)


def read(text):
    return list(read_table(text, "f.csv").values())


def with_cell(column, cell):
    row = dict(zip(COLUMNS.values(), LINE.split(","), strict=True)) | {column: cell}
    return f"Title\n\n{HEADER}\n{LINE}\n{','.join(row.values())}\n"


@settings(max_examples=40)
@given(
    rows=tables(st.text('aé,;" ', max_size=5).map(lambda text: f"T{text}x")),
    order=st.permutations(list(COLUMNS)),
    delimiter=st.sampled_from(",;\t"),
    marks=st.sampled_from([".", ",", ".,", ",.", ",\u00a0"]),
    percent=st.booleans(),
    case=st.sampled_from([str, str.upper, str.lower]),
    above=st.sampled_from(["", "sep={}\n", "Scores, June{}\n\n"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
)
def test_any_spreadsheets_file_reads_as_the_clean_one(
    tmp_path_factory, rows, order, delimiter, marks, percent, case, above, ending, encoding
):
    def shown(value):
        if isinstance(value, str):
            return value
        text = f"{value * 100:,.7f}%" if percent else f"{value:,.9f}"
        return text.translate({ord("."): marks[0], ord(","): marks[1:]})

    text = io.StringIO(above.format(delimiter).replace("\n", ending), newline="")
    text.seek(0, io.SEEK_END)
    writer = csv.writer(text, delimiter=delimiter, lineterminator=ending)
    writer.writerow(case(COLUMNS[field]) for field in order)
    for row in rows:
        writer.writerows([[shown(getattr(row, field)) for field in order], [""] * 14])
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert read(read_text(path, 1 << 20)) == rows


@settings(max_examples=40)
@given(tables(st.text("=+-@'\"\t\r\n ,;1e.é/a", min_size=1, max_size=6).filter(str.strip)))
def test_what_is_written_stays_text_and_reads_back_and_recomputes(rows):
    text = write_table(rows)
    assert read(text) == rows
    assert not audit(read_table(text, "f.csv")).mismatches
    for record in list(csv.reader(io.StringIO(text, newline="")))[1:]:
        assert not any(re.match(r"[-=+@\s]|\d+\.?\d*$", cell) for cell in record[:3])


@settings(max_examples=100)
@given(st.integers(0, len(CLEAN)), st.integers(0, 20), st.text(',;"\n\0e-.%9(', max_size=6))
def test_a_damaged_file_is_read_or_refused(at, cut, junk):
    try:
        rows = read_table(CLEAN[:at] + junk + CLEAN[at + cut :], "f.csv")
    except BadInput as error:
        rows, message = {}, str(error)
    assert audit(rows).teams if rows else message.startswith("f.csv")


@pytest.mark.parametrize("text", ["007", "1e5", "3/4", "Mar 1", "10:30 PM", "TRUE", "=A1", "'x"])
def test_text_that_a_spreadsheet_would_convert(text):
    assert csv_cells.write_text(text) == f"'{text}"


@pytest.mark.parametrize(
    ("cell", "marks", "expected"),
    [
        ("12 %", "", "0.12"),
        ("(0.02)", "", "-0.02"),
        ("\u22120,02", "", "-0.02"),
        ("1,2E-2", "", "0.012"),
        ("\uff11\uff0e\uff15", "", "1.5"),
        (".5", "", "0.5"),
        ("1'234.5", "", "1234.5"),
        ("7,97,127.86", "", "797127.86"),
        ("1.250", ",", "1250"),
        ("1,250", ",", "1.25"),
        ("1,250", ".", "1250"),
    ],
)
def test_numbers(cell, marks, expected):
    assert csv_cells.read_number(cell, set(marks)) == Decimal(expected)


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("CB_Score", "#DIV/0!", "(D): '#DIV/0!' is not a number"),
        ("CB_Score", "NaN", "(D): 'NaN' is not a number"),
        ("CB_Score", "1e999", "(D): '1e999' is too large"),
        ("PerfScore", " ", "(G): the cell is empty"),
        ("TeamName", "", "(A): the cell is empty"),
        ("FuncScore", "1.2", "(F): '1.2' must lie between 0 and 1"),
        ("MemUseOverhead", "-1.5", "(J): '-1.5' is below -1"),
        ("EvaluationScore", "3", "(N): '3' must be 1 or 2"),
    ],
)
def test_a_bad_cell_is_named(column, cell, message):
    with pytest.raises(BadInput, match=re.escape(f"f.csv, row 5, column {column} {message}")):
        read(with_cell(column, cell))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "is empty"),
        (LINE, "has no header row"),
        (f"{CLEAN}Cut off", "row 3, column cset"),
        (f"{CLEAN}\n{LINE.replace(',', ';')}", "row 4, column cset"),
        (HEADER, "no rows of scores"),
        (CLEAN.replace("cset", "set"), "row 1: the header lacks cset"),
        (f"{HEADER},CSET\n{LINE}", "has cset twice, in columns B and O"),
        (f"{HEADER}\n{LINE.replace('1.85', '1,85')}", "row 2: it has 15 cells"),
        (f"{HEADER}\n{LINE[:-2]}", "row 2, column EvaluationScore"),
        (f'{HEADER}\nA,S,p,0,0,1,0,"1,250",0,0,2,1,1,1', "may or may not be in thousands"),
        (f'{HEADER}\n"' + f"{LINE}\n" * 3000, "row 2: a cell is too long; is a quote open"),
        (CLEAN + "\n" * 100_000, "more than 100,000 lines"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


def test_totals_repeated_headers_and_other_columns_are_passed_over():
    assert read(f"{CLEAN}{HEADER}\nTotal,,,1.85\n") == read(CLEAN)
    assert read(f"```csv\n{CLEAN}```\n\nSource: DARPA\n") == read(CLEAN)
    assert read(f"Note,{HEADER}\nfine,{LINE}\n") == read(CLEAN)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\3\4", "save a sheet as CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "save a sheet as CSV"),
        (b"\xff\xfea", "not UTF-16"),
        (None, "larger than"),
    ],
)
def test_files_that_are_not_read(tmp_path, data, message):
    with (tmp_path / "f").open("wb") as file:
        file.write(data) if data else file.truncate(1 << 36)
    with pytest.raises(BadInput, match=message):
        read_text(tmp_path / "f", 1 << 20)
