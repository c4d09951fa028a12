"""The check by code alone: it looks figures and quotes up, and redoes the equations that a text writes out.

It cannot tell what a figure is said of, so it never earns a status.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction

from agent.checks.evidence import Evidence, Line
from agent.checks.figures import figures_claimed, holds, scales_in
from agent.checks.findings import Finding
from agent.checks.quotes import is_in, quotes_in
from agent.checks.sums import redone
from agent.checks.verdicts import quoted
from agent.notation import Figure, equations_in
from agent.text.language import Phrase
from agent.types import Check, Verdict

_SCALES = (1, 10**3, 10**4, 10**6, 10**8, 10**9)
_MOST_TRIED = 50  # figures of the evidence, for each way to read one of the text
_MOST_QUOTES = 30

_NOWHERE = Phrase("it stands nowhere in the evidence", "依据中找不到它")
_IN = Phrase("in {place}", "见于 {place}")


def looked_up(sentences: Sequence[str], evidence: Evidence) -> list[Finding]:
    index, language = _Index(evidence.lines), evidence.question.language
    findings: list[Finding] = []
    worked_out: dict[object, Check] = {}
    for sentence in sentences:
        for equation in equations_in(sentence):
            verdict = Verdict.COMPUTED if equation.holds else Verdict.WRONG
            worked_out[_key(equation.result)] = Check(equation.result.text, verdict, redone(equation))
        for figure in figures_claimed(sentence):
            if check := worked_out.get(_key(figure)):
                findings.append(Finding(check, sentence))
            elif line := index.line_with(figure):
                findings.append(
                    Finding(Check(figure.text, line.material.origin.verdict, quoted(line, evidence)), sentence)
                )
            else:
                findings.append(Finding(Check(figure.text, Verdict.UNCONFIRMED, _NOWHERE(language)), sentence))
    return [*findings, *_quotes(sentences, evidence)]


def _key(figure: Figure) -> object:
    return figure.numbers[0].value * figure.scale if figure.numbers else figure.moments


def _quotes(sentences: Sequence[str], evidence: Evidence) -> Iterator[Finding]:
    language = evidence.question.language
    if not any(material.is_source for material in evidence.materials):
        return
    for words in [words for sentence in sentences for words in quotes_in(sentence)][:_MOST_QUOTES]:
        if material := next((each for each in evidence.materials if is_in(words, each.source.text)), None):
            yield Finding(Check(words, material.origin.verdict, _IN(language, place=material.place(language)), "quote"))
        else:
            yield Finding(Check(words, Verdict.UNCONFIRMED, _NOWHERE(language), "quote"))


class _Index:
    """The evidence's figures by size, so that a long text against a long file takes no longer than their sum."""

    def __init__(self, lines: Sequence[Line]) -> None:
        held = [(figure, line) for line in lines for figure in line.figures]
        numbers = [(_size(each.value * figure.scale), figure, line) for figure, line in held for each in figure.numbers]
        self._numbers = sorted(numbers, key=lambda entry: entry[0])
        self._sizes = [size for size, _, _ in self._numbers]
        self._moments = list({figure.moments: (figure, line) for figure, line in held if figure.moments}.values())

    def line_with(self, figure: Figure) -> Line | None:
        for held, line in self._near(figure):
            if holds(held, figure, scales_in(line.material.source.text)):
                return line
        return None

    def _near(self, figure: Figure) -> Iterator[tuple[Figure, Line]]:
        for number in figure.numbers:
            for scale in _SCALES:
                size, slack = (abs(each) * figure.scale / scale for each in (number.value, number.step / 2))
                first, most = bisect_left(self._sizes, _size(max(size - slack, Fraction(0)))), _size(size + slack)
                nearest = self._numbers[first : first + _MOST_TRIED]
                yield from ((held, line) for each, held, line in nearest if each <= most)
        if figure.moments or len(figure.text) == 4:
            yield from self._moments


def _size(value: Fraction) -> float:
    return float(min(abs(value), Fraction(10**100)))
