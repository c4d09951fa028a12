"""The rows that are kept for the published figures. Tune on none of them."""

from pathlib import Path

from benchmarks.accuracy.rows import Row, by_lot, read_lines


def dabench(folder: Path) -> list[Row]:
    """15 hard questions and 15 medium ones. The easy ones have been measured."""
    questions = by_lot(read_lines(folder / "da-dev-questions.jsonl"))
    return [row for level in ("hard", "medium") for row in [row for row in questions if row["level"] == level][:15]]


def financebench(folder: Path) -> list[Row]:
    """20 questions whose filing is at hand. The library's ranking has seen them all."""
    return by_lot(with_filings(folder))[:20]


def with_filings(folder: Path) -> list[Row]:
    questions = read_lines(folder / "data" / "financebench_open_source.jsonl")
    return [row for row in questions if (folder / "pdfs" / f"{row['doc_name']}.pdf").exists()]
