import io
import json
import zipfile

import pytest

from agent.materials.tables.readers import from_tools
from agent.materials.tables.readers.from_tools import find_rows

ROWS = [{"city": "Köln, DE", "sales": 2.5}, {"city": "上海", "sales": None}]
LISTS = [list(row.values()) for row in ROWS]


def read(text="", data=None):
    found = find_rows(text if isinstance(text, str) else json.dumps(text), json.dumps(data) if data else "", "r", 2000)
    bundle = zipfile.ZipFile(io.BytesIO(found.bundle)) if found.names else None
    return found, {name: json.loads(bundle.read(name)) for name in found.names}


@pytest.mark.parametrize(
    "result",
    [
        {"text": ROWS},
        {"text": {"data": {"statements": [{"sql": "SELECT", "rows": ROWS, "count": 2}]}}},
        {"text": {"columns": ["city", "sales"], "rows": LISTS}},
        {"text": {"meta": [{"name": "city"}, {"name": "sales"}], "data": LISTS}},
        {"text": "\n".join(json.dumps(row, indent=1) for row in ROWS)},
        {"text": f"Here they are:\n```json\n{json.dumps(ROWS)}\n```"},
        {"text": 'city,sales\r\n"Köln, DE",2.5\r\n上海,\r\n'},
        {"text": "city\tsales\nKöln, DE\t2.5\n上海\t"},
        {"text": "| city | sales |", "data": {"rows": ROWS}},
    ],
)
def test_rows_are_found_by_their_shape(result):
    found, tables = read(**result)
    assert tables == {"r": ROWS}
    assert '2 rows, in Python as tables["r"]:\ncity, sales\n"Köln, DE", 2.5\n上海, null' in found.shown


@pytest.mark.parametrize(
    "text",
    ["Hello, Ann.\nYes, it is.", "a,b\n1,2,3", "[1] A note", '{"rows": [{"a": 1}', "[" * 100_000, {"rows": []}, "37"],
    ids=range(7),
)
def test_other_text_has_none(text):
    assert read(text)[1] == {}


def test_each_statement_has_its_table_and_many_rows_keep_what_they_hold():
    assert read([{"rows": ROWS}, {"rows": []}, {"rows": [{"n": 1}]}])[1] == {"r": ROWS, "r_2": [{"n": 1}]}
    orders = [{"id": number, "items": ROWS} for number in range(30)]
    assert read(orders)[1] == {"r": orders}


def test_numbers_in_strings_become_numbers_but_codes_do_not():
    rows = [{"sum": "-2.50", "zip": "10115", "id": "9" * 25}, {"sum": "9007199254740993", "zip": "01067", "id": "1"}]
    assert read(rows)[1]["r"] == [rows[0] | {"sum": -2.5}, rows[1] | {"sum": 9007199254740993}]


def test_a_long_table_is_kept_whole_and_shown_in_part():
    found, tables = read([{"n": number} for number in range(900)])
    assert len(tables["r"]) == 900 and not found.is_cut
    assert found.shown.splitlines()[0] == '900 rows, all in Python as tables["r"]. Only the first 20 follow:'
    assert found.shown.splitlines()[1:] == ["n", *map(str, range(20))]


def test_wide_rows_share_the_room():
    found, tables = read([{"body": f"{number} " + "12345 " * 2000} for number in range(3)])
    assert 1500 < len(found.shown) <= 2000 and len(tables["r"][2]["body"]) > 12_000
    assert all(line.endswith("12345 …") for line in found.shown.splitlines()[2:])


def test_a_cut_is_noticed_whoever_made_it(monkeypatch):
    assert read({"rows": ROWS, "truncated": True})[0].is_cut and read({"hasMore": True, "items": ROWS})[0].is_cut
    assert not read({"rows": [{"truncated": True}], "truncated": False})[0].is_cut
    monkeypatch.setattr(from_tools, "MOST_ROWS", 2)
    assert not read(ROWS)[0].is_cut
    found, tables = read(ROWS * 2)
    assert found.is_cut and tables == {"r": ROWS}
