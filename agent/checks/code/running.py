"""Sending code to its trial, and telling a fault in the code from a want of something that the jail lacks."""

import ast
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.resources import files

from pydantic import TypeAdapter, ValidationError

from agent.checks.code import words
from agent.checks.code.blocks import parsed
from agent.checks.code.examples import Example
from agent.text.language import Language
from agent.tools.execution import Execution

Run = Callable[[str], Awaitable[Execution]]

_TRIAL = files(__package__).joinpath("trial.py").read_text("utf-8")
_NETWORK = re.compile(
    r"(?:requests|httpx|aiohttp|socket|urllib3|urllib\.request|http\.(?:client|server)|(?:smtp|ftp|imap)lib"
    r"|websockets?|openai|psycopg2?|slack_\w+|telegram|huggingface_hub|mcp)\b"
)
_SYSTEM = re.compile(r"(?:subprocess|multiprocessing|tkinter|turtle|curses|webbrowser|getpass)\b")
_SURROUNDINGS = re.compile(r"\b(?:environ|getenv|argv|os\.system|os\.popen|ProcessPoolExecutor)\b")
_VOLATILE = re.compile(
    r"\b(?:random|secrets|uuid\d?|time|timeit|now|today|utcnow|threading|concurrent|os|sys|platform|Path)\b"
    r"|\b(?:id|hash|set|frozenset)\("
)


@dataclass(frozen=True, slots=True)
class Report:
    """What trial.py says of one block or example."""

    outcome: str  # passed, failed, skipped (it tests nothing) or unfit (it cannot be put to this code)
    printed: str = ""
    lines: tuple[tuple[int, str], ...] = ()  # what each line printed
    call: str = ""
    got: str = ""
    wanted: str = ""
    error: str = ""
    kinds: tuple[str, ...] = ()  # the error's class and its bases
    name: str = ""  # of what was missing
    line: int = 0

    def want(self, language: Language) -> str | None:
        """What the code lacked here, where the failure is no fault of its own."""
        for kind, phrase in words.WANTS.items():
            if kind in self.kinds:
                return phrase(language, name=self.name, error=self.error)
        return None


@dataclass(frozen=True, slots=True)
class CodeRun:
    blocks: Sequence[Report]
    examples: Sequence[Report]
    cut_short: str | None  # why some have no report


_REPORT = TypeAdapter(Report)


async def try_out(
    run: Run, context: Sequence[str], blocks: Sequence[str], examples: Sequence[Example], language: Language
) -> CodeRun:
    order = json.dumps([context, blocks, [asdict(example) for example in examples]])
    execution = await run(f"{_TRIAL}\nmain({order!r})")
    if not execution.exact:
        return CodeRun((), (), words.NO_JAIL(language))
    reports = []
    for line in execution.output.splitlines():
        with suppress(ValidationError):
            reports.append(_REPORT.validate_json(line))
    whole = len(reports) == len(blocks) + len(examples)
    why = None if whole else words.UNFINISHED(language, error=(execution.error or "…").partition("\n")[0])
    return CodeRun(reports[: len(blocks)], reports[len(blocks) :], why)


def known_want(code: str, language: Language) -> str | None:
    """Seen beforehand, since code that catches its own errors would seem to have run."""
    for node in ast.walk(parsed(code) or ast.Pass()):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            if any(_NETWORK.match(package + alias.name) for alias in node.names):
                return words.NEEDS_NETWORK(language)
            if any(_SYSTEM.match(package + alias.name) for alias in node.names):
                return words.NEEDS_SYSTEM(language)
    return None


def reads_surroundings(code: str) -> bool:
    return bool(_SURROUNDINGS.search(code))


def is_volatile(code: str) -> bool:
    """Whether it may rightly print something else on another run or another machine."""
    sets = any(isinstance(node, ast.Set | ast.SetComp) for node in ast.walk(parsed(code) or ast.Pass()))
    return sets or bool(_VOLATILE.search(code))
