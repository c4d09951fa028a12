"""What a workbook shows its owner beyond its values: formats, errors, hidden parts, and the results of formulas."""

import io
import zipfile
from datetime import datetime, timedelta

import pytest
from openpyxl.comments import Comment

from agent.materials.files import Folder
from agent.materials.kinds import kind_of
from agent.materials.reading import Recipient, pages_of, read_file
from agent.materials.tables.opening import tables_in
from agent.materials.tables.readers.recalculating import recalculated
from tests.fakes.files import workbook

COSTS = [("Item", "Net", "Gross"), ("Desk", 100, "=B2*1.2"), ("Lamp", 50, "=B3*1.2"), ("Stool", 20, "=B4*1.2")]


@pytest.fixture
def tables(tmp_path):
    def tables(content, name="a.xlsx"):
        (path := tmp_path / "kept").write_bytes(content)
        return tables_in(name, path, kind_of(name, path), "en")

    return tables


def edited(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as book, zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
        assert any(old in book.read(name) for name in book.namelist())
        for name in book.namelist():
            changed.writestr(name, book.read(name).replace(old, new))
    return copy.getvalue()


def test_tables_are_named_by_no_more_than_it_takes(tables):
    stock, debts = [("Item", "Units"), ("Desk", 4), ("Lamp", 10)], [("Supplier", "Owed"), ("Ash", 50), ("Elm", 7)]
    beside = [(*left, None, *right) for left, right in zip(stock, debts, strict=True)]
    found = tables(workbook(One=stock, Stacked=[*stock, (), *debts], Beside=beside))

    assert list(tables(workbook(One=stock))) == ["a.xlsx"]
    assert {name: table.frame.iloc[:, 1].sum() for name, table in found.items()} == {
        "a.xlsx/One": 14,
        "a.xlsx/Stacked/A1:B3": 14,
        "a.xlsx/Stacked/A5:B7": 57,
        "a.xlsx/Beside/A1:B3": 14,
        "a.xlsx/Beside/D1:E3": 57,
    }


def test_a_header_of_two_rows_names_each_column_in_full(tables):
    def adjust(book):
        for cells in ("A1:A2", "B1:C1", "D1:E1"):
            book["S"].merge_cells(cells)

    rows = [("Area", "Plan", None, "Actual"), (None, "Q1", "Q2", "Q1", "Q2"), ("N", 1, 2, 3, 4), ("S", 5, 6, 7, 9)]

    assert list(tables(workbook(adjust, S=rows))["a.xlsx"].frame) == [
        "Area",
        "Plan Q1",
        "Plan Q2",
        "Actual Q1",
        "Actual Q2",
    ]


async def test_the_model_and_the_check_see_what_only_formats_and_comments_say(tmp_path):
    def adjust(book):
        sheet = book["S"]
        for cell, code in {"B2": '"$"#,##0', "B3": "#,##0\\ [$€-40C]", "C2": "0%", "C3": "0%", "D2": '0,"k"'}.items():
            sheet[cell].number_format = code
        sheet["B2"].comment = Comment("Disputed", "Ana")
        sheet.column_dimensions["D"].hidden = sheet.row_dimensions[3].hidden = True

    content = workbook(adjust, S=[("Trip", "Cost", "Tax", "Cap"), ("Reno", 120, 0.07, 5000), ("Nice", 90, 0.2, 4000)])
    [file] = (await read_file("a.xlsx", content, files := Folder(tmp_path), Recipient(10_000))).attachments
    evidence = "\n".join(page.text for page in await pages_of(file, files))

    for words in ("Reno,120,$,0.07", "Nice,90,€", "mixes units", "0.25 is 25%", "divided by 1,000", "B2", "Disputed"):
        assert words in file.text
    assert "'Cap' integer hidden by its owner" in file.text
    assert "hidden or filtered out, and that it holds: 3." in file.text
    assert all(words in evidence for words in ("120 $ (comment: Disputed)", "7%", "90 € (hidden)"))


def test_formulas_without_results_are_recalculated(tables):
    bare = workbook(S=COSTS)
    for content in (bare, edited(bare, b"<v></v>", b"<v>0</v>")):
        table = tables(content)["a.xlsx"]

        assert (table.frame["Gross"].tolist(), table.doubts, table.faults) == ([120, 60, 24], [], [])


def test_stale_results_are_replaced_and_the_asker_is_told(tables):
    table = tables(edited(recalculated(workbook(S=COSTS))[0], b"<v>50</v>", b"<v>70</v>"))["a.xlsx"]

    assert table.frame["Gross"].tolist() == [120, 84, 24]
    assert "results of C3 were out of date" in table.doubts[0]


@pytest.mark.parametrize(
    ("cell", "fault"), [("#N/A", "B5 #N/A"), ("=1/0", "B5 #DIV/0!"), ("=NOSUCH(1)", "B5 #NAME?"), ("=B2+", "B5")]
)
def test_a_cell_without_a_value_is_never_silently_blank(tables, cell, fault):
    table = tables(workbook(S=[*(row[:2] for row in COSTS), ("Rug", cell)]))["a.xlsx"]

    assert (table.frame["Net"].sum(), len(table.frame)) == (170, 4)
    assert fault in table.faults[0]


@pytest.mark.parametrize(
    ("formula", "stated"), [("=SUM(B2:B3)", 150), ("=SUM(B3:B4)", 70), ("=B2+B3", 150), ("=SUM(B2:B4)-5", 165)]
)
def test_a_sum_that_misses_a_row_does_not_tie(tables, formula, stated):
    table = tables(workbook(S=[*COSTS, ("All in", formula)]))["a.xlsx"]

    assert table.faults == [f"the total in B5 is {stated}, but B2:B4 adds up to 170"]


def test_a_statement_keeps_its_sections_and_loses_its_sums(tables):
    income = [("Income",), ("Fees", 900), ("Grants", 350), ("All income", "=SUM(B3:B4)")]
    costs = [("Costs",), ("Rent", 400), ("Wages", 610), ("All costs", "=SUM(B7:B8)"), (), ("Surplus", "=B5-B9")]
    table = tables(workbook(S=[("Line", "EUR"), *income, *costs]))["a.xlsx"]

    assert table.frame.groupby("Section")["EUR"].sum().to_dict() == {"Income": 1250, "Costs": 1010}
    assert (len(table.frame), table.faults) == (4, [])


@pytest.mark.parametrize("far", ["Z1048576", "XFD1048576"])
def test_a_stray_cell_is_a_note_and_costs_no_memory(tables, far):
    def adjust(book):
        book["S"][far] = "x"

    table = tables(workbook(adjust, S=[row[:2] for row in COSTS]))["a.xlsx"]

    assert (table.frame.shape, table.parts[-1].role, table.parts[-1].address) == ((3, 2), "note", far)


def test_dates_typed_as_text_may_stand_among_real_ones(tables):
    days = ["03/02/2026", datetime(2026, 2, 10), "21/02/2026"]
    table = tables(workbook(S=[("Day", "Paid"), *((day, 5) for day in days)]))["a.xlsx"]

    assert table.frame["Day"].tolist() == [datetime(2026, 2, day) for day in (3, 10, 21)]


def test_durations_add_up_as_hours(tables):
    shifts = [("Ana", timedelta(hours=30)), ("Bo", timedelta(minutes=90)), ("Total", timedelta(hours=31.5))]
    table = tables(workbook(S=[("Name", "Time"), *shifts]))["a.xlsx"]

    assert (table.frame["Time"].tolist(), table.units, table.faults) == ([30, 1.5], {"Time": "in hours"}, [])


def test_an_export_in_the_xml_of_excel_2003(tables):
    def row(*cells):
        kinds = ("String" if isinstance(cell, str) else "Number" for cell in cells)
        return "".join(f'<Cell><Data ss:Type="{k}">{cell}</Data></Cell>' for k, cell in zip(kinds, cells, strict=True))

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    rows = "".join(f"<Row>{row(*cells)}</Row>" for cells in [("Item", "Qty", "Price"), ("Rug", 3, 25), ("Mat", 8, 9)])
    sheet = f'<Worksheet ss:Name="S"><Table>{rows}</Table></Worksheet>'
    book = f'<Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'

    assert tables(book.encode(), "a.xls")["a.xls"].frame.to_numpy().tolist() == [["Rug", 3, 25], ["Mat", 8, 9]]


def test_an_opendocument_sheet_shows_its_currencies_errors_and_hidden_rows(tables):
    def row(name, attributes, shown, visibility="visible"):
        cells = (('office:value-type="string"', name), (attributes, shown))
        inside = "".join(f"<table:table-cell {each}><text:p>{text}</text:p></table:table-cell>" for each, text in cells)
        return f'<table:table-row table:visibility="{visibility}">{inside}</table:table-row>'

    spaces = (
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table", "text")
    )
    rows = (
        row("Trip", 'office:value-type="string"', "Cost")
        + row("Reno", 'office:value-type="currency" office:value="120"', "$120.00")
        + row("Nice", 'office:value-type="currency" office:value="90"', "90,00 €", "collapse")
        + row("Bern", 'office:value-type="string" office:string-value=""', "#REF!")
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<doc {" ".join(spaces)}><table:table table:name="S">{rows}</table:table></doc>')
    table = tables(content.getvalue(), "a.ods")["a.ods"]

    assert (table.frame["Cost (unit)"].dropna().tolist(), table.faults) == (
        ["$", "€"],
        ["errors count as blank: B4 #REF!"],
    )
    assert any(remark.endswith("that it holds: 3.") for remark in table.remarks)
