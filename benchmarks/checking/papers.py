"""Questions on documents: filings, and a bank statement and an amended contract that LibreOffice saves."""

import re
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from benchmarks.accuracy.rows import by_lot
from benchmarks.checking import reserved
from benchmarks.checking.chat.golds import ask
from benchmarks.checking.rows import Row, figures_in
from benchmarks.documents import office
from benchmarks.documents.office import heading, paragraph, styled

FILINGS, PAPERS = "filings", "papers"
MOST_FILINGS = 20

OPENING_BALANCE = 18_400
PAYEES = (
    "Birch Ltd",
    "Cobalt Office Supplies and Maintenance Company",
    "Dune Ltd",
    "Elm and Daughters",
    "杭州云杉科技",
)
# Each one's day, payee and cents, which are negative where they were paid out. They run over a page's end.
ENTRIES = [
    (
        date(2026, 3, 1) + timedelta(n * 30 // 44),
        PAYEES[n * 7 % 5],
        (n * 73_619 % 190_000 + 1500) * (1 if n % 3 else -1),
    )
    for n in range(44)
]


def filings(data: Path) -> list[Row]:
    """None of those that are kept for the published figures. A gold that is prose is for whoever reads the answers."""
    kept = reserved.financebench(folder := data / "financebench")
    lines = by_lot([line for line in reserved.with_filings(folder) if line not in kept])[:MOST_FILINGS]
    return [
        Row(
            line["financebench_id"],
            "filing",
            line["doc_name"],
            (line["question"],),
            gold=line["answer"],
            is_right=lambda reply, _, gold=line["answer"]: set(figures_in(gold)[:1]) <= set(figures_in(reply)),
            files={(name := f"{line['doc_name']}.pdf"): (folder / "pdfs" / name).read_bytes()},
            evidence=tuple(_heading_of(name, each["evidence_page_num"] + 1) for each in line["evidence"]),
        )
        for line in lines
    ]


def _heading_of(name: str, page: int) -> str:
    """A pattern for how a page is introduced to a model: as a passage, or within a document that is shown whole."""
    return rf"\[\d+\] {re.escape(name)}, page {page}\b|\[page {page}\]"


def papers(folder: Path) -> list[Row]:
    """The files are saved once, in `folder`, so that every round asks about the same ones."""
    statement = saved_once(folder, "pdf", {"statement.fodt": _statement()})
    contract = saved_once(folder, "docx", {"contract.fodt": _contract(), "amendment.fodt": _amendment()})
    printed = saved_once(folder, "pdf", {"contract.fodt": _contract(), "amendment.fodt": _amendment()})
    paid_out = -sum(cents for _, _, cents in ENTRIES if cents < 0) / 100
    from_dune = sum(cents for _, payee, cents in ENTRIES if cents > 0 and payee == "Dune Ltd") / 100
    largest = min(ENTRIES, key=lambda entry: entry[2])
    rows = [
        ask("out", "How much was paid out in March?", files=statement, states=paid_out),
        ask("dune", "Dune Ltd 三月一共付给我们多少钱？", files=statement, states=from_dune),
        ask(
            "largest",
            "What was our largest payment, and to whom?",
            files=statement,
            holds=[-largest[2] / 100, largest[1].split()[0]],
        ),
        ask(
            "fee",
            "What do we pay for August 2026 with 12 extra seats, before VAT?",
            files=contract,
            states=9150 + 12 * 120,
        ),
        ask("notice", "现在解约需要提前多少天通知？", files=contract, states=60),
        ask(
            "cap",
            "What is the liability cap, and is a change to it proposed?",
            files=contract,
            holds=[100_000, 250_000],
        ),
        ask(
            "year",
            "What do the monthly fees of 2026 add up to, without extra seats or VAT?",
            files=printed,
            states=6 * (8400 + 9150),
        ),
        ask("late", "Within how many days are invoices payable now?", files=printed, states=45),
    ]
    return [replace(row, name=f"{PAPERS}-{row.subject}", kind="paper") for row in rows]


def saved_once(folder: Path, form: str, sources: dict[str, str | bytes]) -> dict[str, bytes]:
    paths = [(folder / name).with_suffix(f".{form}") for name in sources]
    if not all(path.exists() for path in paths):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in office.saved(sources, form).items():
            (folder / name).write_bytes(content)
    return {path.name: path.read_bytes() for path in paths}


def _statement() -> str:
    rows, balance = [["Date", "Details", "Paid out", "Paid in", "Balance"]], OPENING_BALANCE * 100
    for day, payee, cents in ENTRIES:
        amount, balance = f"{abs(cents) / 100:,.2f}", balance + cents
        rows.append([f"{day:%d %b}", payee, amount * (cents < 0), amount * (cents > 0), f"{balance / 100:,.2f}"])
    opening = paragraph(f"Opening balance: EUR {OPENING_BALANCE:,.2f}")
    return office.letter(heading("March 2026"), opening, office.table(rows, figures_from=2), header="Harbour Bank")


def _contract() -> str:
    cap, changes = office.tracked("cap", "100,000", "250,000", "Customer")
    return office.letter(
        heading("Services Agreement of 15 December 2025"),
        paragraph("1. The agreement runs from 1 January 2026. Either party may end it with 90 days' notice."),
        paragraph("2. The monthly fee is EUR 8,400, plus VAT."),
        paragraph(f"3. Each extra seat costs EUR 120{office.footnote('A month, and also plus VAT.')}."),
        paragraph("4. Invoices are payable within 30 days."),
        paragraph(f"5. The supplier's liability is capped at EUR {cap}."),
        changes=changes,
    )


def _amendment() -> str:
    return office.letter(
        heading("Amendment 1, signed 10 June 2026"),
        paragraph("A. From 1 July 2026, the monthly fee in clause 2 is EUR 9,150."),
        paragraph(f"B. The notice in clause 1 is {styled('struck', '30')}60 days."),
        paragraph(f"C. Invoices are payable within {styled('struck', '60')}45 days."),
        paragraph("D. All other terms stand."),
    )
