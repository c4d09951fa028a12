"""What more is asked of a reply that came from outside tools."""

from dataclasses import replace

from agent.checks.queries import is_any_cut
from agent.language import Phrase
from agent.strategies.checking.case import Case

_CUT = Phrase("A tool's result was cut short, so part of it went unread.", "工具返回的结果被截断，有一部分未能读到。")
_DIFFERED = Phrase("Two queries differed. {why}", "两次查询的结果不同。{why}")
_ASKED_ONCE = Phrase("No second query bore it out.", "没有第二次独立的查询来印证。")


def held_to_its_queries(case: Case) -> Case:
    """✅ needs whole results, and a checker that fetched its own. Adding up the author's rows would prove nothing."""
    evidence, language = case.evidence, case.question.language
    queries, check = evidence.queries, evidence.check
    if case.queries_differ and case.queries_differ not in f"{case.remark} {case.two_meanings}":
        case = _remarking(case, _DIFFERED(language, why=case.queries_differ))
    if is_any_cut(queries, [each.code for each in evidence.programs]) or (
        check and is_any_cut(check.queries, [check.code])
    ):
        return _remarking(case, _CUT(language)).on(read=False, code_passed=False, agreement=None)
    if not queries or (check and check.queries and check.code):
        return case
    is_missed = case.grounds.computed or case.grounds.code_passed or any(query.tables for query in queries)
    if is_missed and case.findings and not (check and check.queries) and not case.remark:
        case = _remarking(case, _ASKED_ONCE(language))
    return case.on(computed=False, code_passed=False)


def _remarking(case: Case, remark: str) -> Case:
    return replace(case, remark=f"{case.remark} {remark}".strip())
