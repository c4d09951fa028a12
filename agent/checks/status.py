"""The status rule. Nothing else grants ✅ or 📚."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.checks.findings import Finding
from agent.types import Status, Verdict


@dataclass(frozen=True, slots=True)
class Grounds:
    """What is known of a reply besides the verdicts on its claims."""

    read: bool = False  # a reading went over all of the evidence
    computed: bool = False  # the checker computed all that was asked for, and code found the reply to agree
    code_passed: bool = False  # code that it delivers met examples which its author did not write
    agreement: tuple[int, int] | None = None  # k of n independent attempts reached its answer
    reviewed: bool = False
    disputed: bool = False  # another answer stands against it
    differs: bool = False  # the checker got something else, though that was put down to the checker or the question


def status_of(findings: Sequence[Finding], grounds: Grounds, *, incomplete: bool) -> Status:
    """`incomplete` says that a file or message which the reply may rest on went unread."""
    verdicts = {finding.verdict for finding in findings}
    if Verdict.WRONG in verdicts or grounds.disputed:
        return Status.DISPUTED
    if Verdict.ASSUMED in verdicts or grounds.differs:  # routes that share a memory are not independent
        return Status.UNCHECKED
    if Verdict.UNCONFIRMED not in verdicts and not incomplete:
        if (grounds.read and grounds.computed) or grounds.code_passed:
            return Status.CODE
        if grounds.read and _rest_on_sources(findings):
            return Status.SOURCES
    if grounds.agreement and not incomplete:
        return Status.AGREED
    return Status.REVIEWED if grounds.reviewed else Status.UNCHECKED


def _rest_on_sources(findings: Sequence[Finding]) -> bool:
    """What only a program says, and no second one has borne out, is no source's word."""
    by_program = (each.verdict is Verdict.COMPUTED and not each.by_source for each in findings)
    return any(each.by_source for each in findings) and not any(by_program)
