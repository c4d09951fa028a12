"""The figures of docs/checking.md: recorded GPT-4 answers to FinanceBench, checked by code alone.

    python -m benchmarks.figures accuracy PATH/TO/financebench [--half tuned] [--show]
    python -m benchmarks.figures time PATH/TO/financebench

The folder is FinanceBench's repository, with `data`, `results` and `pdfs`. No model is called.
"""

import argparse
import json
import random
import re
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pypdfium2

from agent.checks.evidence import Evidence
from agent.checks.looking_up import looked_up
from agent.checks.sentences import sentences_of
from agent.types import Check, Question, Source, Verdict

# Found apart from the reader under test, so that a number which it overlooks counts as a miss.
_NUMBER = re.compile(r"(?<![\w.,])\d+(?:,\d{3})*(?:\.\d+)?(?![\w-]|[.,]\d)")
_NO_AMOUNT = re.compile(r"(?:19|20)\d\d|\d\d?\.")  # a year, or a list's number
_SLIPS = 5  # for each reply
_WORDS, _PAGES = 2000, 300


@dataclass(frozen=True)
class Case:
    name: str
    company: str
    reply: str
    evidence: Evidence


def correct_replies(folder: Path) -> list[Case]:
    questions = {row["financebench_id"]: row for row in _rows(folder / "data" / "financebench_open_source.jsonl")}
    cases = []
    for path in sorted((folder / "results").glob("gpt-4*_oracle*.jsonl")):
        for row in _rows(path):
            if row["label"] == "Correct Answer" and (asked := questions.get(row["financebench_id"])):
                pages = (Source(page["doc_name"], "", page["evidence_text_full_page"]) for page in asked["evidence"])
                evidence = Evidence(Question(asked["question"]), tuple(pages))
                name = f"{path.stem}/{row['financebench_id']}"
                cases.append(Case(name, asked["company"], str(row["model_answer"]), evidence))
    return cases


def half_of(cases: Sequence[Case], half: str) -> list[Case]:
    """The companies go to the two halves in turn, by name."""
    companies = sorted({case.company for case in cases})[half == "reported" :: 2]
    return [case for case in cases if case.company in companies]


def slips(case: Case) -> Iterator[tuple[str, str]]:
    """The reply with one digit of one amount changed, and that amount."""
    chance = random.Random(case.name)
    amounts = [
        number
        for number in _NUMBER.finditer(case.reply)
        if not _NO_AMOUNT.fullmatch(number[0] + "." * _opens_item(case.reply, number))
    ]
    for number in chance.sample(amounts, min(_SLIPS, len(amounts))):
        at = chance.choice([at for at in range(*number.span()) if case.reply[at].isdecimal()])
        digits = "123456789" if at == number.start() else "0123456789"
        slipped = case.reply[:at] + chance.choice(digits.replace(case.reply[at], "")) + case.reply[at + 1 :]
        yield slipped, slipped[number.start() : number.end()]


def flagged(reply: str, evidence: Evidence) -> list[Check]:
    return [each.check for each in looked_up(sentences_of(reply), evidence) if not each.verdict.confirmed]


def accuracy(cases: Sequence[Case], show: bool = False) -> Iterator[str]:
    doubts = [flagged(case.reply, case.evidence) for case in cases]
    for case, checks in zip(cases, doubts, strict=True) if show else ():
        yield from (f"{check.verdict} {case.name}: {check.claim} ({check.evidence})" for check in checks)
    caught = [
        any(amount in check.claim for check in flagged(reply, case.evidence))
        for case in cases
        for reply, amount in slips(case)
    ]
    convicted = sum(any(check.verdict is Verdict.WRONG for check in checks) for checks in doubts)
    yield f"{len({case.company for case in cases})} companies, {len(cases)} replies labelled correct"
    yield f"One digit changed, and that figure is flagged: {_share(sum(caught), len(caught))}"
    yield f"Correct replies with a figure flagged: {_share(sum(map(bool, doubts)), len(cases))}"
    yield f"  with a figure called wrong: {_share(convicted, len(cases))}"


def timings(folder: Path, runs: int = 7) -> Iterator[str]:
    """Recorded replies end to end, against their evidence and other pages of the filings. Indexing is included."""
    cases = correct_replies(folder)
    random.Random(0).shuffle(cases)
    reply, pages = "", {}
    while len(reply.split()) < _WORDS:
        reply += (case := cases.pop()).reply + "\n\n"
        pages |= dict.fromkeys(page.text for page in case.evidence.pages)
    texts = [*pages, *islice(_filed_pages(folder), _PAGES - len(pages))]
    copies = [
        (
            _renumbered(reply, copy),
            [Source(f"filing {copy}", "", _renumbered(text, copy), page) for page, text in enumerate(texts, 1)],
        )
        for copy in range(10)
    ]
    apart = [_seconds_for(*copy, runs) for copy in copies]
    together = _seconds_for("".join(text for text, _ in copies), [page for _, pages in copies for page in pages], runs)
    yield f"{len(reply.split()):,} words against {len(texts):,} pages: {1000 * apart[0]:,.0f} ms"
    # Other digits break the sums of the nine copies, which makes them dearer than the first at any size.
    yield f"With nine renumbered copies: {sum(apart):.2f} s one by one, and {together:.2f} s as one reply"
    yield f"Ten times the size takes {10 * together / sum(apart):.1f} times as long as the mean copy"


def _seconds_for(reply: str, pages: Sequence[Source], runs: int) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        flagged(reply, Evidence(Question(""), tuple(pages)))
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def _rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _opens_item(reply: str, number: re.Match[str]) -> bool:
    line = reply[reply.rfind("\n", 0, number.start()) + 1 : number.start()]
    return line.strip(" #*") in ("", "Step") and reply.startswith((". ", ":", ") "), number.end())


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def _filed_pages(folder: Path) -> Iterator[str]:
    for path in sorted((folder / "pdfs").glob("*.pdf")):
        with pypdfium2.PdfDocument(path) as filing:
            yield from (page.get_textpage().get_text_range() for page in filing)


def _renumbered(text: str, copy: int) -> str:
    """Each copy has amounts of its own, so that nothing learnt from one serves another."""
    digits = "123456789"
    swap = str.maketrans(digits, "".join(random.Random(copy).sample(digits, 9)) if copy else digits)
    return _NUMBER.sub(lambda number: number[0] if _NO_AMOUNT.fullmatch(number[0]) else number[0].translate(swap), text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("accuracy", "time"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=("tuned", "reported"), default="reported")
    parser.add_argument("--show", action="store_true", help="list each flag")
    arguments = parser.parse_args()
    if arguments.measure == "time":
        lines = timings(arguments.folder)
    else:
        lines = accuracy(half_of(correct_replies(arguments.folder), arguments.half), arguments.show)
    print(*lines, sep="\n")
