"""FinanceBench's questions, with nothing attached and every filing in the library. A judge reads the prose golds."""

from pathlib import Path

from benchmarks.accuracy.rows import by_lot
from benchmarks.checking import reserved
from benchmarks.checking.rows import Row
from bots.service.library.adding import add
from storage.documents import EVERYONE
from storage.sql.database import locate
from storage.store import open_store

NAME = "financebench"


def rows(data: Path, half: str, count: int) -> list[Row]:
    lines = kept = reserved.financebench(folder := data / NAME)
    if half == "tune":
        lines = [line for line in by_lot(reserved.with_filings(folder)) if line not in kept][:count]
    return [
        Row(
            f"library-{line['financebench_id']}",
            "library",
            line["doc_name"],
            (line["question"],),
            gold=line["answer"],
            judged=True,
        )
        for line in lines
    ]


async def library(data: Path, folder: Path) -> dict[str, str]:
    """The settings that reach it. It is kept in `folder`, so a filing is read only in the first round."""
    (home := folder.resolve() / "library").mkdir(parents=True, exist_ok=True)
    async with open_store(locate(home, None), home) as store:
        for path in sorted((data / NAME / "pdfs").glob("*.pdf")):
            await add(store.documents, EVERYONE, path.name, path)
    return {"MULLOVER_DATA_DIR": str(home)}
