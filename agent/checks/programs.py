"""A program that ran: the results that it printed, the values on the way to them, and what it took from memory."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.answers.choices import read_letters
from agent.answers.extract import stated_answer
from agent.answers.measures import symbol_of
from agent.checks.figures import Figure, agrees, values_in
from agent.checks.inputs import Input, remembered_inputs
from agent.prompts.texts import CLOSING_LINE
from agent.types import Question

MAX_RESULTS = 60
PANDAS_FOOTER = re.compile(r"(?:Name: .*)?dtype: ")

_FENCE = re.compile(r"```(?:python3?|py)? *\n(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_STRAY_CLOSING = re.compile(rf"^(?:{CLOSING_LINE.en}|{CLOSING_LINE.zh}).*", re.MULTILINE)  # before the fence closed
_FLOAT = re.compile(r"(?<![\d.])\d{1,20}\.\d{9,}(?![\d.eE])")
_SURE_DIGITS = 13  # a double holds 16, and arithmetic spoils the last few
_ROUND_DIGITS = 9
_LABEL = re.compile(r"(.{1,120})(?:: |：| = )")
_NOT_A_RESULT = re.compile(rf"\W*+$|{PANDAS_FOOTER.pattern}")
_ROW_NUMBER = re.compile(r"^\d{1,3}  +(?=\S)")
_ASKED_UNIT = re.compile(r"\b(?:how many|in|to|into) ([\w°/]{1,12})|(?:多少|几)个?(\w{1,4})", re.IGNORECASE)
_LOADS_OR_DRAWS = re.compile(r"\b(?:pd\.read_|plt\.|ax\.|fig\.)|\.(?:plot|hist)\b")
_STEPS = "-- on the way --"
_MAX_STEPS = 40


@dataclass(frozen=True, slots=True)
class Result:
    label: str
    text: str
    figures: tuple[Figure, ...] = ()

    def __str__(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


@dataclass(frozen=True, slots=True)
class Program:
    code: str
    author: str  # the model's name
    printed: str
    results: tuple[Result, ...]
    steps: str  # a line for each value that it worked out on the way
    remembered: tuple[Input, ...]
    exact: bool = True  # False on Monty, which can print what Python would not

    @classmethod
    def read(cls, code: str, printed: str, author: str, question: Question, givens: Sequence[Figure]) -> "Program":
        output, _, steps = _FLOAT.sub(_without_noise, printed).partition(_STEPS)
        results = _results(output, question, givens)
        return cls(code, author, output.strip(), results, steps.strip(), remembered_inputs(code, givens))

    @property
    def figures(self) -> list[Figure]:
        return [figure for result in self.results for figure in result.figures]

    @property
    def output(self) -> str:
        return "\n".join(map(str, self.results))


def give_the_same(first: Program, second: Program) -> bool:
    """Whether each holds the other's last result. They may differ in what they print on the way."""

    def holds(program: Program, wanted: Result) -> bool:
        figures = program.figures
        if not wanted.figures:
            return any(result.text.casefold() == wanted.text.casefold() for result in program.results)
        return all(any(agrees(each, other) or agrees(other, each) for other in figures) for each in wanted.figures)

    return holds(first, second.results[-1]) and holds(second, first.results[-1])


def code_in(reply: str) -> str:
    block = _FENCE.search(reply)
    return _STRAY_CLOSING.sub("", block[1] if block else reply).strip("\n")


def showing_its_steps(code: str) -> str:
    """The program, made to print last the numbers that it worked out, since a reply's working holds them too."""
    try:
        *before, last = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code
    if isinstance(last, ast.Expr) and not ast.unparse(last).startswith("print("):
        return code  # the sandbox prints a last bare expression only
    names = {}
    for statement in (*before, last):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp() | ast.Call() | ast.Attribute()):
                names[name] = True
    shown = (f"if isinstance({name}, (int, float)) and abs({name}) < 1e30: print('{name}:', {name})" for name in names)
    return "\n".join((code, f"print({_STEPS!r})", *list(shown)[:_MAX_STEPS]))


def printing_its_result(code: str) -> str:
    """One that prints nothing, as when it only draws, is made to print the last value that it worked out."""
    try:
        statements = [] if "print(" in code else ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code
    for statement in reversed(statements):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) if not _LOADS_OR_DRAWS.search(ast.unparse(statement)):
                if not isinstance(statement.value, ast.Constant | ast.List | ast.Tuple):
                    return f"{code}\nprint({name})"
    return code


def without_steps(printed: str) -> str:
    return printed.partition(_STEPS)[0].strip()


def units_asked_for(question: Question) -> set[str]:
    words = [word or han for word, han in _ASKED_UNIT.findall(question.text)]
    starts = (word[:end] for word in words for end in (range(len(word), 0, -1) if not word.isascii() else [len(word)]))
    return set(filter(None, map(symbol_of, starts)))


def _results(output: str, question: Question, givens: Sequence[Figure]) -> tuple[Result, ...]:
    lines = [line.strip() for line in output.splitlines() if not _NOT_A_RESULT.match(line)]
    if not lines or lines == ["None"]:
        return ()
    if question.options:
        last = _result(lines[-1]).text
        letters = read_letters(stated_answer(output) or last, question.options)
        return (Result("", letters),) if letters else ()

    results = [_result(_ROW_NUMBER.sub("", line) if len(lines) > 1 else line) for line in lines[-MAX_RESULTS:]]
    results = [result for result in results if result.label or result.figures] or results[-1:]  # without headings
    results = [_without_echoes(result, givens) for result in results]
    worked_out = [
        result for result in results if not result.figures or not all(_is_given(f, givens) for f in result.figures)
    ]
    chosen = list(dict.fromkeys([*worked_out, results[-1]]))
    asked = units_asked_for(question) if len(chosen) == 1 else set()
    return tuple(replace(r, figures=tuple(_in_its_unit(f, asked, givens) for f in r.figures)) for r in chosen)


def _result(line: str) -> Result:
    label = _LABEL.match(line)
    start = label.end() if label else 0
    figures = [figure for figure in values_in(line) if figure.start >= start and re.search(r"\d", figure.text)]
    return Result(label[1].strip() if label else "", line[start:].strip().removesuffix(".0"), tuple(figures))


def _without_echoes(result: Result, givens: Sequence[Figure]) -> Result:
    """In "7 monitors cost 1749.3", only the cost is a result."""
    if not re.search(r"[^\W\d_]", result.text):
        return result
    fresh = tuple(figure for figure in result.figures if not _is_given(figure, givens) and not figure.is_year)
    return replace(result, figures=fresh or result.figures)


def _is_given(figure: Figure, givens: Sequence[Figure]) -> bool:
    return any(figure.value == given.value and agrees(figure, given) for given in givens)


def _in_its_unit(figure: Figure, asked: set[str], givens: Sequence[Figure]) -> Figure:
    """A lone bare number is in the unit that was asked for. A currency that nobody named is only a habit."""
    if figure.is_money and not any(given.unit.partition("/")[0] == figure.unit.partition("/")[0] for given in givens):
        return replace(figure, unit="")
    if figure.is_number and not figure.unit and len(asked) == 1 and asked != {"%"}:
        return replace(figure, unit=next(iter(asked)))
    return figure


def _without_noise(number: re.Match[str]) -> str:
    """29.999999999999996 is 30, but a third keeps its digits."""
    short, sure = (f"{float(number[0]):.{digits}g}" for digits in (_ROUND_DIGITS, _SURE_DIGITS))
    return short if short == sure and "e" not in short else number[0]
