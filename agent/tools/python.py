"""The model's tool for programs."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from agent.materials.bounded import Bounds, bounded
from agent.materials.files import Files
from agent.materials.kinds import suffix_of
from agent.materials.names import free_name
from agent.materials.tables import outgoing
from agent.materials.tables.bundles import look_ups
from agent.materials.unreadable import Unreadable
from agent.models.protocol import ToolSpec
from agent.steps import StepKind
from agent.text.language import Language
from agent.tools.execution import Execution
from agent.tools.protocol import ToolResult, clipped
from agent.tools.results import split_deduction, split_results
from agent.tools.sandbox import Sandbox
from agent.types import Attachment, KeptTable

MAX_SHOWN = 6000  # characters
LARGE_FILE = 5_000_000  # bytes
RETURNING = Bounds(seconds=120, megabytes=2000)


@dataclass(frozen=True)
class PythonTool:
    sandbox: Sandbox
    files: Files | None = None
    attachments: Sequence[Attachment] = ()
    now: datetime | None = None
    person: str = ""
    question: str = ""
    language: Language = "en"  # of what the asker is told about a file
    given: Mapping[str, object] = field(default_factory=dict)  # further names that a program starts with
    made: Sequence[Attachment] = ()  # by the same solver's earlier programs
    tables: Sequence[KeptTable] = ()  # besides those of the attachments

    step: ClassVar = StepKind.PYTHON
    spec: ClassVar = ToolSpec(
        "python",
        "Run a Python program and see what it prints. It has numpy, pandas, scipy, sympy and matplotlib, and no "
        "network. Attached files are in its folder. Files that it saves there are sent to the user, and stay for your "
        "next program. The dict `tables` holds each described table as a DataFrame of its data rows, without titles "
        "and totals: use it, and read the file's own cells only for what it lacks or if its ranges look wrong. "
        "To change a workbook, edit it with openpyxl and write formulas as formulas: they are recalculated.\n"
        "Each program starts afresh, with the request's text in QUESTION: parse long data from it, do not retype it.\n"
        "For a logic puzzle, rota, seating plan or meeting time, import z3 and call the built-in "
        "deduce(clues, ask, rules): `clues` maps the words of each clue to its constraint, `rules` lists the rest "
        "(ranges, all different), and `ask` maps a label to a z3 term, to a dict of {name: condition}, or to a list "
        'of those, as in {"winner": {p: place[p] == 1 for p in people}}. It prints the one solution, or two of '
        "several, or the clues that conflict, and hands that back as the program's result.",
        {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]},
    )

    async def __call__(self, arguments: Mapping[str, Any]) -> ToolResult:
        code = arguments.get("code")
        if not isinstance(code, str) or not code.strip():
            return ToolResult("Give the program as the string `code`.", failed=True)
        execution = await self.run(code)
        output, results = split_results(execution.output)
        output, deduction = split_deduction(output)
        if results:  # it has used the search on the way to results of its own
            deduction = None
        try:
            files, error = await self._kept(execution.files), execution.error
        except Unreadable as refusal:
            files, error = (), f"ValueError: the file cannot be sent: {refusal}"
        parts = (clipped(output.rstrip(), MAX_SHOWN), *(note for file in files for note in file.notes), error)
        return ToolResult(
            "\n".join(filter(None, parts)),
            failed=error is not None,
            files=files,
            exact=execution.exact,
            results=deduction.results if deduction else results,
            deduction=deduction,
        )

    async def run(self, code: str) -> Execution:
        with TemporaryDirectory(prefix="mullover-texts-") as folder:
            paths, given = await self._paths(Path(folder)), {"QUESTION": self.question, **self.given}
            bundles = await self._bundles() if re.search(r"\btables\b", code) else []
            paths = {name: path for name, path in paths.items() if not _is_spared(name, path, code)}
            return await self.sandbox.run(code, paths, self.now, self.person, given, bundles)

    async def _paths(self, folder: Path) -> dict[str, Path]:
        paths: dict[str, Path] = {}
        for attachment in self.attachments:
            name = free_name(attachment.name, paths)
            if stored := await self._stored(attachment.id):
                paths[name] = stored
            elif attachment.text and attachment.whole:
                paths[name] = folder / name
                await asyncio.to_thread(paths[name].write_text, attachment.text, "utf-8", "replace")
        return paths | {file.name: path for file in self.made if (path := await self._stored(file.id))}

    async def _bundles(self) -> list[Path]:
        tables = (*(table for attachment in self.attachments for table in attachment.tables), *self.tables)
        return [path for each in dict.fromkeys(table.bundle for table in tables) if (path := await self._stored(each))]

    async def _stored(self, file_id: str) -> Path | None:
        try:
            return await self.files.path(file_id) if self.files and file_id else None
        except FileNotFoundError:
            return None

    async def _kept(self, made: Mapping[str, bytes]) -> tuple[Attachment, ...]:
        """Raises Unreadable."""
        if self.files is None:
            return ()
        kept = []
        for name, content in made.items():
            is_workbook = suffix_of(name) in outgoing.SUFFIXES
            ready = await self._returned(name, content) if is_workbook else outgoing.Returned(content)
            kept.append(Attachment(name, id=await self.files.keep(ready.content), notes=ready.notes))
        return tuple(kept)

    async def _returned(self, name: str, content: bytes) -> outgoing.Returned:
        workbooks = (file for file in self.attachments if suffix_of(file.name) in outgoing.SUFFIXES)
        given = {file.name: path for file in workbooks if (path := await self._stored(file.id))}
        bundles = await self._bundles()
        return await bounded(outgoing.prepared, name, content, given, bundles, self.language, bounds=RETURNING)


def _is_spared(name: str, path: Path, code: str) -> bool:
    """Whether a large file need not be copied in: the program takes its table, and has no way to name the file."""
    names, rest = look_ups(code)
    may_find_it = name in rest or re.search(r"\b(?:tables|open|os|glob|pathlib|read_\w+)\b", rest)
    return name in names and not may_find_it and path.stat().st_size > LARGE_FILE
