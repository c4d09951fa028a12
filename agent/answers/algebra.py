"""Symbolic comparison, in a process of its own: math-verify is slow to import and can run for ever."""

import asyncio
import json
import re
from asyncio.subprocess import DEVNULL, PIPE, Process
from dataclasses import dataclass

from agent.errors import MulloverError
from agent.system.processes import kill, python_module, without_secrets

DEADLINE = 5.0  # seconds for one comparison
_START_DEADLINE = 120.0
_MAX_LENGTH = 400
_MAX_NESTING = 12

_COMMAND = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+")
_FUNCTION = re.compile(r"(?<![\\A-Za-z])(sqrt|pi|(?:arc)?(?:sin|cos|tan)|cot|sec|csc|log|ln|exp|inf)(?![A-Za-z])")
_PROSE = re.compile(r"[A-Za-z]{4}|\b(?:or|not|and|to|is|if|no|the)\b|[A-Za-z]{2} [A-Za-z]{2}|\d [A-Za-z]{2}")
# Dates, versions, ranges, scores, routes, squares, other bases and rows of numbers only look like arithmetic.
_LOOKALIKE = re.compile(r"\d+/\d+/\d+|\.\d+\.|^[A-Z\d]+(?: ?[-:] ?[A-Z\d]+)+$|[A-Za-z]\d|\d_|\d -?\d")
_SYMBOLS = re.compile(r"[-+*/^_=<>!|&%°.,:(){}\[\]\\ A-Za-z0-9]*")
_HUGE = re.compile(r"(?:\^[{( ]*\d+[}) ]*){3}|\^[-{( ]*\d{6}|\d[eE][-+]?\d{4}|\d{6}!")
_LATEX = {"×": r"\times ", "·": r"\cdot ", "÷": "/", "π": r"\pi ", "∞": r"\infty ", "∪": r"\cup ", "±": r"\pm "}
_LATEX |= {"≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "∈": r"\in ", "θ": r"\theta ", "°": ""}


@dataclass(frozen=True, slots=True)
class AlgebraOutcome:
    equal: bool | None  # None where a side cannot be read
    values: tuple[str | None, str | None]  # each side in decimals, where it is a real number


def as_latex(text: str) -> str | None:
    """This plain text as math-verify wants it, if it looks like maths."""
    if len(text) > _MAX_LENGTH:
        return None
    text = re.sub(r"√ ?(\d+|[a-z])", r"sqrt(\1)", text).replace("√", "sqrt").translate(str.maketrans(_LATEX))
    text = re.sub(r"(?<!\\)sqrt\(([^()]*)\)", r"\\sqrt{\1}", text)
    text = re.sub(r"\\inf\b", r"\\infty", _FUNCTION.sub(r"\\\1", text))
    text = re.sub(r"\^(-?\d+)", r"^{\1}", text).replace("<=", r"\le ").replace(">=", r"\ge ")
    rest = _COMMAND.sub("+", text)
    if not _SYMBOLS.fullmatch(rest) or _PROSE.search(rest) or _LOOKALIKE.search(rest):
        return None
    return text if re.search(r"[-+*/^=<>\d]", rest) else None


def _too_hard(latex: str) -> bool:
    return bool(_HUGE.search(latex) or re.search(rf"[{{(\[]{{{_MAX_NESTING}}}", latex))


class Algebra:
    """Starts its worker on first use, and again after each one that had to be killed."""

    def __init__(self, deadline: float = DEADLINE) -> None:
        self._deadline = deadline
        self._turn = asyncio.Lock()
        self._worker: Process | None = None

    async def compare(self, a: str, b: str) -> AlgebraOutcome | None:
        """None where the comparison is too hard to finish."""
        if _too_hard(a) or _too_hard(b):
            return None
        async with self._turn:
            outcome = None
            try:
                outcome = await self._ask(await self._started(), a, b)
            finally:
                if outcome is None:  # after a cancellation too, or its late reply would answer the next question
                    await self._stop()
            return outcome

    async def aclose(self) -> None:
        async with self._turn:
            await self._stop()

    async def _ask(self, worker: Process, a: str, b: str) -> AlgebraOutcome | None:
        assert worker.stdin
        worker.stdin.write(json.dumps([a, b]).encode() + b"\n")
        if not (line := await _read_line(worker, self._deadline)):
            return None
        equal, first, second = json.loads(line)
        return AlgebraOutcome(equal, (first, second))

    async def _started(self) -> Process:
        if self._worker and self._worker.returncode is None:
            return self._worker
        command = python_module(f"{__name__}_worker", 2 * self._deadline)
        self._worker = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=without_secrets()
        )
        if not await _read_line(self._worker, _START_DEADLINE):
            raise MulloverError("The maths checker did not start. Check that math-verify is installed.")
        return self._worker

    async def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await kill(worker)


async def _read_line(worker: Process, deadline: float) -> bytes:
    """Empty where the worker is late or dead."""
    assert worker.stdout
    try:
        return await asyncio.wait_for(worker.stdout.readline(), deadline)
    except TimeoutError:
        return b""
