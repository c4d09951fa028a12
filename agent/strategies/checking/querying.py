"""What more is asked of a reply that came from outside tools."""

from dataclasses import replace
from itertools import islice

from agent.checks.evidence import Program
from agent.checks.figures import figures_of, holds
from agent.checks.queries import is_any_cut
from agent.notation import figures_in
from agent.strategies.checking.case import Case
from agent.text.language import Phrase

_MOST_NAMED = 3

_CUT = Phrase("A tool's result was cut short, so part of it went unread.", "工具返回的结果被截断，有一部分未能读到。")
_DIFFERED = Phrase("Two queries differed. {why}", "两次查询的结果不同。{why}")
_LEFT_OUT = Phrase(
    "A second query gave figures that the reply lacks, such as {figures}.",
    "第二次查询得出了回复中没有的数字，如 {figures}。",
)
_ASKED_ONCE = Phrase("No second query bore it out.", "没有第二次独立的查询来印证。")


def held_to_its_queries(case: Case) -> Case:
    """✅ needs whole results, and a checker that fetched its own. Adding up the author's rows would prove nothing."""
    evidence, language = case.evidence, case.question.language
    check = evidence.check or Program("", "")
    if case.queries_differ and case.queries_differ not in f"{case.remark} {case.two_meanings}":
        case = _remarking(case, _DIFFERED(language, why=case.queries_differ))
    programs = [each.code for each in evidence.programs]
    if is_any_cut(evidence.queries, programs) or is_any_cut(check.queries, [check.code]):
        return _remarking(case, _CUT(language)).on(read=False, code_passed=False, agreement=None)
    if not evidence.queries:
        return case
    if not check.queries:
        is_missed = case.grounds.computed or case.grounds.code_passed or any(each.tables for each in evidence.queries)
        if is_missed and case.findings and not case.remark:
            case = _remarking(case, _ASKED_ONCE(language))
    elif not case.stated and (missing := _left_out(case)):
        case = _remarking(case, _LEFT_OUT(language, figures=", ".join(missing))).on(differs=True)
    elif check.code:  # and not only an answer in words
        return case
    return case.on(computed=False, code_passed=False)


def _left_out(case: Case) -> list[str]:
    """A table has no closing line to compare, and each of its rows would be found among its author's own."""
    shown = figures_in(case.reply)
    computed = (figure for result in case.evidence.results for figure in figures_of(result))
    missing = (each.text for each in computed if not any(holds(each, figure) for figure in shown))
    return list(islice(missing, _MOST_NAMED))


def _remarking(case: Case, remark: str) -> Case:
    return replace(case, remark=f"{case.remark} {remark}".strip())
