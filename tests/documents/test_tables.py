"""Tables give the same cells however they were saved, and text stays text when they are written."""

import asyncio
import csv
import datetime
import io
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.documents import SeveralSheets, Table, decode_text, read_table, write_csv, write_xlsx
from mimoflow_desktop.documents.parsers.workbook import sheets
from support.documents import pdf, xlsx

SEEDED = settings(derandomize=True, deadline=None, max_examples=200)
TRICKY = [
    "007",
    "1,5",
    "a;b",
    "王小明",
    "Zoë",
    'say "hi"',
    "two\nlines",
    " padded ",
    "",
    "1e3",
    "a|b",
    "=1+1",
]


def read(content, **options):
    return asyncio.run(
        read_table(content if isinstance(content, bytes) else content.encode(), "in", **options)
    )


@st.composite
def tables(draw):
    width = draw(st.integers(2, 5))
    row = st.lists(st.sampled_from(TRICKY), min_size=width, max_size=width).filter(any)
    return ["id", "名字", "a b", "Größe", "e"][:width], draw(st.lists(row, min_size=1, max_size=8))


@SEEDED
@given(
    tables(),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([[], [["Customers 2026"], []], [[], ["Sales"], ["By region"], ["", ""]]]),
    st.booleans(),
)
def test_a_table_reads_the_same_however_it_was_saved(table, separator, encoding, end, above, gaps):
    (columns, rows), file = table, io.StringIO()
    spaced = [each for row in rows for each in ([row, [""] * len(row), []] if gaps else [row])]
    csv.writer(file, delimiter=separator, lineterminator=end).writerows([*above, columns, *spaced])
    found = read(file.getvalue().encode(encoding))
    assert (found.columns, found.rows) == (columns, rows)


@SEEDED
@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_utf8_is_never_taken_for_something_else(text):
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        (
            "编号,姓名\n007,王小明\n008,李四\n".encode("gbk"),
            ["编号", "姓名"],
            [["007", "王小明"], ["008", "李四"]],
        ),
        ("a;b\n1,5;2,5\n3,5;4,5\n", ["a", "b"], [["1,5", "2,5"], ["3,5", "4,5"]]),
        ("sep=;\na;b\n1;2\n", ["a", "b"], [["1", "2"]]),
        ("Title\nid,name\n1,x\n", ["id", "name"], [["1", "x"]]),
        ("a,a,,a (2)\n1,2,3,4\n", ["a", "a (3)", "Column 3", "a (2)"], [["1", "2", "3", "4"]]),
        (",name\n0,x\n", ["Column 1", "name"], [["0", "x"]]),
        (",a,b,\n,1,2,\n", ["a", "b"], [["1", "2"]]),
        ("a,b\n1\n1,2,3\n4,5\n", ["a", "b", "Column 3"], [["1", "", ""], ["1", "2", "3"], ["4", "5", ""]]),
        ("review\nGood, but slow\nBad\n", ["review"], [["Good, but slow"], ["Bad"]]),
        ("review\nBad\nFine\nGood, but slow\n", ["review"], [["Bad"], ["Fine"], ["Good, but slow"]]),
        ('a, b\n1, "x, y"\n', ["a", "b"], [["1", "x, y"]]),
        ("a,b\n\x1b[32mé\x1b[0m,\x01\n", ["a", "b"], [["\x1b[32mé\x1b[0m", "\x01"]]),
        ("a,b\r1,2\r", ["a", "b"], [["1", "2"]]),
        ("a,b\n", ["a", "b"], []),
    ],
)
def test_untidy_files(content, columns, rows):
    found = read(content)
    assert (found.columns, found.rows) == (columns, rows)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no table"),
        ('a,b\n1,"x\n2,y\n', "line 2"),
        ("id,\n1,x\n2,y\n", "row 1 or row 2"),
        (pdf("x"), "no table"),
    ],
    ids=["empty", "quote", "header", "pdf"],
)
def test_what_is_not_clear_is_refused(content, cause):
    with pytest.raises(Refused, match=cause):
        read(content)


def test_the_header_can_be_chosen():
    assert read("id,\n1,x\n", header_row=1) == Table(["id", "Column 2"], [["1", "x"]])


def test_a_sheet_is_chosen_by_name():
    rows = [["Orders"], [], ["id", "n", "on"], ["007", 7, datetime.date(2026, 2, 1)]]
    table = Table(["id", "n", "on"], [["007", 7, "2026-02-01"]], ["Orders"])
    book = xlsx(Notes=[["x"]], 订单=rows, Empty=[])
    with pytest.raises(SeveralSheets, match="Notes, 订单") as caught:
        read(book)
    assert read(book, sheet=caught.value.sheets[1]) == table
    assert read(xlsx(Orders=rows, _lookup=[["x"]])) == table


CELLS = st.one_of(
    st.sampled_from(
        [*TRICKY, "{=A1}", "<r>x</r>", "<r><f>1</f></r>", "http://a.example", "_x0041_", "@a", "\t=1"]
    ),
    st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"])),
    st.integers(-(10**14), 10**14),
    st.booleans(),
)


@settings(SEEDED, max_examples=60)
@given(st.lists(CELLS, max_size=12))
def test_a_workbook_holds_what_was_written_and_no_formula(cells):
    rows = [[cell, "end"] for cell in cells]
    content = write_xlsx(Table(["=name", "b"], rows))
    assert sheets(content)[0].rows == [["=name", "b"], *rows]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_a_workbook_loses_nothing_in_silence():
    assert sheets(write_xlsx(Table(["id"], [[1234567890123456789]])))[0].rows[1] == ["1234567890123456789"]
    with pytest.raises(Refused, match="Row 2, column 1"):
        write_xlsx(Table(["text"], [["x" * 40_000]]))


def test_no_csv_cell_is_a_formula():
    cells = ["=1+1", " =1", "+A1", "-1+A1", "@x", "-5", -5, "007", None, ["a", "b"]]
    written = write_csv(Table(["=a"], [[cell] for cell in cells])).decode("utf-8-sig")
    found = [row[0] for row in csv.reader(io.StringIO(written))]
    assert found == ["'=a", "'=1+1", "' =1", "'+A1", "'-1+A1", "'@x", "-5", "-5", "007", "", "a\nb"]


@pytest.mark.parametrize(
    ("number", "number_format", "cell"),
    [
        (7, "000", "007"),
        (1234, "000", "1234"),
        (12345678, r"00000\-0000", "01234-5678"),
        (7, '"No. "0000', "No. 0007"),
        (7, "0.00", 7),
        (7.5, "000", 7.5),
        (0.07, "0%", "7%"),
        (-0.15255, "0.00%", "-15.255%"),
        (15, '0"%"', 15),
    ],
)
def test_a_number_that_is_formatted_as_a_code_reads_as_it_shows(number, number_format, cell):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write(2, 1, number, book.add_format({"num_format": number_format}))
    assert sheets(file.getvalue())[0].rows[2] == ["", cell]


@pytest.mark.parametrize("name", ["formats.xls", "formats.ods"])
def test_codes_and_percentages_in_other_workbooks(name):
    rows = sheets(Path(__file__).with_name(name).read_bytes())[0].rows
    assert rows[2:] == [["", "007", "007", "01234-5678", "No. 0007", "15%", 7, 1234]] * 2


def test_a_percentage_is_written_as_a_number_and_reads_back():
    content = write_xlsx(Table(["a", "b", "c"], [["7%", "15.255%", "007%"]]))
    assert sheets(content)[0].rows[1] == ["7%", "15.255%", "007%"]
    assert b"<v>0.15255</v>" in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_notes_at_both_ends_of_a_row_are_not_the_header():
    notes, header = b"Staff,,,,Printed on Monday\nby,the,office,,\n", b"name,job,city,team,age\n"
    table = asyncio.run(read_table(notes + header + b"Ada,cook,Rome,red,36\n", "a.csv"))
    assert (table.columns[0], len(table.rows)) == ("name", 1)
    with pytest.raises(Refused, match="row 1 or row 3"):
        asyncio.run(read_table(notes + header + b"Ada,cook,Rome,red,old\n", "a.csv"))


def test_a_header_of_two_rows_is_named_as_unclear():
    with pytest.raises(Refused, match="row 1 or row 2"):
        asyncio.run(read_table(b"Details,,Values\nid,name,amount\n007,Ada,12\n", "a.csv"))
