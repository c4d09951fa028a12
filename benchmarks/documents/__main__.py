"""Whether every number that a document shows reaches the model, on seeded files that LibreOffice saves.

    python -m benchmarks.documents --count 6

A number is read if it stands in the text whole, apart from its neighbours, and in a table also under its heading.
"""

import argparse
import asyncio
import random
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from agent.materials.documents import read_document
from agent.materials.documents.overview import whole_text
from benchmarks.documents import office
from benchmarks.documents.office import framed, paragraph, styled, text_box

PAYEES = ("Birch Ltd", "Cobalt Office Supplies and Maintenance Company", "杭州云杉科技", "Dune", "Elm and Daughters")


class Paper:
    """Parts with numbers of their own, and a note of where each stands."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._unused = self._random.sample(range(101, 99_999), 500)
        self.numbers: dict[str, str] = {}  # each one's kind of part
        self.headings: dict[str, str] = {}  # of those in tables

    def number(self, part: str, form: str = "") -> str:
        value = self._unused.pop()
        written = (form or self._random.choice(("{:,}", "{:,}.50", "{}"))).format(value)
        self.numbers[written] = part
        return written

    def sentences(self) -> list[str]:
        n = self.number
        return [
            paragraph(f"The fee is ${n('prose')} a month. 押金为{n('prose')}元。"),
            paragraph(f"A seat costs ${n('beside a raised mark')}{styled('raised', '1')}, before tax."),
            paragraph(f"Notice is {styled('struck', n('struck', '{}'))}{n('beside struck', '{}')} days."),
        ]

    def table(self, look: str, rows: int) -> str:
        lines = [["Payee", "Debit", "Credit", "Balance"]]
        for _ in range(rows):
            line = [self._random.choice(PAYEES), "", "", ""]
            for column in (self._random.choice((1, 2)), 3):
                line[column] = self.number(f"{look} table")
                self.headings[line[column]] = lines[0][column]
            lines.append(line)
        return office.table(lines, look)

    def chart(self) -> str:
        return office.chart("Returns", {name: int(self.number("chart", "{}")) for name in ("North", "South", "West")})

    def screenshot(self) -> str:
        return office.screenshot(f"Open orders: {self.number('picture')}")

    def letter(self) -> str:
        n = self.number
        change, changes = office.tracked("c", n("tracked", "{}"), n("tracked", "{}"), "Ann")
        first, second = (int(n("field", "{}")) for _ in range(2))
        self.numbers[total := str(first + second)] = "field"
        blocks = [
            *self.sentences(),
            paragraph(f"Rent is {n('beside a raised mark')}{office.footnote('It was ' + n('footnote'))} a year."),
            paragraph(f"The cap is {change} euros."),
            self.table("ruled", self._random.choice((6, 45))),
            self.table("open", 6),
            office.table(
                [["Item", "USD"], ["A", str(first)], ["B", str(second)], ["All", office.column_sum(2, total)]]
            ),
            framed(text_box(paragraph(f"Call {n('text box')} first.")), 1),
            framed(office.fraction(n("equation", "{}"), n("equation", "{}")), 1.5),
            framed(self.chart()),
            framed(self.screenshot()),
        ]
        self._random.shuffle(blocks)
        spaced = (
            block + paragraph("The parties have read the above, and agree to it in every part, as it is written.")
            for block in blocks
        )
        return office.letter(*spaced, header=f"Contract {n('header', '{}')}", changes=changes)

    def deck(self) -> str:
        return office.deck([text_box(*self.sentences()), self.chart()], [self.table("open", 5)], [self.screenshot()])


def is_read(number: str, heading: str | None, text: str) -> bool:
    if heading is None:
        return bool(re.search(rf"(?<![\d.,]){re.escape(number)}(?![.,]?\d)", text))
    columns: list[str] = []
    for line in text.splitlines():
        cells = [cell.strip() for cell in line.split("|")]
        columns = cells if heading in cells else columns
        if number in cells:
            return len(cells) == len(columns) and columns[cells.index(number)] == heading
    return False


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=6, help="letters, and as many decks")
    parser.add_argument("--seed", type=int, default=0, help="of the first")
    parser.add_argument("--keep", type=Path, help="a folder for the files")
    asked = parser.parse_args()
    seeds = range(asked.seed, asked.seed + asked.count)
    papers = {f"{kind}{seed}": Paper(seed) for kind in ("letter", "deck") for seed in seeds}
    letters = {f"{name}.fodt": paper.letter() for name, paper in papers.items() if name.startswith("letter")}
    decks = {f"{name}.fodp": paper.deck() for name, paper in papers.items() if name.startswith("deck")}
    files = office.saved(letters, "docx") | office.saved(decks, "pptx")
    files |= office.saved(files, "pdf")

    counts, lost = defaultdict(Counter), defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files.items():
            (path := (asked.keep or Path(scratch)) / name).write_bytes(content)
            text, paper = whole_text(await read_document(name, path)), papers[path.stem]
            for number, part in paper.numbers.items():
                is_named = part == "picture" and "[not read: " in text
                outcome = (
                    "read" if is_read(number, paper.headings.get(number), text) else "named" if is_named else "lost"
                )
                counts[path.suffix][outcome] += 1
                lost[path.suffix][part] += outcome == "lost"
    print("| Saved as | Numbers | Read | Named as unread | Lost |\n|---|--:|--:|--:|---|")
    for form, count in counts.items():
        detail = ", ".join(f"{part} {times}" for part, times in (+lost[form]).items())
        print(f"| {form} | {count.total()} | {count['read']} | {count['named']} | {detail or 0} |")


if __name__ == "__main__":
    asyncio.run(main())
