"""The set `team`: 40 requests that are only reported. They are model-written, and a program computes each gold."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.checking.papers import saved_once
from benchmarks.checking.rows import Row
from benchmarks.checking.team import database, documents, puzzles, several, threads, workbooks

NAME = "team"
KINDS = {
    "puzzle": puzzles,
    "thread": threads,
    "workbook": workbooks,
    "document": documents,
    "database": database,
    "several": several,
}
NEED_TOOLS = ("workbook", "database")  # the material of the others is whole in the prompt, so `cot` is asked too
_DRAFT_ENDINGS = {".xlsx": ".draft", ".docx": ".fodt", ".pdf": ".fodt"}


def rows(kind: str) -> list[Row]:
    """In each arm, with the drafts of their files. Every third goes to Slack, as do those that only Slack can carry."""
    asked = [
        replace(
            row,
            name=f"{NAME}-{kind}-{(subject := row.name.rpartition('-')[2])}",
            kind=f"{NAME}'s {kind}",
            subject=f"{NAME}-{subject}",
            on_slack=row.on_slack or position % 3 == 0,
        )
        for position, row in enumerate(KINDS[kind].rows())
    ]
    arms = ("verified",) if kind in NEED_TOOLS else ("verified", "cot")
    return [replace(row, name=f"{row.name}-{arm}", strategy=arm) for row in asked for arm in arms]


def parts(folder: Path) -> Iterator[tuple[list[Row], dict[str, str]]]:
    """Rows, with their settings. Only those on the database are offered its tool."""
    yield _with_saved_files([row for kind in KINDS if kind != "database" for row in rows(kind)], folder / NAME), {}
    yield rows("database"), serving_the_database(folder.resolve() / NAME)


def _with_saved_files(asked: Sequence[Row], folder: Path) -> list[Row]:
    drafts, saved = {Path(name): draft for row in asked for name, draft in row.files.items()}, {}
    for ending, before in _DRAFT_ENDINGS.items():
        sources = {path.stem + before: draft for path, draft in drafts.items() if path.suffix == ending}
        saved |= saved_once(folder, ending[1:], sources)
    return [replace(row, files={name: saved[name] for name in row.files}) for row in asked]


def serving_the_database(folder: Path) -> dict[str, str]:
    folder.mkdir(parents=True, exist_ok=True)
    if not (path := folder / "billing.db").exists():
        database.save(path)
    arguments = [str(Path(__file__).with_name("sql_server.py")), str(path)]
    entry = {"command": sys.executable, "args": ["-P", *arguments], "about": database.ABOUT}
    (listing := folder / "mcp.json").write_text(json.dumps({"mcpServers": {"billing": entry}}))
    return {"MULLOVER_MCP_FILE": str(listing)}
