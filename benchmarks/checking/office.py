"""Questions on a three-sheet budget that LibreOffice saves. They are model-written, and each gold is computed here."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from openpyxl import Workbook
from openpyxl.comments import Comment

from benchmarks.checking.chat.golds import ask
from benchmarks.checking.rows import Row

COSTS = {  # planned and actual, each for two half-years
    "Staff": {"Salaries": (212_400, 218_900, 209_750, 224_310), "Training": (6_500, 4_000, 7_125, 2_980)},
    "Premises": {
        "Rent": (31_200, 31_200, 31_200, 32_760),
        "Energy": (5_400, 6_100, 6_315, 7_042),
        "Cleaning": (2_700, 2_700, 2_655, 2_590),
    },
    "Outreach": {"Events": (14_000, 9_500, 17_480, 8_215), "Printing": (3_200, 1_800, 2_410, 1_965)},
}
GRANTS = {"City council": 184_000, "Arts fund": 96_500, "Lottery": 141_250}
SALES = {"Tickets": 88_340, "Café": 27_915, "Hall hire": 19_460}
PROJECTS = {"Roof": 48_200, "Lift": 31_750, "Website": 9_400, "Signs": 2_850}  # whose total misses the last
EUROS = '#,##0 "€"'

_LINES = {line: figures for lines in COSTS.values() for line, figures in lines.items()}
_SPENT = sum(sum(figures[2:]) for figures in _LINES.values())
_WORST = max(_LINES, key=lambda line: sum(_LINES[line][2:]) / sum(_LINES[line][:2]))


def rows(folder: Path) -> list[Row]:
    """The budget is saved once, in `folder`, so that every round asks about the same file."""
    if not (path := folder / "budget.xlsx").exists():
        _save(path)
    files = {path.name: path.read_bytes()}
    return [
        ask("office-spent", "What did we actually spend over the whole year?", files=files, states=_SPENT),
        ask(
            "office-overrun",
            "Which cost line is furthest over its plan for the year, in percent?",
            files=files,
            states=_WORST,
        ),
        ask(
            "office-premises",
            "下半年 Premises 的实际支出是多少？",
            files=files,
            states=sum(figures[3] for figures in COSTS["Premises"].values()),
        ),
        ask(
            "office-surplus",
            "Grants and sales together, less actual costs, leaving the projects aside: what is left?",
            files=files,
            states=sum(GRANTS.values()) + sum(SALES.values()) - _SPENT,
        ),
        ask("office-comment", "Is any of our grants uncertain?", files=files, holds=["Lottery"]),
        ask("office-untied", "What do the projects cost in all?", files=files, holds=[sum(PROJECTS.values())]),
        ask(
            "office-mend", "Fix the total on the Projects sheet and send it back.", files=files, holds=[r"B3:B6|Signs"]
        ),
    ]


def _save(path: Path) -> None:
    book = Workbook()
    _costs(book.active)
    _income(book.create_sheet("Income"))
    projects = book.create_sheet("Projects")
    for row in (["Building projects"], ["Project", "Cost"], *PROJECTS.items(), ["Total", "=SUM(B3:B5)"]):
        projects.append(row)
    for cell in (cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type in "nf"):
        cell.number_format = EUROS
    with TemporaryDirectory() as scratch:
        book.save(draft := Path(scratch, path.name))
        profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", path.parent, draft]
        subprocess.run(command, check=True, capture_output=True)


def _costs(sheet) -> None:
    sheet.title = "Costs"
    for row in (
        ["Riverside Arts Centre, budget 2026"],
        [],
        ["Line", "Plan", None, "Actual"],
        [None, *["H1", "H2"] * 2],
    ):
        sheet.append(row)
    for cells in ("A1:E1", "A3:A4", "B3:C3", "D3:E3"):
        sheet.merge_cells(cells)
    subtotals = []
    for group, lines in COSTS.items():
        sheet.append([group])
        first = sheet.max_row + 1
        for line, figures in lines.items():
            sheet.append([line, *figures])
        sheet.append([f"Total {group}", *(f"=SUM({at}{first}:{at}{sheet.max_row})" for at in "BCDE")])
        subtotals.append(sheet.max_row)
        sheet.append([])
    sheet.append(["All costs", *("=" + "+".join(f"{at}{row}" for row in subtotals) for at in "BCDE")])
    sheet.append([])
    sheet.append(["Figures are without VAT."])


def _income(sheet) -> None:
    sheet.append(["Grant", "Amount", None, "Sales", "Amount"])
    for grant, sale in zip(GRANTS.items(), SALES.items(), strict=True):
        sheet.append([*grant, None, *sale])
    sheet.append(["Total", "=SUM(B2:B4)", None, "Total", "=SUM(E2:E4)"])
    sheet["B4"].comment = Comment("Not confirmed until March.", "Treasurer")
