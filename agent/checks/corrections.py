"""The narrowest mend, which code can make alone: the right figures where the wrong ones stood."""

import re

from agent.checks.audit import Audit
from agent.checks.figures import Entry, agrees, values_in
from agent.types import Verdict

# Words whose truth may turn on a figure. Only a writer can put them right.
_JUDGES = re.compile(
    r"\b(?:yes|no|not|over|under|within|above|below|more|less|fewer|most|least|enough|exceeds?|short|fits?|afford\w*"
    r"|(?:cheap|dear|high|low|larg|bigg|small|great|fast|slow|long|short|earli|lat)(?:er|est)"
    r"|better|the best|worse|wins?)\b"
    r"|n['’]t\b|[<>≤≥]|[够更]|最(?![终后])|超[出过]|不[到足]|[高低大小多少]于|便宜|划算|来得及",
    re.IGNORECASE,
)


def corrected_in_place(audit: Audit) -> str | None:
    wrong = [entry for entry in audit.entries if entry.verdict is Verdict.WRONG]
    if not wrong or not all(entry.right for entry in wrong) or _may_judge(audit, wrong):
        return None
    reply = audit.reply
    for entry in sorted(wrong, key=lambda entry: -entry.figure.start):
        reply = f"{reply[: entry.figure.start]}{entry.right}{reply[entry.figure.end :]}"
    return reply


def _may_judge(audit: Audit, wrong: list[Entry]) -> bool:
    """A line that works out a sound sum before the first slip does not turn on it, whatever its words."""
    first_slip = min(entry.figure.start for entry in wrong)
    sums = [entry.figure.start for entry in audit.entries if entry.stated and entry.verdict.confirmed]
    return any(
        line.end() > first_slip or not any(line.start() <= start < line.end() for start in sums)
        for line in re.finditer(".+", audit.reply)
        if _JUDGES.search(line[0])
    )


def corrections_of(old: Audit, new: Audit) -> tuple[tuple[str, str], ...]:
    """Each wrong figure that is gone, with what took its place. A writer may have mended other ones than we would."""
    planned: dict[object, tuple[str, str]] = {}
    for entry in old.entries:
        if entry.verdict is Verdict.WRONG and entry.right:
            planned.setdefault((entry.figure.value, entry.right), (entry.figure.text, entry.right))
    done = [
        (wrong, right)
        for wrong, right in planned.values()
        if new.reply.count(wrong) < old.reply.count(wrong) and _holds(new, right)
    ]
    gone, come = _only_in(old, new), _only_in(new, old)
    is_in_place = len(gone) == len(come) >= len(done) and len(old.entries) == len(new.entries)
    return tuple(zip(gone, come, strict=True)) if gone and is_in_place else tuple(done)


def _holds(audit: Audit, right: str) -> bool:
    """Whether the reply now gives this value, however it rounds it."""
    values = values_in(right)
    return right in audit.reply or any(agrees(entry.figure, value) for entry in audit.entries for value in values)


def _only_in(audit: Audit, other: Audit) -> list[str]:
    others = {entry.figure.value for entry in other.entries}
    firsts: dict[object, str] = {}
    for entry in audit.entries:
        if entry.figure.value not in others:
            firsts.setdefault(entry.figure.value, entry.figure.text)
    return list(firsts.values())
