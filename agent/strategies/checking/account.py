"""The head of the trace: how it was solved, how it was checked, and what is still in doubt. It takes no call."""

from collections.abc import Iterator, Sequence

from agent.checks.evidence import Program
from agent.checks.findings import claims_listed
from agent.checks.finishing.citations import lines_relied_on
from agent.checks.queries import Query, relied_on
from agent.checks.verdicts import quoted
from agent.steps import StepKind
from agent.strategies.checking.case import Case
from agent.strategies.work import Work
from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from agent.tools.results import Deduction
from agent.types import Answer, Status, Verdict

_MOST_LINES = 5  # of any one list
_MOST_CLUES = 20
_MOST_QUERIES = 3
_LONGEST_LINE = 200

_MEANS = {
    StepKind.DOCUMENTS: Phrase("searched the documents", "检索了文档"),
    StepKind.READ: Phrase("read their pages", "阅读了相关页面"),
    StepKind.SEARCH: Phrase("searched the web", "搜索了网页"),
    StepKind.TOOL: Phrase("asked an outside tool", "调用了外部工具"),
    StepKind.PYTHON: Phrase("computed it in Python", "用 Python 计算"),
}
_BY_MEANS = Phrase("The model {means}.", "模型{means}。")
_THEN = Phrase(", then ", "，然后")
_FROM_MATERIALS = Phrase("The model read it from {names}.", "模型从 {names} 中读出答案。")
_UNAIDED = Phrase("The model answered without a tool.", "模型直接作答，没有使用工具。")

_COMPUTED = Phrase("A program written without seeing the reply gave {results}", "另写的程序没看过回复，得出：{results}")
_UNSETTLED = Phrase(
    "That is not the reply's answer, and nothing showed which is right.", "这与回复的答案不同，且未能判定哪个正确。"
)
_SEARCHED = (
    Phrase("A solver found that no answer fits. These cannot all hold:", "求解器证明无解。以下条件不能同时成立："),
    Phrase(
        "A solver found this answer, and proved that there is no other:", "求解器找到了这个答案，并证明没有别的答案："
    ),
    Phrase("A solver found more than one answer that fits every clue:", "求解器找到了不止一个满足全部条件的答案："),
)
_BREAKS = Phrase("It cannot hold with: {clues}", "它与以下条件矛盾：{clues}")
_CORRECTED = Phrase("The draft had “{claim}”, which was wrong: {evidence}", "草稿中的“{claim}”有误：{evidence}")
_TRIED = Phrase("It was tried on cases that were chosen without seeing it:", "用未看过它而选取的例子试了一遍：")
_AGREED = Phrase("{k} of {n} separate attempts reached this answer.", "{n} 次独立作答中有 {k} 次得出这个答案。")
_READ = Phrase("Each sentence was then read against the evidence.", "随后逐句对照依据核对。")
_REVIEWED = Phrase("Only the model's own review backs it.", "只有模型自己的复核支持它。")
_NOT_CHECKED = Phrase("Nothing could check it.", "没有办法核对它。")
_AND_MORE = Phrase("… and {count} more", "……另有 {count} 项")

_RESTS_ON = Phrase("It rests on a choice: {choice}", "它取决于一个口径：{choice}")
_OTHERS = Phrase("Other answers found: {rivals}", "得到的其他答案：{rivals}")
_NOT_ALL = Phrase("Not every attempt reached this answer.", "并非每次作答都得出这个答案。")
_NO_DOUBT = Phrase("The checks left none.", "核对没有留下疑点。")
_NO_CHECK = Phrase("No independent check bore the answer out.", "没有独立的核对证实这个答案。")


def give_account(case: Case, answer: Answer, work: Work) -> None:
    if not answer.checkable:
        return
    language = work.language
    evidence = case.evidence
    solved = _listed(list(_solved(case, work)))
    checked = _listed(list(_checked(case, answer, language)) or [_NOT_CHECKED(language)])
    work.note(StepKind.SOLVED, _with_queries(solved, evidence.queries, evidence.programs))
    if check := (case.draft or case).evidence.check:
        checked = _with_queries(checked, check.queries, [check])
    work.note(StepKind.CHECKED, checked)
    work.note(StepKind.IN_DOUBT, _in_doubt(answer, language))


def _with_queries(account: str, queries: Sequence[Query], programs: Sequence[Program]) -> str:
    shown = relied_on(queries, [program.code for program in programs])[-_MOST_QUERIES:]
    return "\n\n".join((account, *map(str, shown)))


def _solved(case: Case, work: Work) -> Iterator[str]:
    language = work.language
    plans = [step.text for step in work.steps if step.kind is StepKind.PLAN]
    yield from [line.lstrip("-*• ") for plan in plans[-1:] for line in plan.splitlines() if line.strip()][:_MOST_LINES]
    used = [_MEANS[kind](language) for kind in _MEANS if kind in case.means]
    places = dict.fromkeys(line.material.place(language) for line in lines_relied_on(case.findings))
    if used:
        yield _BY_MEANS(language, means=_THEN(language).join(used))
    elif places:
        yield _FROM_MATERIALS(language, names=", ".join(list(places)[:3]))
    elif not plans:
        yield _UNAIDED(language)


def _checked(case: Case, answer: Answer, language: Language) -> Iterator[str]:
    for fault in answer.faults[:2]:
        yield _CORRECTED(language, claim=fault.claim, evidence=fault.evidence)
    if clues := (case.draft or case).breaks:
        yield _BREAKS(language, clues="; ".join(clues))
    check = case.evidence.check
    if check and check.deduction:
        yield from _deduced(check.deduction, language)
    elif check:
        if not any(fault.about == "answer" for fault in answer.faults):  # which has given the results already
            yield _COMPUTED(language, results="; ".join(map(str, check.results)))
    elif case.trial:
        yield _TRIED(language)
        shown = [line for line in case.trial.output.splitlines() if line not in map(str, case.trial.results)]
        yield from _some(shown, language)
    elif answer.agreement:
        yield _AGREED(language, k=answer.agreement[0], n=answer.agreement[1])
    else:
        yield from [check.evidence for check in answer.checks if check.verdict is Verdict.RAN][:1]
        yield from (quoted(line, case.evidence) for line in lines_relied_on(case.findings)[:2])
    if case.matches is False and case.grounds.disputed and not case.overruled_by:
        yield _UNSETTLED(language)
    if case.grounds.read:
        yield _READ(language)
    elif answer.status is Status.REVIEWED:
        yield _REVIEWED(language)


def _deduced(deduction: Deduction, language: Language) -> Iterator[str]:
    yield _SEARCHED[len(deduction.answers)](language)
    if not deduction.answers:
        yield from (f"✗ {clue}" for clue in deduction.conflict)
    elif deduction.is_unique:
        yield from _some([f"✓ {clue}" for clue in deduction.clues], language, _MOST_CLUES)
    else:
        yield from map(str, deduction.results[1:])


def _in_doubt(answer: Answer, language: Language) -> str:
    doubts = [check for check in answer.checks if not check.verdict.confirmed]
    is_split = answer.status is Status.AGREED and answer.agreement and answer.agreement[0] < answer.agreement[1]
    lines = [
        *([_OTHERS(language, rivals="; ".join(answer.rivals))] if answer.rivals else []),
        *([_NOT_ALL(language)] if is_split and not answer.rivals else []),
        *filter(None, (answer.objection, answer.remark)),
        *(_RESTS_ON(language, choice=choice) for choice in answer.basis),
    ]
    if not (doubts or lines):
        return (_NO_CHECK if answer.status is Status.UNCHECKED else _NO_DOUBT)(language)
    return f"{claims_listed(doubts, language, _MOST_LINES)}\n\n{_listed(lines)}".strip()


def _some(lines: Sequence[str], language: Language, most: int = _MOST_LINES) -> list[str]:
    more = [_AND_MORE(language, count=len(lines) - most)] if len(lines) > most else []
    return [*lines[:most], *more]


def _listed(lines: Sequence[str]) -> str:
    short = (line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE].rsplit(' ', 1)[0]} …" for line in lines)
    return "  \n".join(literal(line) for line in short)
