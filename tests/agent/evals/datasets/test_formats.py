import csv
import io
import json
import zipfile
from contextlib import suppress
from datetime import date, datetime

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import DatasetError
from agent.evals.datasets import MAX_BYTES, MAX_ROWS, Columns
from agent.evals.types import Item
from tests.fakes.datasets import read_bytes

ITEMS = (Item("1", "Add 1, 2; then double?", "6"), Item("2", "首都是哪里？", "北京"))
ROWS = [{"question": item.question, "answer": item.answer} for item in ITEMS]
GRID = [["question", "answer"], *([item.question, item.answer] for item in ITEMS)]


def delimited(grid, separator=",", **style):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **style).writerows(grid)
    return text.getvalue().encode()


def workbook(grid, edit=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in grid:
        book.active.append(row)
    edit(book.active)
    book.save(file)
    return file.getvalue()


def parquet(table, **options):
    file = io.BytesIO()
    pyarrow.parquet.write_table(table, file, **options)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def dumped(value, **style):
    return json.dumps(value, **style).encode()


SAME_CONTENT = {
    "plain.csv": delimited(GRID),
    "byte-order-mark.csv": b"\xef\xbb\xbf" + delimited(GRID),
    "semicolons.CSV": delimited(GRID, ";"),
    "tabs.csv": delimited(GRID, "\t"),
    "old-mac.csv": delimited(GRID, lineterminator="\r"),
    "title.csv": delimited([["Questions and answers"], ["Made by", "Ann"], [], *GRID], ";"),
    "gaps.csv": delimited([GRID[0], ["", ""], GRID[1], [], GRID[2], [" "]]),
    "spaces.csv": delimited([[" QUESTION ", "Answer "], *([f" {cell}\u3000" for cell in row] for row in GRID[1:])]),
    "chinese.csv": delimited([["题目", "答案"], *GRID[1:]]),
    "short-names.csv": delimited([["Q", "A"], *GRID[1:]]),
    "joined.csv": delimited([GRID[0], GRID[1], GRID[0], GRID[2]]),
    "index-column.csv": delimited([["", *GRID[0]], [0, *GRID[1]], [1, *GRID[2]]]),
    "total.csv": delimited([*GRID, ["Total", 6]]),
    "no-header.tsv": delimited(GRID[1:], "\t"),
    "no-header-title.csv": delimited([["Spring quiz"], *GRID[1:]], ";"),
    "array.json": dumped(ROWS, indent=2),
    "array.jsonl": dumped(ROWS),
    "lines.json": b"\r\n\r\n".join(map(dumped, ROWS)),
    "mixed-case.json": dumped([ROWS[0], {name.title(): value for name, value in ROWS[1].items()}]),
    "wrapped.json": dumped({"canary": "x", "prompt": "Solve.", "authors": [{"name": "Ann"}], "examples": ROWS}),
    "splits.json": dumped({"train": ROWS[:1], "test": ROWS}),
    "by-id.json": dumped({"1": ROWS[0], "2": ROWS[1]}),
    "by-column.json": dumped({name: dict(enumerate(row[name] for row in ROWS)) for name in GRID[0]}),
    "split.json": dumped({"columns": GRID[0], "index": [0, 1], "data": GRID[1:]}),
    "gbk.csv": delimited(GRID).decode().encode("gbk"),
    "utf-16.tsv": delimited(GRID, "\t").decode().encode("utf-16"),
    "plain.xlsx": workbook(GRID),
    "title-and-margin.xlsx": workbook([["Quiz"], [], *([None, *row] for row in GRID)]),
    "cover.xlsx": workbook(GRID, lambda sheet: sheet.parent.create_sheet("Cover", 0).append(["Read", "me"])),
    "plain.parquet": parquet(pyarrow.Table.from_pylist(ROWS)),
    "groups.parquet": parquet(pyarrow.Table.from_pylist(ROWS), row_group_size=1, use_dictionary=False),
    "mac.zip": zipped({"set/a.json": dumped(ROWS), "__MACOSX/set/._a.json": b"\0", "set/LICENSE": b"MIT"}),
}


@pytest.mark.parametrize("name", SAME_CONTENT)
def test_files_as_people_save_them_read_alike(name):
    assert read_bytes(name, SAME_CONTENT[name]).items == ITEMS


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("title.csv", "Skipped what stands above row 4"),
        ("total.csv", "Skipped the total in row 4"),
        ("no-header.tsv", "Found no header"),
        ("splits.json", "read only 'test'"),
        ("cover.xlsx", "read only 'Sheet'"),
    ],
)
def test_nothing_is_assumed_without_a_note(name, note):
    assert note in read_bytes(name, SAME_CONTENT[name]).notes[0]


def test_a_table_without_a_header_may_hold_options():
    grid = [["Which letter stands for heat?", "Q", "W", "A"], ["Best reply", "No answer", "A question", "B"]]

    assert read_bytes("set.csv", delimited(grid)).items == (
        Item("1", "Which letter stands for heat?", "A", ("Q", "W")),
        Item("2", "Best reply", "B", ("No answer", "A question")),
    )


@pytest.mark.parametrize(
    ("grid", "columns"),
    [
        ([["Frage", "Antwort"], *GRID[1:]], Columns("frage", "2")),
        ([["x", answer, question] for question, answer in GRID[1:]], Columns("3", "2")),
    ],
)
def test_unknown_columns_need_the_flags(grid, columns):
    with pytest.raises(DatasetError, match="--question-column"):
        read_bytes("set.csv", delimited(grid))
    assert read_bytes("set.csv", delimited(grid), columns).items == ITEMS


def test_a_decimal_comma_is_read_with_a_note():
    dataset = read_bytes("set.csv", b"question;answer\nHalf of 5?;2,5")

    assert dataset.items[0].answer == "2.5"
    assert "decimal comma" in dataset.notes[0]


def test_quotation_marks_in_plain_tsv_are_text():
    assert read_bytes("set.tsv", b'"Hi" has how many letters?\t2').items[0].question == '"Hi" has how many letters?'


def test_spreadsheet_cells_read_as_people_see_them():
    golds = [18.0, 0.1 + 0.2, True, date(2030, 1, 2), datetime(2030, 1, 2, 3, 4), 0, "007", 0.07]

    def edit(sheet):
        sheet["B9"].number_format = "0%"
        sheet["C2"] = "sums"
        sheet.merge_cells("C2:C3")

    items = read_bytes("set.xlsx", workbook([["question", "answer", "topic"], *(["Q?", g] for g in golds)], edit)).items

    assert [item.answer for item in items] == [
        "18",
        "0.3",
        "true",
        "2030-01-02",
        "2030-01-02 03:04:00",
        "0",
        "007",
        "7%",
    ]
    assert [item.category for item in items[:3]] == ["sums", "sums", None]


def test_parquet_with_nested_columns():
    row = {"question": "Grass?", "choices": {"text": ["red", "green"], "label": ["A", "B"]}, "answerKey": "B"}

    assert read_bytes("set.parquet", parquet(pyarrow.Table.from_pylist([row]))).items == (
        Item("1", "Grass?", "B", ("red", "green")),
    )


REFUSALS = {
    "blank.csv": (b"question,answer\nOne?,1\n\nTwo?,\n", "Row 4: the answer is blank"),
    "blank.xlsx": (workbook([["Quiz"], *GRID, ["Three?"]]), "Row 5: the answer is blank"),
    "unquoted.csv": (b"question,answer\nAdd 1, 2?,3\n", "Row 2: '3' lies beyond the 2 columns"),
    "unclosed.csv": (b'question,answer\n"One?,1\nTwo?,2\n', "in row 2, a quotation mark is not closed"),
    "twice.csv": (b"question,answer,answer\nOne?,1,2\n", r"\(columns 2, 3\).*--answer-column"),
    "positions.csv": (b"question,A,B,C,answer\nQ?,x,y,z,1\n", "Row 2: the answer '1' could mean B .* or A"),
    "cut.jsonl": (dumped(ROWS[0]) + b'\n\n{"question": "Tw', "Row 3 is not valid JSON"),
    "deep.json": (b"[" * 100_000, "nested too deeply"),
    "two-lists.json": (dumped({"a": ROWS, "b": ROWS}), "rows under each of 'a', 'b'"),
    "empty.json": (b"", "no questions"),
    "header-only.csv": (b"question,answer\n", "no questions"),
    "text.xlsx": (delimited(GRID), "not what its suffix says"),
    "other-zip.xlsx": (zipped({"a.txt": b""}), "not what its suffix says"),
    "cut.parquet": (SAME_CONTENT["plain.parquet"][:-9], "damaged"),
    "aborts-pyarrow.parquet": (
        SAME_CONTENT["plain.parquet"].replace(b"%\x02\x18\x06answer", b"%\0\x18\x06answer"),
        "damaged|MB of memory",
    ),
    "two.zip": (zipped({"a.csv": b"", "b.csv": b""}), "In 'a.csv': The file holds no questions"),
    "set.pdf": (b"%PDF", r"Save it as one of .*\.csv"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_bad_file_is_refused_with_its_cause(name):
    content, cause = REFUSALS[name]

    with pytest.raises(DatasetError, match=f"^Cannot read '{name}'.*{cause}"):
        read_bytes(f"/srv/uploads/{name}", content)


def repeated_text_in_parquet():
    column = pyarrow.DictionaryArray.from_arrays([0] * 100_000, ["x" * 1_000_000])
    return parquet(pyarrow.table({"question": column}), store_schema=False)


def repeated_text_in_workbook():
    with zipfile.ZipFile(io.BytesIO(workbook([["x"]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 1001))
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst><si><t>{'x' * 200_000}</t></si></sst>"
    return zipped(parts)


TOO_LARGE = {
    "bytes.csv": (lambda: bytes(MAX_BYTES + 1), "100 MB"),
    "bomb.zip": (lambda: zipped({"a.csv": bytes(MAX_BYTES + 1)}), "100 MB"),
    "repeats.parquet": (repeated_text_in_parquet, "100 MB"),
    "repeats.xlsx": (repeated_text_in_workbook, "100 MB"),
    "rows.parquet": (lambda: parquet(pyarrow.table({"question": pyarrow.nulls(MAX_ROWS + 1)})), "200,000 rows"),
    "rows.json": (lambda: dumped([0] * (MAX_ROWS + 1)), "200,000 rows"),
    "rows.csv": (lambda: b"question,answer\n" + b"q,1\n" * (MAX_ROWS + 1), "200,000 rows"),
    "cells.json": (lambda: b"[" + b"[]," * 3_000_000, "5,000,000 cells"),
    "diagonal.xlsx": (
        lambda: workbook(GRID, lambda sheet: [sheet.cell(at, at, "x") for at in range(9, 3000)]),
        "5,000,000 cells",
    ),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_file_past_a_limit_is_refused(name):
    make, limit = TOO_LARGE[name]

    with pytest.raises(DatasetError, match=f"over the limit of {limit}"):
        read_bytes(name, make())


sentences = st.text(st.sampled_from("ab 中1,;|\t\n\"'"), max_size=12).map(lambda middle: f"x{middle}?")


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_text_survives_any_separator(rows, separator):
    dataset = read_bytes("set.csv", delimited([GRID[0], *rows], separator))

    assert [(item.question, item.answer) for item in dataset.items] == rows


field_names = st.sampled_from(["question", "answer", "options", "id", "text", "label", "stem", "A", "B", "level"])
json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-1, 3) | st.sampled_from(["", "A", "Q?", "[1]", "A. x B. y"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(field_names, inner, max_size=4),
    max_leaves=8,
)


@given(json_values | st.builds(lambda fields: [ROWS[0] | fields], st.dictionaries(field_names, json_values)))
def test_any_json_is_read_or_refused_in_words(value):
    with suppress(DatasetError):
        assert all(item.question and item.answer for item in read_bytes("set.json", dumped(value)).items)


@given(
    st.sampled_from([name for name in SAME_CONTENT if "parquet" not in name]),
    st.integers(0, 10_000),
    st.binary(max_size=4),
)
def test_a_damaged_file_is_read_or_refused_in_words(name, place, noise):
    content = bytearray(SAME_CONTENT[name])
    place %= len(content)
    content[place : place + len(noise)] = noise
    with suppress(DatasetError):
        assert all(item.question and item.answer for item in read_bytes(name, bytes(content)).items)
