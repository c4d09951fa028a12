"""The model's tool for programs."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from agent.materials.files import Files
from agent.materials.names import free_name
from agent.materials.tables.programs import loading_rightly
from agent.models.protocol import ToolSpec
from agent.steps import StepKind
from agent.tools.execution import Execution
from agent.tools.protocol import ToolResult, clipped
from agent.tools.results import split_deduction, split_results
from agent.tools.sandbox import Sandbox
from agent.types import Attachment

MAX_SHOWN = 6000  # characters


@dataclass(frozen=True)
class Python:
    sandbox: Sandbox
    files: Files | None = None
    attachments: Sequence[Attachment] = ()
    now: datetime | None = None
    person: str = ""
    question: str = ""
    given: Mapping[str, object] = field(default_factory=dict)  # further names that a program starts with

    step: ClassVar = StepKind.PYTHON
    spec: ClassVar = ToolSpec(
        "python",
        "Run a Python program and see what it prints. It has numpy, pandas, scipy, sympy and matplotlib, and no "
        "network. Attached files are in its folder, and files that it saves there are sent to the user. "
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
        code, notes = loading_rightly(code, self.attachments)
        execution = await self.run(code)
        output, results = split_results(execution.output)
        output, deduction = split_deduction(output)
        if results:  # it has used the search on the way to results of its own
            deduction = None
        parts = (*notes, clipped(output.rstrip(), MAX_SHOWN), execution.error)
        return ToolResult(
            "\n".join(filter(None, parts)),
            failed=execution.error is not None,
            files=await self._kept(execution.files),
            exact=execution.exact,
            results=deduction.results if deduction else results,
            deduction=deduction,
        )

    async def run(self, code: str) -> Execution:
        with TemporaryDirectory(prefix="mullover-texts-") as folder:
            return await self.sandbox.run(
                code, await self._paths(Path(folder)), self.now, self.person, {"QUESTION": self.question, **self.given}
            )

    async def _paths(self, folder: Path) -> dict[str, Path]:
        paths: dict[str, Path] = {}
        for attachment in self.attachments:
            name = free_name(attachment.name, paths)
            if stored := await self._stored(attachment):
                paths[name] = stored
            elif attachment.text and attachment.whole:
                paths[name] = folder / name
                await asyncio.to_thread(paths[name].write_text, attachment.text, "utf-8", "replace")
        return paths

    async def _stored(self, attachment: Attachment) -> Path | None:
        try:
            return await self.files.path(attachment.id) if self.files and attachment.id else None
        except FileNotFoundError:
            return None

    async def _kept(self, made: Mapping[str, bytes]) -> tuple[Attachment, ...]:
        if self.files is None:
            return ()
        return tuple([Attachment(name, id=await self.files.keep(content)) for name, content in made.items()])
