"""Checking as a function of its own: a reply and its evidence go in, and a verdict on each claim comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.checks.assumptions import assumed_among, assumption, unstated_assumptions
from agent.checks.citations import check_quotes
from agent.checks.evidence import Evidence
from agent.checks.figures import Entry, Ledger, Material, account, agrees, rewritten
from agent.checks.pairing import Clash
from agent.language import Phrase
from agent.types import Check, Citation, Verdict

_COMPUTES = Phrase("a program written apart computes {computed}", "独立编写的程序算出的是 {computed}")


@dataclass(frozen=True)
class Audit:
    reply: str
    evidence: Evidence
    entries: tuple[Entry, ...]  # its figures
    others: tuple[Check, ...]  # its quotes, code and unstated inputs
    citations: tuple[Citation, ...]

    @property
    def checks(self) -> tuple[Check, ...]:
        """A figure that is repeated counts once."""
        firsts: dict[object, Entry] = {}
        for entry in self.entries:
            is_rate = entry.verdict is Verdict.ASSUMED and entry.figure.is_number  # 25% and 0.25 are one assumption
            value = round(entry.figure.plain, 12) if is_rate else entry.figure.value
            firsts.setdefault((value, entry.verdict.confirmed or entry.verdict), entry)
        return (*(Check(entry.figure.text, entry.verdict, entry.evidence) for entry in firsts.values()), *self.others)

    @property
    def derived(self) -> list[Entry]:
        """The figures that the reply did not merely repeat."""
        return [entry for entry in self.entries if entry.verdict not in (Verdict.GIVEN, Verdict.SOURCED)]

    def with_verdict(self, *verdicts: Verdict) -> list[Check]:
        return [check for check in self.checks if check.verdict in verdicts]

    def adding(self, checks: Sequence[Check]) -> "Audit":
        """A figure that running the code has settled is not judged twice."""
        settled = {check.claim for check in checks if check.about == "code"}
        entries = tuple(entry for entry in self.entries if entry.figure.text not in settled)
        return replace(self, entries=entries, others=(*self.others, *checks))

    def contradicted(self, clashes: Sequence[Clash], *, proven: bool) -> "Audit":
        """With what a program computed instead. Unless that is proven, the claim is only in doubt."""
        verdict, language = Verdict.WRONG if proven else Verdict.UNCONFIRMED, self.evidence.question.language
        against = {clash.entry.figure.value: clash for clash in clashes if clash.entry and not clash.misplaced}
        misplaced = {clash.entry.figure: clash for clash in clashes if clash.entry and clash.misplaced}

        def judged(entry: Entry) -> Entry:
            clash = misplaced.get(entry.figure) or against.get(entry.figure.value)
            if not clash or not clash.entry or (entry.verdict is Verdict.WRONG and not proven):
                return entry
            if entry.verdict is Verdict.GIVEN and entry.figure != clash.entry.figure:
                return entry
            is_twin = entry.figure != clash.entry.figure and clash.result and not clash.certain
            right = rewritten(entry.figure, clash.result) if is_twin and clash.result else clash.computed
            evidence = _COMPUTES(language, computed=clash.computed)
            return replace(entry, verdict=verdict, evidence=evidence, right=right if proven else None)

        in_words = [
            Check(clash.claim, verdict, _COMPUTES(language, computed=clash.computed), "answer")
            for clash in clashes
            if not clash.entry
        ]
        return replace(self, entries=tuple(map(judged, self.entries))).adding(in_words)


def audit_of(reply: str, evidence: Evidence) -> Audit:
    """Calls no model. It may take a while on a long document, so run it off the event loop."""
    language, materials = evidence.question.language, evidence.materials
    entries = account(reply, Ledger(materials), language)
    if assumed := assumed_among(entries, evidence):  # again, so that what follows from them is followed
        memory = Material("", "\n".join(figure.text for figure in assumed), Verdict.ASSUMED)
        entries = [_described(entry, evidence) for entry in account(reply, Ledger([*materials, memory]), language)]
    if _is_only_misprinted(entries, evidence):
        entries = [_in_doubt(entry) for entry in entries]
    quotes = check_quotes(reply, entries, materials, evidence.citable, language)
    others = (*unstated_assumptions(entries, evidence), *quotes.checks)
    return Audit(reply, evidence, tuple(entries), others, quotes.citations)


def _described(entry: Entry, evidence: Evidence) -> Entry:
    return replace(entry, evidence=assumption(entry.figure, evidence)) if entry.verdict is Verdict.ASSUMED else entry


def _is_only_misprinted(entries: Sequence[Entry], evidence: Evidence) -> bool:
    """In "850 × 20% = 1,020" the sum is false, but the result may be the right one."""
    results = evidence.check.figures if evidence.check else []
    wrong = [entry for entry in entries if entry.verdict is Verdict.WRONG]
    return any(
        agrees(entry.figure, result) and not (entry.exact and any(agrees(entry.exact, other) for other in results))
        for entry in wrong
        for result in results
    )


def _in_doubt(entry: Entry) -> Entry:
    return replace(entry, verdict=Verdict.UNCONFIRMED, right=None) if entry.verdict is Verdict.WRONG else entry
