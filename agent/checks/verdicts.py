"""Holding a reading to its word. Confirming takes two keys: the model says so, and code finds what it cites."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agent.answers.phrases import read_truth
from agent.checks.evidence import Evidence, Line, Origin
from agent.checks.figures import figures_claimed, figures_of, holds, is_among, is_year, scales_in
from agent.checks.findings import Finding
from agent.checks.quotes import is_in, quotes_in
from agent.checks.reading import Claim, Reading, cited
from agent.checks.sums import false_sums, worked_out
from agent.materials.passages.terms import terms_in
from agent.notation import Figure, figures_in
from agent.text.language import Phrase, language_of
from agent.tools.results import ProgramResult
from agent.types import Check, Verdict

_LONGEST_QUOTED = 200

_IN = Phrase("{place}: “{words}”", "{place}：“{words}”")
COMPUTES = Phrase("an independent program gives {results}", "独立编写的程序得出 {results}")
_ASSUMES = Phrase("Assumes {what}", "假设：{what}")
_ABSENT = Phrase("not in the sources", "资料中没有这一点")
_NOT_HELD = Phrase("the evidence for it does not show this figure", "相应的依据中没有这个数字")
_NOT_FOUND = Phrase("no evidence for it was found", "没有找到相应的依据")
_NOT_QUOTED = Phrase("these words are in none of the sources", "任何来源中都没有这段话")
_NOT_READ = Phrase("the check passed over it", "核对时遗漏了这句话")
_MISTRANSLATED = Phrase("the check may have misread this clue", "核对时可能误解了这个条件")
_CONTRADICTED = Phrase("the evidence says otherwise", "与依据不符")


def findings_of(
    readings: Sequence[Reading], sentences: Sequence[str], evidence: Evidence, stated: str | None
) -> list[Finding]:
    """Where the evidence was read in parts there is a reading of each. It may take a while: run it off the loop."""
    holders = [_Holder(reading, evidence, stated) for reading in readings]
    findings = []
    for number, sentence in enumerate(sentences, 1):
        opinions = [holder.judge(number, sentence, is_last=number == len(sentences)) for holder in holders]
        found = min(opinions, key=_weight)
        false = [each for each in false_sums(sentence) if not any(f.verdict is Verdict.WRONG for f in found)]
        findings += [*(each for each in found if all(each.check.claim != f.check.claim for f in false)), *false]
    language = evidence.question.language
    for value in dict.fromkeys(value for reading in readings for value in reading.memory):
        findings.append(Finding(Check(value, Verdict.ASSUMED, _ASSUMES(language, what=value), "input")))
    for clue in dict.fromkeys(clue for reading in readings for clue in reading.clues):
        findings.append(Finding(Check(clue, Verdict.UNCONFIRMED, _MISTRANSLATED(language), "input")))
    return findings


def _weight(findings: Sequence[Finding]) -> int:
    """One part of the evidence may contradict or confirm what the others are silent on."""
    if any(each.verdict is Verdict.WRONG for each in findings):
        return 0
    if not findings:
        return 4
    return 1 if all(each.verdict.confirmed for each in findings) else 2 if any(f.lines for f in findings) else 3


@dataclass(frozen=True)
class _Cited:
    lines: tuple[Line, ...]
    results: tuple[ProgramResult, ...]
    earlier: tuple[tuple[Figure, Finding], ...]  # confirmed in the sentences that it builds on

    @property
    def figures(self) -> list[Figure]:
        return [
            *(figure for result in self.results for figure in figures_of(result)),
            *(figure for line in self.lines for figure in line.figures),
            *(figure for figure, _ in self.earlier),
        ]


class _Holder:
    def __init__(self, reading: Reading, evidence: Evidence, stated: str | None) -> None:
        self._reading, self._evidence, self._stated = reading, evidence, stated
        self._language = evidence.question.language
        self._claims: dict[int, list[Claim]] = defaultdict(list)
        for claim in reading.claims:
            self._claims[claim.sentence].append(claim)
        self._none = set(reading.none)
        self._confirmed: dict[int, list[tuple[Figure, Finding]]] = defaultdict(list)

    def judge(self, number: int, sentence: str, *, is_last: bool) -> list[Finding]:
        claims = self._claims[number]
        if not claims and number not in self._none:
            return [
                Finding(Check(plain(sentence), Verdict.UNCONFIRMED, _NOT_READ(self._language), "statement"), sentence)
            ]
        if doubted := [claim for claim in claims if claim.kind in ("wrong", "absent", "assumed")]:
            return [self._doubt(claim, sentence) for claim in doubted]
        if not (upheld := [claim for claim in claims if claim.kind != "none"]):
            return []
        pooled = {
            "by": " ".join(claim.by for claim in upheld),
            "sums": {figure: formula for claim in upheld for figure, formula in claim.sums.items()},
            "skip": [] if is_last and self._stated else [figure for claim in claims for figure in claim.skip],
        }
        return list(self._verify(upheld[0].model_copy(update=pooled), sentence, is_last))

    def _cited(self, claim: Claim) -> _Cited:
        lines, results, typed = self._evidence.lines, self._evidence.results, self._reading.typed

        def places(letter: str, count: int) -> list[int]:
            left_out = cited(typed, letter)
            return [number - 1 for number in cited(claim.by, letter) if 0 < number <= count and number not in left_out]

        return _Cited(
            tuple(lines[place] for place in places("E", len(lines))),
            tuple(results[place] for place in places("R", len(results))),
            tuple(each for number in cited(claim.by, "S") for each in self._confirmed.get(number, ())),
        )

    def _doubt(self, claim: Claim, sentence: str) -> Finding:
        words = plain(claim.words if is_in(claim.words, sentence) else sentence)
        language, on = self._language, self._cited(claim)
        if claim.kind == "assumed":
            return Finding(Check(words, Verdict.ASSUMED, _ASSUMES(language, what=words), "input"), sentence)
        if claim.kind == "absent":
            return Finding(Check(words, Verdict.UNCONFIRMED, _ABSENT(language), "statement"), sentence, is_refused=True)
        # The model's reason is shown only if the sums in it hold.
        why = "" if any(false_sums(claim.why)) else claim.why
        evidence = why or (self._shown(on.lines[:1], on.results) if on.lines or on.results else _CONTRADICTED(language))
        check = Check(words, Verdict.WRONG, evidence, "statement")
        return Finding(check, sentence, on.lines, by_result=bool(on.results), is_step=not (on.lines or on.results))

    def _verify(self, claim: Claim, sentence: str, is_last: bool) -> Iterator[Finding]:
        on = self._cited(claim)
        by_source = any(
            line.material.is_source or (claim.kind == "said" and line.material.origin is Origin.CONVERSATION)
            for line in on.lines
        )
        base = Finding(
            Check(plain(sentence), Verdict.UNCONFIRMED, _NOT_FOUND(self._language), "statement"),
            sentence,
            on.lines,
            bool(on.results),
            by_source,
        )
        skipped = {figure.numbers[:1] or figure.moments[:1] for text in claim.skip for figure in figures_in(text)}
        figures = [each for each in figures_claimed(sentence) if (each.numbers[:1] or each.moments[:1]) not in skipped]

        traced = [(figure, self._trace(figure, claim, on, base)) for figure in figures]
        has_own = any(finding.verdict.confirmed for _, finding in traced)
        for figure, finding in traced:
            if finding.verdict is Verdict.UNCONFIRMED and self._is_context(figure, on, has_own):
                continue
            if finding.verdict.confirmed:
                self._confirmed[claim.sentence].append((figure, finding))
            yield finding
        if not has_own and all(self._is_context(figure, on, False) for figure in figures):
            yield self._statement(sentence, on, base, is_last)
        yield from self._misquotes(sentence, base)

    def _trace(self, figure: Figure, claim: Claim, on: _Cited, base: Finding) -> Finding:
        def found(verdict: Verdict, evidence: str, *, by_source: bool = base.by_source) -> Finding:
            return replace(base, check=Check(figure.text, verdict, evidence), by_source=by_source)

        for result in on.results:
            if is_among(figures_of(result), figure):
                return found(Verdict.COMPUTED, self._shown((), [result]), by_source=False)
        for line in sorted(on.lines, key=lambda line: not line.material.is_source):
            if is_among(line.figures, figure, scales_in(line.material.source.text)):
                verdict = line.material.origin.verdict
                return found(
                    verdict, self._shown([line], ()), by_source=base.by_source and verdict is not Verdict.COMPUTED
                )
        for held, finding in on.earlier:
            if holds(held, figure):
                return replace(finding, check=replace(finding.check, claim=figure.text), sentence=base.sentence)
        for written, formula in claim.sums.items():
            is_its = any(set(each.numbers) & set(figure.numbers) for each in figures_in(written))
            if is_its and (outcome := worked_out(figure, formula, [*on.figures, *self._asked])):
                has_output = any(line.material.origin.verdict is Verdict.COMPUTED for line in on.lines)
                verdict = Verdict.COMPUTED if outcome[0] else Verdict.WRONG
                return found(verdict, outcome[1], by_source=base.by_source and not has_output)
        return found(Verdict.UNCONFIRMED, _NOT_HELD(self._language))

    def _is_context(self, figure: Figure, on: _Cited, is_beside_a_claim: bool) -> bool:
        """It only sets the scene: a cited clause's number, a name such as 3M, a year, or a value of the question's."""
        numbered = (*on.lines, *self._clues)
        if any(re.match(rf"[#* ]*{re.escape(figure.text)}[.)、] ", line.text) for line in numbered):
            return figure.text not in (self._stated or "")
        names = (*(result.label for result in on.results), *(line.material.source.title for line in on.lines))
        if any(is_among(figures_in(name.replace("_", " ")), figure) for name in set(names)):
            return True
        if is_year(figure):
            materials = {line.material for line in on.lines}
            around = [*self._asked, *(each for material in materials for each in material.figures)]
            return is_among(around, figure)
        return is_beside_a_claim and is_among(self._asked, figure)

    def _statement(self, sentence: str, on: _Cited, base: Finding, is_last: bool) -> Finding:
        """It has no figure to find. But a name that was computed, or is given as the answer, must be the same one."""
        asked, words = self._evidence.question.text, set(terms_in(sentence))
        names = [result for result in on.results if len(result.members) == 1 and _is_a_name(result.value, asked)]
        results = [result for result in on.results if result not in names or words & set(terms_in(result.value))]
        if results:
            return base.judged(Verdict.COMPUTED, self._shown((), results))
        is_only_asked = all(line.material.origin is Origin.QUESTION for line in on.lines)
        if (names and is_only_asked) or not (on.lines or on.earlier):
            return base
        if not on.lines:
            return base.judged(on.earlier[0][1].verdict, on.earlier[0][1].check.evidence)
        if is_last and self._stated and _is_foreign_to(self._stated, " ".join(line.text for line in on.lines)):
            return base
        best = max(on.lines, key=lambda line: (line.material.is_source, len(words & set(terms_in(line.text)))))
        return base.judged(best.material.origin.verdict, self._shown([best], ()))

    def _misquotes(self, sentence: str, base: Finding) -> Iterator[Finding]:
        for words in quotes_in(sentence) if base.by_source else ():
            is_comparable = any(language_of(line.text) == language_of(words) for line in base.lines)
            if is_comparable and not any(is_in(words, each.source.text) for each in self._evidence.materials):
                yield replace(base, check=Check(words, Verdict.UNCONFIRMED, _NOT_QUOTED(self._language), "quote"))

    def _shown(self, lines: Sequence[Line], results: Sequence[ProgramResult]) -> str:
        if results:
            return COMPUTES(self._language, results="; ".join(map(str, results)))
        return quoted(lines[0], self._evidence)

    @cached_property
    def _clues(self) -> list[Line]:
        """A puzzle's lines, to which a reply refers by their numbers."""
        lines = self._evidence.lines if self._evidence.deduction else ()
        return [line for line in lines if line.material.origin is Origin.QUESTION]

    @cached_property
    def _asked(self) -> list[Figure]:
        return figures_in(self._evidence.question.with_options)


def quoted(line: Line, evidence: Evidence) -> str:
    language = evidence.question.language
    words = line.text if len(line.text) <= _LONGEST_QUOTED else f"{line.text[:_LONGEST_QUOTED].rpartition(' ')[0]} …"
    return _IN(language, place=line.material.place(language), words=words)


def plain(sentence: str) -> str:
    """Without the marks of a list, a heading or emphasis."""
    return re.sub(r"^(?:[-*•>]|#+|\d+[.)]) +|\*\*", "", sentence).strip()


def _is_a_name(value: str, question: str) -> bool:
    return len(value) > 1 and not figures_in(value) and value not in ("yes", "no") and is_in(value, question)


def _is_foreign_to(stated: str, cited_text: str) -> bool:
    """Whether a name is missing from the text, or a Chinese phrase shares nothing with it. Other words may vary."""
    if read_truth(stated) is not None or language_of(stated) != language_of(cited_text):
        return False
    terms, cited_terms = set(terms_in(stated)), set(terms_in(cited_text))
    if language_of(stated) == "zh":
        return len(terms) > 1 and terms.isdisjoint(cited_terms)
    return len(stated) > 1 and stated.istitle() and not terms <= cited_terms
