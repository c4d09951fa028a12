"""A verdict with what it rests on, and the words in which verdicts are listed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.checks.evidence import Line
from agent.language import Language, Phrase
from agent.markdown import literal
from agent.types import Check, Verdict

_MOST_LISTED = 100

VERDICTS = {
    Verdict.GIVEN: Phrase("given", "已给出"),
    Verdict.COMPUTED: Phrase("computed", "已算出"),
    Verdict.SOURCED: Phrase("sourced", "有来源"),
    Verdict.RAN: Phrase("ran", "已运行"),
    Verdict.ASSUMED: Phrase("assumed", "假设"),
    Verdict.UNCONFIRMED: Phrase("not confirmed", "未能确认"),
    Verdict.WRONG: Phrase("wrong", "有误"),
}
_LINE = Phrase("- **{claim}**, {verdict}: {evidence}", "- **{claim}**，{verdict}：{evidence}")
_MORE = Phrase("- and {count} more", "- 另有 {count} 项")


@dataclass(frozen=True, slots=True)
class Finding:
    check: Check
    sentence: str = ""  # of the reply
    lines: tuple[Line, ...] = ()  # the evidence that was cited for it
    by_result: bool = False  # it was held against the checker's results
    by_source: bool = False  # a file, a passage or a message says so
    is_step: bool = False  # it is working, which counts only when it is false
    is_proven: bool = False  # code found it wrong by itself

    @property
    def verdict(self) -> Verdict:
        return self.check.verdict

    def judged(self, verdict: Verdict, evidence: str) -> "Finding":
        return replace(self, check=replace(self.check, verdict=verdict, evidence=evidence))


def checks_of(findings: Sequence[Finding]) -> tuple[Check, ...]:
    """A claim that is repeated counts once."""
    firsts: dict[tuple[str, object], Check] = {}
    for finding in findings:
        firsts.setdefault((finding.check.claim, finding.verdict.confirmed or finding.verdict), finding.check)
    return tuple(firsts.values())


def claims_listed(checks: Sequence[Check], language: Language, most: int = _MOST_LISTED) -> str:
    """As Markdown, with those in doubt first."""
    ordered = sorted(checks, key=lambda check: (check.verdict.confirmed, check.verdict is not Verdict.WRONG))
    lines = [
        _LINE(
            language,
            claim=literal(each.claim),
            verdict=VERDICTS[each.verdict](language),
            evidence=literal(each.evidence),
        )
        for each in ordered[:most]
    ]
    more = [_MORE(language, count=len(checks) - most)] if len(checks) > most else []
    return "\n".join((*lines, *more))
