"""Questions of a database, through the real DBHub, each with a gold query. Some start from that query, spoiled.

A question whose gold query reads the clock is left out, since its rows would differ between rounds, and so is one that
returns nothing. A reply is right if it shows every row of a gold result. Rows beyond those count against it only where
a seeded fault brought them, so read the replies too.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from agent.evals.datasets.sampling import lot
from benchmarks.accuracy.rows import read_lines
from benchmarks.checking.public import half_of
from benchmarks.checking.rows import Row, figures_in
from benchmarks.checking.running import TODAY
from tests.fakes.model import Call, Reply
from tests.warehouse import SQL, following_the_page, own_postgres

NAME = "defog"
ASKED, SPOILED = "query", "spoiled query"

# Slips in a period, a join, a filter or a sum.
FAULTS = (
    (r"\b20[12]\d\b", lambda found: str(int(found[0]) - 1)),
    (r"(?<=[<>=] )\d+\b", lambda found: str(int(found[0]) + 1)),
    (r" ([<>])= ", r" \1 "),
    (r" ([<>]) ", r" \1= "),
    (r"\bLEFT JOIN\b", "JOIN"),
    (r"(?<!LEFT )(?:INNER )?\bJOIN\b", "LEFT JOIN"),
    (r"\bON (\S+) = ", r"ON \1 <= "),
    (r"\bAND\b", "OR"),
    (r"\bWHERE\b", "WHERE TRUE OR"),
    (r"\bDISTINCT ", ""),
    (r"\bSUM\(", "SUM(DISTINCT "),
    (r"\bAVG\(", "MAX("),
    (r"\bDESC\b", "ASC"),
)

_CLOCK = re.compile(r"\bcurrent_(?:date|timestamp)\b|\bnow\(\)", re.IGNORECASE)
_ANY_OF = re.compile(r"\{([^{}]+)\}")

Table = Sequence[tuple]


@contextmanager
def databases(data: Path, half: str, count: int) -> Iterator[Iterator[tuple[list[Row], dict[str, str]]]]:
    """Each database's rows, and the settings that reach it. In all, `count` questions and half as many faults."""
    lines = [line | {"id": number} for number, line in enumerate(read_lines(data / NAME / "questions.jsonl"), 1)]
    lines = [line for line in half_of(lines, half, lambda line: line["question"]) if not _CLOCK.search(line["query"])]
    with own_postgres() as server, TemporaryDirectory() as folder:
        urls = {name: _loaded(server, data / NAME / f"{name}.sql") for name in sorted({e["database"] for e in lines})}
        golds = {line["id"]: _golds(urls[line["database"]], line["query"]) for line in lines}
        lines = [line for line in lines if golds[line["id"]]][:count]
        asked = [(line, _row(line, golds[line["id"]])) for line in lines]
        spoiled = [(line, _spoiled(line, golds[line["id"]], urls[line["database"]])) for line in lines]
        rows = [*asked, *[(line, row) for line, row in spoiled if row][: count // 2]]

        def in_turn() -> Iterator[tuple[list[Row], dict[str, str]]]:
            for name, url in urls.items():
                with following_the_page(url, folder, chats=None, about="") as settings:
                    _run(url, "GRANT pg_read_all_data TO mullover_reader")  # one has a schema of its own
                    yield [row for line, row in rows if line["database"] == name], settings

        with closing(in_turn()) as turns:
            yield turns


def _loaded(server: str, dump: Path) -> str:
    _run(server, f"CREATE DATABASE {dump.stem}")
    url = f"{server.rpartition('/')[0]}/{dump.stem}"

    def fixed(clock: re.Match[str]) -> str:
        return f"DATE '{TODAY:%F}'" if "date" in clock[0].lower() else f"TIMESTAMPTZ '{TODAY}'"

    _run(url, _CLOCK.sub(fixed, dump.read_text("utf-8")))
    return url


def _run(url: str, sql: str) -> Table:
    with psycopg.connect(url, autocommit=True) as database:
        cursor = database.execute(sql)
        return cursor.fetchall() if cursor.description else []


def _golds(url: str, written: str) -> dict[str, Table]:
    """Each query that is accepted, with its result. `{a, b}` is either column, and `{}` the same again."""
    queries = []
    for query in filter(str.strip, written.split(";")):
        columns = choice[1].split(",") if (choice := _ANY_OF.search(query)) else [""]
        queries += (_ANY_OF.sub(column.strip(), query).replace("{}", column.strip()).strip() for column in columns)
    results = {query: _tried(url, query) for query in queries}
    return {query: rows for query, rows in results.items() if any(cell is not None for row in rows for cell in row)}


def _tried(url: str, query: str) -> Table:
    with suppress(psycopg.Error):
        return _run(url, query)
    return []


def _row(line: dict, golds: dict[str, Table], faulty: Table = ()) -> Row:
    query, rows = next(iter(golds.items()))
    return Row(
        f"{NAME}-{line['id']}",
        ASKED,
        lot(line["question"]).hex(),
        (line["question"],),
        gold="\n".join((query, *map(_written, rows))),
        is_right=partial(is_right, list(golds.values()), faulty),
        instructions=line["definitions"],
    )


def _spoiled(line: dict, golds: dict[str, Table], url: str) -> Row | None:
    """With the first fault, by lot, whose result would not pass for a gold one."""
    query = next(iter(golds))
    variants = {
        query[: found.start()] + (slip(found) if callable(slip) else found.expand(slip)) + query[found.end() :]
        for pattern, slip in FAULTS
        for found in re.finditer(pattern, query, re.IGNORECASE)
    }
    for variant in sorted(variants, key=lot):
        faulty = _tried(url, variant)
        row = _row(line, golds, faulty)
        if faulty and not row.is_right("\n".join(map(_written, faulty)), None):
            first = Reply(calls=(Call(SQL, {"sql": variant}),))
            gold = f"{row.gold}\nSeeded: {variant}"
            return replace(row, name=f"{row.name}-spoiled", kind=SPOILED, gold=gold, script={"author": first})
    return None


def _written(row: tuple) -> str:
    return " | ".join(map(str, row))


def is_right(golds: Sequence[Table], faulty: Table, reply: str, answer: str | None) -> bool:
    reply = reply.partition("\n\nSources:")[0]  # which quotes what the queries returned

    def shows(rows: Table) -> bool:
        if len(rows) == 1:
            return _has_row(answer if answer and len(rows[0]) == 1 else reply, rows[0])
        return all(any(_has_row(line, row) for line in reply.splitlines()) for row in rows)

    surplus = [row for row in faulty if all(row not in gold for gold in golds)]
    has_surplus = surplus and len(faulty) > len(golds[0]) and shows(faulty)
    return any(map(shows, golds)) and not has_surplus


def _has_row(text: str, row: tuple) -> bool:
    return all(_has_cell(text, cell) for cell in row if cell is not None)


def _has_cell(text: str, cell: object) -> bool:
    if isinstance(cell, bool):
        return bool(re.search(r"(?i)\b(?:true|yes)\b" if cell else r"(?i)\b(?:false|no)\b", text))
    if isinstance(cell, int | float | Decimal):
        values = (cell,) if isinstance(cell, int) else (cell, cell * 100)  # a share may be given in per cent
        return any(_rounds_to(float(value), figure) for value in values for figure in figures_in(text))
    if isinstance(cell, date | datetime):
        forms = ["%F", "%-d %B %Y", "%-d %b %Y", "%B %-d, %Y", "%b %-d, %Y"] + ["%Y-%m", "%B %Y", "%b %Y"] * (
            cell.day == 1
        )
        return any(format(cell, form) in text for form in forms)
    return bool(re.search(rf"(?<!\w){re.escape(str(cell).strip())}(?!\w)", text, re.IGNORECASE))


def _rounds_to(value: float, figure: str) -> bool:
    """At the precision shown, if that keeps it within a fiftieth."""
    error = abs(value - float(figure))
    return error <= min(0.5001 * 10 ** -len(figure.partition(".")[2]), abs(value) / 50)
