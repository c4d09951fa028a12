"""The figures of docs/tables.md.

python -m benchmarks.tables roles FOLDER      real workbooks: does every cell get a role, and do the totals tie out?
python -m benchmarks.tables returned FOLDER   the same, each with one cell changed by a program; needs LibreOffice
python -m benchmarks.tables layouts           seeded layouts that the tests do not use
"""

import argparse
import asyncio
import io
import subprocess
import tempfile
from collections import Counter
from contextlib import aclosing
from pathlib import Path

import openpyxl

from agent.materials.files import Folder
from agent.materials.kinds import kind_of
from agent.materials.reading import Recipient, read_paths
from agent.materials.tables.opening import tables_in
from agent.materials.tables.table import CellRole
from agent.tools.python import PythonTool
from agent.tools.sandbox import Sandbox
from tests.fakes.layouts import layout, outcome

SEEDS = range(20_000, 21_000)
CHANGE = """\
import openpyxl
book = openpyxl.load_workbook({name!r})
cells = [cell for sheet in book.worksheets for row in sheet.iter_rows() for cell in row if cell.value is not None]
next((cell for cell in cells if cell.data_type == "n"), cells[0]).value = 12345
book.save({name!r})"""


def read(path):
    return tables_in(path.name, path, kind_of(path.name, path), "en")


def cells_of(file, **options):
    book = openpyxl.load_workbook(file, **options)
    return [(sheet.title, cell) for sheet in book.worksheets for row in sheet.iter_rows() for cell in row]


async def roles(folder):
    counts = Counter()
    for path in sorted(folder.glob("*.xlsx")):
        tables = read(path)
        parts = {}
        for table in tables.values():
            parts.setdefault(table.place, []).extend(table.parts)
        for sheet, cell in cells_of(path, data_only=True):
            if cell.value is not None and str(cell.value).strip():
                row, column = cell.row - 1, cell.column - 1
                own = parts.get(sheet, ())
                found = sum(p.first[0] <= row <= p.last[0] and p.first[1] <= column <= p.last[1] for p in own)
                counts["cells"] += 1
                counts["cells with one role"] += found == 1
                if found != 1:
                    print(f"{path.name}/{sheet}: {cell.coordinate} has {found} roles")
        with_totals = {sheet for sheet, own in parts.items() if any(part.role is CellRole.TOTAL for part in own)}
        untied = {table.place for table in tables.values() if table.untied}
        counts.update({"workbooks": 1, "sheets with totals": len(with_totals), "that tie": len(with_totals - untied)})
        for name, table in tables.items():
            if table.untied:
                print(f"{name}: {table.faults[0]}")
    print(", ".join(f"{count:,} {what}" for what, count in counts.items()))


def formulas_of(file):
    cells = ((sheet, cell) for sheet, cell in cells_of(file) if cell.data_type == "f")
    return {(sheet, cell.coordinate): getattr(cell.value, "text", str(cell.value)) for sheet, cell in cells}


async def returned(folder):
    paths, intact, formulas = sorted(folder.glob("*.xlsx")), 0, 0
    with tempfile.TemporaryDirectory() as out:
        async with aclosing(Sandbox("jail")) as sandbox, aclosing(Folder()) as files:
            for path in paths:
                attachments = (await read_paths([path], files, Recipient(room=20_000))).attachments
                result = await PythonTool(sandbox, files, attachments)({"code": CHANGE.format(name=path.name)})
                if result.text:
                    print(f"{path.name}: {result.text}")
                for made in result.files:
                    Path(out, path.name).write_bytes(content := (await files.path(made.id)).read_bytes())
                    intact += (before := formulas_of(path)) == formulas_of(io.BytesIO(content))
                    formulas += len(before)
        profile = f"-env:UserInstallation={Path(out, 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "ods", "--outdir", out, *Path(out).glob("*.xlsx")]
        await asyncio.to_thread(subprocess.run, command, capture_output=True, check=True)
        opened = len(list(Path(out).glob("*.ods")))
    print(
        f"Of {len(paths)} workbooks with {formulas:,} formulas, {intact} keep them all, and LibreOffice opens {opened}"
    )


async def layouts(_):
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for case in map(layout, SEEDS):
            (path := Path(folder, case.name)).write_bytes(case.content)
            counts[outcome(case, read(path).values())] += 1
    print(f"Of {len(SEEDS):,} layouts: {dict(counts)}")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (roles, returned, layouts)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path, nargs="?")
    arguments = parser.parse_args()
    asyncio.run(measures[arguments.measure](arguments.data))
