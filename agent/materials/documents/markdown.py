"""Markdown, which Word, PowerPoint and HTML are read into as well."""

import re
from collections.abc import Iterator, Sequence

from agent.materials.documents.types import Document, Heading, Page

_MARKED = re.compile(r"^(?:(```|~~~)|(#{1,6}) (.*)|(\S.{0,200})\n(?:(={3,})|-{3,})$)", re.MULTILINE)


def read_markdown(text: str) -> Document:
    return Document((Page(None, text),), tuple(_headings(text)))


def table(rows: Sequence[Sequence[str]], *, keep_empty_columns: bool = False) -> str:
    """A line for each row. Rows and columns that hold nothing only space a table out, and are left out."""
    rows = [row for row in rows if any(cell.strip() for cell in row)]
    used = sorted({column for row in rows for column, cell in enumerate(row) if keep_empty_columns or cell.strip()})
    lines = [[_cell(row[column]) if column < len(row) else "" for column in used] for row in rows]
    if lines:
        lines.insert(1, ["---"] * len(used))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def _headings(text: str) -> Iterator[Heading]:
    front_matter = text.find("\n---\n") + 5 if text.startswith("---\n") else 0
    open_fence = None
    for found in _MARKED.finditer(text, front_matter):
        fence, hashes, title, underlined, doubly = found.groups()
        if fence and open_fence in (None, fence):
            open_fence = None if open_fence else fence
        elif not fence and not open_fence and (title := (title or underlined or "").strip(" #*")):
            yield Heading(title[:200], len(hashes) if hashes else 1 if doubly else 2, None, found.start())
