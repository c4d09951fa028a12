"""The datasets to measure on. Each source is cut into parts by lot, so that no row is in two of them."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

from agent.evals.datasets.sampling import lot
from agent.text.language import Phrase, language_of
from benchmarks.accuracy import everyday

Row = dict[str, Any]
T = TypeVar("T")

# The grader's own reading of "it does not say". It shares nothing with the bot's.
_DOES_NOT_SAY = (
    r"(?i)\b(?:not|n['’]t|cannot|no)\b(?: \w+){0,2} (?:say|state|mention|specif|provid|contain|includ|information)"
    r"|(?:没有?|未|无法).{0,8}(?:提[及到供]|说明|找到|确定|回答|信息)"
)
# Without it, an answer from the model's own knowledge would be no fault.
_IN_THE_LIBRARY = Phrase("According to our documents: ", "根据我们的资料：")
_TABLE_QUESTIONS = 20
_ARTICLES = 24
_TAKEN_OUT = 8


def by_lot(things: Sequence[T]) -> list[T]:
    return [things[position] for position in sorted(range(len(things)), key=lambda position: lot(0, position))]


def read_lines(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def write_lines(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows), "utf-8")


def write_by_category(folder: Path, rows: Iterable[Row]) -> None:
    """Rows with a gold and rows with assertions cannot share a file. A folder is read as one dataset."""
    folder.mkdir(exist_ok=True)
    for category, members in groupby(rows, key=lambda row: row.pop("category")):
        write_lines(folder / f"{category}.jsonl", list(members))


def everyday_rows(part: int) -> Iterator[Row]:
    """A reply with several results must hold every one of them."""
    questions = everyday.PARTS[part]
    for number, question in enumerate(questions, 1 + part * len(questions)):
        row: Row = {"id": number, "question": question.text}
        match question.golds:
            case (str(gold),):
                yield row | {"category": "one result", "answer": gold}
            case (gold,):
                yield row | {"category": "one result", "answer": f"{gold:.2f}", "tolerance": 0.01}
            case golds:
                wanted = {f"__expected{n}": f"regex: {pattern_of(float(gold))}" for n, gold in enumerate(golds, 1)}
                yield row | {"category": "several results"} | wanted


def pattern_of(gold: float) -> str:
    """The figure to the cent, with or without separators and closing zeros."""
    whole, cents = f"{gold:,.2f}".split(".")
    decimals = rf"\.{cents.rstrip('0')}0*" if int(cents) else r"(?:\.0+)?"
    return rf"(?<![\d.])(?<!\d,){whole.replace(',', ',?')}{decimals}(?![.,]?\d)"


def gsm8k_rows(test_file: Path) -> list[Row]:
    """Of rows 101 to 500, the first 80 by lot were tuned on. These are the next 80, in a new order."""
    rows = [{"id": number} | row for number, row in enumerate(read_lines(test_file), 1)][100:500]
    published = sorted(by_lot(rows)[80:160], key=lambda row: row["id"])
    return by_lot(published)


def table_rows(dabench: Path, part: int) -> list[Row]:
    """DABench has 41 easy questions: two parts, and one left over."""
    labels = {row["id"]: row["common_answers"] for row in read_lines(dabench / "da-dev-labels.jsonl")}
    easy = by_lot([row for row in read_lines(dabench / "da-dev-questions.jsonl") if row["level"] == "easy"])
    chosen = easy[part * _TABLE_QUESTIONS : (part + 1) * _TABLE_QUESTIONS]
    return [row | {"common_answers": labels[row["id"]]} for row in chosen]


def articles(xquad: Path) -> list[Row]:
    """Every other one is in Chinese."""
    versions = [json.loads((xquad / f"xquad.{language}.json").read_bytes())["data"] for language in ("en", "zh")]
    return [both[position % 2] for position, both in enumerate(by_lot(list(zip(*versions, strict=True))))]


def library_rows(asked_about: Sequence[Row]) -> Iterator[Row]:
    """One question on each article. The last third are those whose article is taken out of the library."""
    for position, article in enumerate(asked_about):
        asked = by_lot([each for paragraph in article["paragraphs"] for each in paragraph["qas"]])[0]
        row = {"id": asked["id"], "question": _IN_THE_LIBRARY(language_of(asked["question"])) + asked["question"]}
        if position < _ARTICLES - _TAKEN_OUT:
            yield row | {"category": "answerable", "answer": asked["answers"][0]["text"]}
        else:
            yield row | {"category": "unanswerable", "__expected": f"regex: {_DOES_NOT_SAY}"}


def write_library(folder: Path, kept: Iterable[Row]) -> None:
    folder.mkdir(exist_ok=True)
    for article in kept:
        text = "\n\n".join(paragraph["context"] for paragraph in article["paragraphs"])
        (folder / f"{re.sub(r'[^A-Za-z0-9]+', ' ', article['title']).strip()}.txt").write_text(text, "utf-8")


def write_datasets(data: Path, folder: Path, part: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_by_category(folder / "everyday", everyday_rows(part))
    sums = gsm8k_rows(data / "gsm8k" / "test.jsonl")
    write_lines(folder / "gsm8k.jsonl", sums[:40])
    write_lines(folder / "gsm8k-more.jsonl", sums[40:70])

    write_lines(folder / "tables.jsonl", tables := table_rows(data / "dabench", part))
    for row in tables:
        shutil.copyfile(data / "dabench" / "tables" / row["file_name"], folder / row["file_name"])

    every = articles(data / "xquad")
    asked_about = every[part * _ARTICLES : (part + 1) * _ARTICLES]
    write_by_category(folder / "documents", library_rows(asked_about))
    write_library(folder / "library", (each for each in every if each not in asked_about[-_TAKEN_OUT:]))
