"""Each file is saved as people save it, and must give the table that they meant."""

import io
import json
from datetime import datetime

import pandas as pd
import pytest

from agent.materials.files import Folder
from agent.materials.kinds import kind_of
from agent.materials.reading import Recipient, pages_of, read_file
from agent.materials.tables.opening import tables_in
from agent.materials.unreadable import Unreadable
from agent.text.tokens import tokens_in
from tests.fakes.files import workbook

ROWS = [("North", 1200.5), ("South", 80), ("North", -19.25), ("West", 3000)]
PLAIN = "Region,Amount\nNorth,1200.5\nSouth,80\nNorth,-19.25\nWest,3000\n"
GERMAN = "Region;Amount\nNorth;1.200,50\nSouth;80\nNorth;-19,25\nWest;3.000\n"


@pytest.fixture
def tables(tmp_path):
    def tables(content, name="a.csv"):
        (path := tmp_path / "kept").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(tables_in(name, path, kind_of(name, path), "en").values())

    return tables


def rows(table):
    return list(table.frame[["Region", "Amount"]].itertuples(index=False, name=None))


SAME_TABLE = {
    "plain": PLAIN,
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "spaces after commas": PLAIN.replace(",", ", "),
    "decimal commas": GERMAN,
    "excel's hint": "sep=;\n" + GERMAN,
    "title": "Sales, all regions\n\n" + PLAIN.replace("Amount", "Amount,Note").replace("0\n", "0,x\n"),
    "padded title": '"Sales\nreport",\n,\n' + PLAIN,
    "settings": "Period,2026\nOwner,Finance\n\n" + PLAIN,
    "total": PLAIN + "Total,4261.25\n",
    "total without a label": PLAIN + ",4261.25\n",
    "total in chinese": PLAIN + "\n合计,4261.25\n",
    "total on top": PLAIN.replace("Amount\n", "Amount\nTotal,4261.25\n"),
    "subtotals": PLAIN.replace("80\n", "80\nQ1 total,1280.5\n") + "Q2 total,2980.75\nGrand Total,4261.25\n",
    "total, average and source": PLAIN + "Total,4261.25\nAverage,1065.31\n\nSource: the ledger\n",
    "everything at once": "Umsatz 2026\n\n" + GERMAN + "Summe;4.261,25\n;\n",
    "blank rows": PLAIN.replace("80\n", "80\n,\n\n") + ",\n,\n",
    "joined files": PLAIN.replace("80\n", "80\nRegion,Amount\n"),
    "separator at each row's end": PLAIN.replace("\n", ",\n").replace("Amount,", "Amount"),
    "dollars": 'Region,Amount\nNorth,"$1,200.50"\nSouth,$80\nNorth,($19.25)\nWest,"$3,000"\nTotal,"$4,261.25"\n',
    "french": "Region;Amount\nNorth;1\u202f200,50 €\nSouth;80 €\nNorth;\u221219,25 €\nWest;3\xa0000 €\n",
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "swiss": "Region;Amount\nNorth;1'200.50\nSouth;80\nNorth;-19.25\nWest;3'000\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_however_it_was_saved_it_is_the_same_table(tables, text):
    [table] = tables(text)

    assert rows(table) == ROWS
    assert not table.doubts + table.faults


@pytest.mark.parametrize(
    "text",
    [
        "Company,Country,Revenue\nShell,UK,300\nBP,UK,200\nTotal,France,210\n",
        "Shop,Sales\nAldi,5\nLidl,7\nTotal Wine,9\nZara,4\n",
        "Step,Size\na,1\nb,1\nc,2\nd,4\n",
        "Name,Age,Town\nAna,31,Riga\nBo,,\n",
        "Region,2025,2026\nNorth,1,2\nSouth,3,4\n",
        ",Height,Weight\nAna,170,60\nBo,180,81\n",
        "Name\nAna\nBo\n",
    ],
)
def test_data_that_only_looks_like_decoration_stays(tables, text):
    [table], plain = tables(text), pd.read_csv(io.StringIO(text))

    assert table.frame.set_axis(plain.columns, axis=1).equals(plain)
    assert not table.faults


def test_hundreds_of_subtotals_and_gaps_are_left_out(tables):
    groups = (f"g{n},{n}\ng{n},7\ng{n} Total,{n + 7}\n,\n" for n in range(1, 201))
    [table] = tables("Region,Amount\n" + "".join(groups) + "Grand Total,21500\n")

    assert (len(table.frame), table.frame["Amount"].sum()) == (400, 21500)
    assert not table.faults


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,b\n00501,x\n10001,y\n", ["00501", "10001"]),
        ("a,b\nEU,1\nNA,N/A\nAPAC,3\n", ["EU", "NA", "APAC"]),
        ("a;b\n1.2.3;1.000,5\n4.5.6;2\n", ["1.2.3", "4.5.6"]),
        ("a,b\n12%,x\n7.5%,y\n", [12, 7.5]),
        ("a,b\nNone,0\nBasic,40\n", ["None", "Basic"]),
        ("a,b\n８００．５,x\n300,y\n", [800.5, 300]),
        ("b,a\nx,1.2k\ny,3\nz,4\n", ["1.2k", "3", "4"]),
        ("a,b\nkg,-\n4,x\n5,y\n", [4, 5]),
        ("a,b\n4,x\nabout 6,y\n5,z\n", ["4", "about 6", "5"]),
        ("a,b\n12.50-,x\n1e-3,y\n-$4,z\n", [-12.5, 0.001, -4]),
        ("a,b\n1 Feb 2026,1\n13-Feb-2026,2\n", [datetime(2026, 2, 1), datetime(2026, 2, 13)]),
        ("a,b\n2026年2月1日,1\n2026/2/13,2\n", [datetime(2026, 2, 1), datetime(2026, 2, 13)]),
        ("a,b\n4,x\n-,y\n5,z\n", [4, 5]),
        ("a\n1,5\n2,25\n", [1.5, 2.25]),
        ("a;b\n01.02.2026;1.000,5\n13.02.2026;2\n", [datetime(2026, 2, 1), datetime(2026, 2, 13)]),
        ('a\tb\n"big" one\t1\n5" nail\t2\n', ['"big" one', '5" nail']),
    ],
)
def test_values_mean_what_was_written(tables, text, values):
    assert tables(text)[0].frame["a"].dropna().tolist() == values


@pytest.mark.parametrize(
    ("header", "names"),
    [("day, wind ,gusts", ["day", "wind", "gusts"]), ("day,wind,wind ", ["day", "wind", "wind (2)"])],
)
def test_spaces_beside_the_names_of_columns_go(tables, header, names):
    (table,) = tables(f"{header}\nMon,3,5\nTue,4,9\n")
    assert list(table.frame.columns) == names


def test_a_first_row_of_data_is_not_taken_for_a_header(tables):
    assert tables(PLAIN.partition("\n")[2])[0].frame["B"].tolist() == [amount for _, amount in ROWS]


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("a;b\nx;1.234\ny;5\n", "1.234 was read as 1234"),
        ("a,b\n01/02/2026,1\n01/03/2026,2\n", "01/03/2026 was read with the month first"),
    ],
)
def test_a_guess_is_never_silent(tables, text, doubt):
    assert doubt in tables(text)[0].doubts[0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [(PLAIN + "East,1,200\n", "row 6 has more cells"), (PLAIN + '"East,1\nWest,2\n', "in row 6, a quotation mark")],
)
def test_a_broken_row_is_named(tables, text, reason):
    with pytest.raises(Unreadable, match=reason):
        tables(text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("部门,金额\r\n销售部,100\r\n", "gbk"),
        ("Empfänger,Betrag\r\nMüller,100\r\n", "cp1252"),
        ("部署,金額\r\n営業部①,100\r\n", "cp932"),
        ("Отдел,Сумма\r\nПродажи,100\r\n", "cp1251"),
    ],
)
def test_text_is_read_as_windows_saves_it(tables, text, encoding):
    assert tables(text.encode(encoding))[0].frame.to_csv(index=False, lineterminator="\r\n") == text


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (PLAIN + "Total,4000\n", "the total in B6 is 4000, but B2:B5 adds up to 4261.25"),
        (PLAIN + ",4200\n", "the total in B6 is 4200, but B2:B5 adds up to 4261.25"),
        (PLAIN + "East,#REF!\n", "errors count as blank: B6 #REF!"),
    ],
)
def test_what_does_not_add_up_is_named_by_its_cells(tables, text, fault):
    [table] = tables(text)

    assert (table.faults, table.frame["Amount"].sum()) == ([fault], 4261.25)


def test_a_total_may_be_rounded_and_may_stand_beside_an_average(tables):
    [table] = tables("Item,Price,Amount\na,2,1200.4\nb,9,800.4\nc,4,1000.4\nTotal,5,3001\n")

    assert (len(table.frame), table.faults) == (3, [])


def test_what_follows_the_total_is_a_table_of_its_own(tables):
    items, rest = tables(PLAIN + "Total,4261.25\nPaid so far,1000\n")

    assert (rows(items), rows(rest)) == (ROWS, [("Paid so far", 1000)])


def test_words_among_numbers_are_kept_beside_them(tables):
    [table] = tables(PLAIN + "East,pending\n")

    assert (table.frame["Amount"].sum(), table.frame["Amount (text)"].dropna().tolist()) == (4261.25, ["pending"])


def test_every_sheet_of_a_workbook_is_loaded_as_it_looks(tables):
    def adjust(book):
        book["Merged"].merge_cells("A2:A3")
        book["Old"].sheet_state = "hidden"

    content = workbook(
        adjust,
        Sales=[
            [],
            [None, "Sales 2026"],
            [],
            *([None, *row] for row in [("Region", "Amount"), *ROWS, ("Sum", 4261.25)]),
        ],
        Empty=[],
        Merged=[("Region", "Amount"), ("North", 1.234), (None, "1,000.50"), ("South", 2)],
        Old=[("Region", "Amount"), ("East", 1), ("West", "=B2*2")],
    )
    sales, merged, old = tables(content, "book.xlsx")

    assert rows(sales) == ROWS
    assert rows(merged) == [("North", 1.234), ("North", 1000.5), ("South", 2)]
    assert rows(old) == [("East", 1), ("West", 2)]
    assert "Its sheet is hidden." in old.remarks


RECORDS = [{"Region": region, "Amount": amount} for region, amount in ROWS]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + json.dumps(RECORDS),
        "\r\n".join(map(json.dumps, RECORDS)) + "\r\n\r\n",
        json.dumps({"ok": True, "result": {"rows": RECORDS}}),
        pd.DataFrame(RECORDS).to_json(orient="split"),
        json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    ],
)
def test_json_in_its_usual_shapes(tables, text):
    [table] = tables(text, "a.json")

    assert rows(table) == ROWS


@pytest.mark.parametrize("form", ["csv", "parquet"])
async def test_a_long_table_is_described_in_a_few_lines_and_is_no_evidence_for_a_figure(tmp_path, form):
    frame = pd.DataFrame({"Region": ["North", "South"] * 5000, "Amount": range(10_000)})
    content = frame.to_csv(index=False).encode() if form == "csv" else frame.to_parquet()
    [table] = (await read_file(f"a.{form}", content, files := Folder(tmp_path), Recipient(10_000))).attachments

    assert (table.form, table.whole, tokens_in(table.text) < 100) == ("table", False, True)
    assert all(part in table.text for part in ("10,000 rows", f'tables["a.{form}"]', "'North', 'South'"))
    assert "9999" not in (await pages_of(table, files))[0].text
    assert (await files.path(table.id)).read_bytes() == content


async def test_many_wide_sheets_are_described_within_the_room(tmp_path):
    sheet = [[f"measure {number}" for number in range(60)], range(60), range(1, 61)]
    content = workbook(**{f"Week {number}": sheet for number in range(12)})
    [table] = (await read_file("a.xlsx", content, Folder(tmp_path), Recipient(700))).attachments

    assert tokens_in(table.text) <= 700
    assert "a.xlsx/Week 11" in table.text
