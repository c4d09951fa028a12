"""The status line, which says what was covered and names what is in doubt."""

from collections import Counter

from agent.text.language import Language, Phrase
from agent.types import Answer, Check, Status, Verdict
from bots.core.delivery.markup.spans import clipped

STATUSES = {
    Status.CODE: Phrase("✅ Checked by code", "✅ 已用代码验证"),
    Status.SOURCES: Phrase("📚 Backed by sources", "📚 有来源支持"),
    Status.AGREED: Phrase("🤝 Independent attempts agree ({k} of {n})", "🤝 多次独立作答一致（{n} 次中有 {k} 次）"),
    Status.REVIEWED: Phrase("👀 Reviewed by the model", "👀 已由模型复核"),
    Status.UNCHECKED: Phrase("▫️ Not checked", "▫️ 未经验证"),
    Status.DISPUTED: Phrase("⚠️ Not confirmed", "⚠️ 未能确认"),
}
ONLY_TRACED = Phrase("▫️ Not checked independently", "▫️ 未经独立验证")
FIGURES = Phrase("{count} figure{s}", "{count} 个数字")
TRACED = Phrase("{count} figure{s} accounted for", "{count} 个数字均有依据")
STATEMENTS = Phrase("{count} statement{s}", "{count} 条陈述")
WRONG = Phrase("Wrong: {claim} ({evidence})", "有误：{claim}（{evidence}）")
UNCONFIRMED = Phrase("Not confirmed: {claim} ({evidence})", "未能确认：{claim}（{evidence}）")
MORE_DOUBTS = Phrase("{count} more doubt{s} in the trace", "另有 {count} 处疑点，见推理过程")
BASIS = Phrase("Basis: {basis}", "口径：{basis}")
RIVALS = Phrase("Other answers found: {rivals}", "得到的其他答案：{rivals}")
OBJECTION = Phrase("Objection: {objection}", "异议：{objection}")

LONGEST_ASIDE = 300
MOST_DOUBTS = 2  # that are named, besides all that is wrong
_BY_WEIGHT = ("answer", "input", "code", "test", "figure", "statement", "quote", "file")


def status_line(answer: Answer, language: Language) -> str:
    if not answer.checkable:
        return aside(answer.remark)
    doubts = _doubts(answer, language)
    if answer.status is Status.DISPUTED and any(check.verdict is Verdict.WRONG for check in answer.checks):
        head = f"⚠️ {doubts.pop(0)}"
    elif answer.status is Status.UNCHECKED and doubts:
        head = f"▫️ {doubts.pop(0)}"
    else:
        head = " · ".join((_title(answer, language), *([] if doubts else _covered(answer, language))))
    basis = BASIS(language, basis=aside(" ".join(answer.basis))) if answer.basis else ""
    return "\n".join(filter(None, (head, *doubts, *_disputes(answer, language), aside(answer.remark), basis)))


def _title(answer: Answer, language: Language) -> str:
    if answer.status is Status.UNCHECKED and any(check.verdict.confirmed for check in answer.checks):
        return ONLY_TRACED(language)
    agreeing, total = answer.agreement or (0, 0)
    return STATUSES[answer.status](language, k=agreeing, n=total)


def _covered(answer: Answer, language: Language) -> list[str]:
    confirmed = [check for check in answer.checks if check.verdict.confirmed and answer.status is not Status.DISPUTED]
    counts = Counter(check.about for check in confirmed)
    phrases = {"figure": TRACED if answer.status is Status.UNCHECKED else FIGURES, "statement": STATEMENTS}
    counted = [
        phrases[about](language, **_counted(count)) for about, count in sorted(counts.items()) if about in phrases
    ]
    return [*counted, *[aside(check.evidence) for check in confirmed if check.about == "code"][:1]]


def _doubts(answer: Answer, language: Language) -> list[str]:
    """All that is wrong, and then the doubts that matter most: those about the answer, and then its inputs."""

    def named(check: Check) -> str:
        if check.verdict is Verdict.ASSUMED:
            return aside(check.evidence)
        phrase = WRONG if check.verdict is Verdict.WRONG else UNCONFIRMED
        return phrase(language, claim=aside(check.claim, LONGEST_ASIDE // 3), evidence=aside(check.evidence))

    wrong = [check for check in answer.checks if check.verdict is Verdict.WRONG]
    others = [check for check in answer.checks if check.verdict in (Verdict.ASSUMED, Verdict.UNCONFIRMED)]
    others.sort(key=lambda check: (check.claim not in (answer.short or ""), _BY_WEIGHT.index(check.about)))
    more = [MORE_DOUBTS(language, **_counted(len(others) - MOST_DOUBTS))] if len(others) > MOST_DOUBTS else []
    return [*map(named, (*wrong, *others[:MOST_DOUBTS])), *more]


def _disputes(answer: Answer, language: Language) -> list[str]:
    if answer.status is not Status.DISPUTED:
        return []
    return [
        RIVALS(language, rivals=aside("; ".join(answer.rivals))) if answer.rivals else "",
        OBJECTION(language, objection=aside(answer.objection)) if answer.objection else "",
    ]


def _counted(count: int) -> dict[str, object]:
    return {"count": count, "s": "" if count == 1 else "s"}


def aside(text: str, longest: int = LONGEST_ASIDE) -> str:
    """On one line, so that a model's words cannot pass for a status."""
    return clipped(" ".join(text.split()), longest)
