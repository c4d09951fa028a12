"""A verdict with what it rests on, and the words in which verdicts are listed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.checks.evidence import Line
from agent.text.escaping import literal
from agent.text.language import Language, Phrase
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
_LINE = Phrase("- **{claim}**{where}, {verdict}: {evidence}", "- **{claim}**{where}，{verdict}：{evidence}")
_WHERE = Phrase(" ({places})", "（{places}）")
_PLACES_IN_CHINESE = {
    r"page (\d+)": r"第 \1 页",
    r"slide (\d+)": r"第 \1 张幻灯片",
    r"paragraph (\d+)": r"第 \1 段",
    "section (“.+?”)": r"\1一节",
}
_MORE = Phrase("- and {count} more", "- 另有 {count} 项")


@dataclass(frozen=True, slots=True)
class Finding:
    check: Check
    sentence: str = ""  # of the reply
    lines: tuple[Line, ...] = ()  # the evidence that was cited for it
    by_result: bool = False  # it was held against the checker's results
    by_source: bool = False  # a file, a passage or a message says so
    is_refused: bool = False  # the reading found no evidence for it
    is_step: bool = False  # it is working, which counts only when it is false
    is_proven: bool = False  # code found it wrong by itself

    @property
    def verdict(self) -> Verdict:
        return self.check.verdict

    def judged(self, verdict: Verdict, evidence: str) -> "Finding":
        return replace(self, check=replace(self.check, verdict=verdict, evidence=evidence))


def checks_of(findings: Sequence[Finding]) -> tuple[Check, ...]:
    """A claim that is repeated counts once, unless it stands in another place."""
    firsts: dict[tuple[str, str, object], Check] = {}
    for finding in findings:
        firsts.setdefault(
            (finding.check.claim, finding.check.where, finding.verdict.confirmed or finding.verdict), finding.check
        )
    return tuple(firsts.values())


def claims_listed(checks: Sequence[Check], language: Language, most: int = _MOST_LISTED) -> str:
    """As Markdown, with those in doubt first."""
    ordered = sorted(checks, key=lambda check: (check.verdict.confirmed, check.verdict is not Verdict.WRONG))
    lines = [
        _LINE(
            language,
            claim=literal(each.claim.rstrip(".。") if each.about == "statement" else each.claim),
            where=_where(each.where, language),
            verdict=VERDICTS[each.verdict](language),
            evidence=literal(each.evidence),
        )
        for each in ordered[:most]
    ]
    more = [_MORE(language, count=len(checks) - most)] if len(checks) > most else []
    return "\n".join((*lines, *more))


def _where(places: str, language: Language) -> str:
    for english, chinese in _PLACES_IN_CHINESE.items() if language == "zh" else ():
        places = re.sub(english, chinese, places)
    return _WHERE(language, places=literal(places)) if places else ""
