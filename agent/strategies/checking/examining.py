"""What is checked. The reply's structure decides, never the wording of the question."""

from dataclasses import replace

from agent.checks.evidence import Program
from agent.checks.figures import figures_claimed, figures_of, has_figures, holds, is_among
from agent.checks.finishing.downloads import missing_files
from agent.checks.quotes import is_in
from agent.checks.stated import agrees, is_numeric
from agent.notation import figures_in
from agent.steps import StepKind
from agent.strategies.attempts import Attempt
from agent.strategies.checking.agreement import by_agreement, mean_the_same
from agent.strategies.checking.case import Case
from agent.strategies.checking.checker import Checker, Solved
from agent.strategies.checking.delivered import by_running, tests_for
from agent.strategies.checking.expressions import by_trial, candidate_in, tried_again
from agent.strategies.checking.reader import by_reading
from agent.strategies.checking.review import by_review
from agent.strategies.solver import COMPUTING
from agent.strategies.work import Work
from agent.text.language import Phrase
from agent.tools.results import ProgramResult
from agent.types import Status, Verdict

NO_PROGRAM = Phrase("No program ran that could check it.", "没有程序能运行并验证它。")


async def examine(case: Case, checker: Checker, work: Work) -> Case:
    case = await by_running(replace(case, tests=await tests_for(case, work)), work)
    if StepKind.TOOL not in case.means and (candidate := candidate_in(case)):
        checker.close()
        case = await by_trial(case, candidate, work)
    elif not _is_only_code(case):
        case = await _examine_prose(case, checker, work)
        case = case.on(code_passed=case.grounds.code_passed and case.grounds.read and case.matches is not False)
    if work.harder and not (case.findings or case.evidence.check or case.grounds.agreement or case.grounds.disputed):
        review = await by_review(case.question, Attempt(case.reply, case.stated), work)
        case = case.on(reviewed=review.status is Status.REVIEWED, disputed=review.status is Status.DISPUTED)
        case = replace(case, objection=review.objection)
    return with_its_files(case)


async def examine_again(revision: Case, draft: Case, work: Work) -> Case:
    """A revision is held to all that its draft was, against the same checker."""
    revision = await by_running(replace(revision, tests=draft.tests), work)
    if draft.trial:
        revision = await tried_again(revision, draft.trial, work)
    elif draft.reading or draft.evidence.check:
        revision = await by_reading(await _compared(revision, work), work)
    return with_its_files(_with_grounds(revision))


def is_worked_out(case: Case) -> bool:
    """The reading says so, or has met a figure that is neither given nor any source's."""
    figures = (each for each in case.findings if each.check.about == "figure" and not each.by_source)
    return bool(case.reading and (case.reading.compute or any(each.verdict is not Verdict.GIVEN for each in figures)))


def is_looked_up(case: Case) -> bool:
    """Whether a source speaks for or against its answer. To stand in the question, as 9.11 does, is not enough."""
    cited = (each.by_source or any(line.material.is_source for line in each.lines) for each in case.on_its_answer)
    return any(cited) and not _is_from_first_rows(case)


def with_its_files(case: Case) -> Case:
    missing = missing_files(case.reply, case.evidence.made, case.question.language)
    return replace(case, findings=(*case.findings, *missing))


async def against(case: Case, solved: Solved, work: Work) -> Case:
    """With the checker's program among the evidence."""
    sources = tuple(dict.fromkeys((*case.evidence.sources, *solved.sources)))
    case = await _compared(replace(case, evidence=replace(case.evidence, sources=sources, check=solved.program)), work)
    if case.matches is not None:
        work.note(StepKind.CONFIRMED if case.matches else StepKind.DIFFERS)
    return _with_grounds(await by_reading(case, work))


async def _examine_prose(case: Case, checker: Checker, work: Work) -> Case:
    is_asked_with_figures = has_figures(case.question.text)
    if not case.means.isdisjoint(COMPUTING):
        is_unread = True
    elif not _has_material(case) and (case.stated or (is_asked_with_figures and _has_a_new_figure(case))):
        is_unread = not case.stated  # an answer in words alone has no evidence to be read against
    elif _has_material(case) or is_asked_with_figures:
        case, is_unread = await by_reading(case, work), False
        if not (is_worked_out(case) or (case.stated and not is_looked_up(case))):
            return case
    else:
        return case

    solved = await checker.solved()
    if solved.program:
        return await against(case, solved, work)
    if in_words := await _dissent(case, solved, work):
        return await against(case, replace(solved, program=in_words), work)
    if is_unread:
        case = await by_reading(case, work)
    if solved.has_failed:  # attempts that guess alike would confirm nothing
        if _is_from_first_rows(case):
            return replace(case.on(read=False), remark=case.remark or NO_PROGRAM(work.language))
        is_sourced = any(finding.by_source for finding in case.findings)
        return case if is_sourced else replace(case, remark=case.remark or NO_PROGRAM(work.language))
    is_open = all(each.verdict.confirmed for each in case.on_its_answer) and not (case.wrong or is_looked_up(case))
    return await by_agreement(case, solved.attempt, work) if case.stated and is_open else case


async def _dissent(case: Case, solved: Solved, work: Work) -> Program | None:
    """Another answer, from the checker's own queries. A vote cannot settle that: its voters have the author's rows."""
    other = solved.attempt.answer if solved.attempt and solved.queries else None
    if not (case.stated and other) or await mean_the_same(case.stated, other, case.question, work):
        return None
    return Program("", other, (ProgramResult("", (other,)),), queries=solved.queries)


def _is_from_first_rows(case: Case) -> bool:
    """Whether its answer was read off the profile of a long table, whose later rows may say otherwise."""
    long = {each.name for each in case.question.attachments if each.form == "table" and not each.whole}
    return any(line.material.source.title in long for each in case.on_its_answer for line in each.lines)


def _has_material(case: Case) -> bool:
    """Earlier talk counts where there is something in it to hold a reply to."""
    question = case.question
    has_results = any(turn.results for turn in question.history)
    rests_on_talk = question.history and (question.author or has_results or has_figures(case.reply))
    return bool(case.evidence.sources or any(each.text for each in question.attachments) or rests_on_talk)


def _has_a_new_figure(case: Case) -> bool:
    given = figures_in(case.question.with_options)
    return not all(is_among(given, figure) for figure in figures_claimed(" ".join(case.sentences)[:2000]))


def _is_only_code(case: Case) -> bool:
    """Whether running its code is all the check that it needs. What a snippet prints, Python itself has settled."""
    if any(finding.verdict in (Verdict.COMPUTED, Verdict.WRONG) for finding in case.findings):
        return True
    has_sources = case.evidence.sources or case.question.attachments
    return bool(case.findings) and not (case.stated or has_sources or has_figures(" ".join(case.sentences)))


async def _compared(case: Case, work: Work) -> Case:
    if finding := case.none_or_several:  # a reply must say so, in words that code can hold it to
        return replace(case, matches=any(is_in(words, case.stated or "") for words in (finding.en, finding.zh)))
    if not (case.stated and case.evidence.results):
        return case
    matches = await agrees(case.stated_values, case.evidence.results, case.question, work.tools.comparer)
    return replace(case, matches=matches)


def _shows_every_result(case: Case) -> bool:
    confirmed = [
        figure for each in case.findings if each.verdict.confirmed for figure in figures_claimed(each.check.claim)
    ]
    computed = [figures_of(result) for result in case.evidence.results]
    return all(own and all(any(holds(each, figure) for figure in confirmed) for each in own) for own in computed)


def _rests_on_a_result(case: Case) -> bool:
    """Words alone cannot show a figure."""
    has_words = not all(map(is_numeric, case.evidence.results))
    confirmed = [each for each in case.findings if each.by_result and each.verdict.confirmed]
    return any(has_words or each.check.about == "figure" for each in confirmed)


def _with_grounds(case: Case) -> Case:
    reading = case.reading
    if not (reading and case.evidence.results):
        return case
    is_borne_out = _shows_every_result(case) or _rests_on_a_result(case) if case.matches is None else case.matches
    return case.on(computed=is_borne_out and reading.finds_all_computed, agreement=(2, 2) if case.matches else None)
