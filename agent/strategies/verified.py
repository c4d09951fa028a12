"""Programs compute, a model reads, and code verifies."""

from contextlib import closing
from dataclasses import replace

from agent.checks.figures import has_figures
from agent.errors import Fault, ModelError
from agent.prompts import texts
from agent.steps import StepKind
from agent.strategies import research
from agent.strategies.author import Author
from agent.strategies.checking.case import Case, evidence_of
from agent.strategies.checking.checker import Checker
from agent.strategies.checking.conclusion import conclude, results_alone, status_for
from agent.strategies.checking.examining import examine
from agent.strategies.checking.querying import held_to_its_queries
from agent.strategies.checking.revising import faults_told, revise
from agent.strategies.checking.settling import settle, witnessed
from agent.strategies.work import OutOfBudget, Work
from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.types import Answer, Question, Source, Status, Verdict

LONGEST_CHECKED = 200_000  # characters

_TOO_LONG = Phrase(
    f"A reply of over {LONGEST_CHECKED:,} characters is not checked.",
    f"超过 {LONGEST_CHECKED:,} 个字符的回复不做验证。",
)


async def verified(question: Question, work: Work) -> Answer:
    passages = await research.first_passages(question, work)
    sources = list(passages.sources)
    case, author = await _checked_reply(question, sources, work)
    if case.rests_on_memory and StepKind.SEARCH not in author.used and not work.halted:
        case, author = await _looked_up(question, sources, work) or (case, author)
    if work.harder:
        case, author = await _kept_going(case, author, sources, work)

    answer = conclude(case, work, list(author.files.values()))
    if passages.sources and not answer.checkable:  # so that "they do not say" names what was searched
        answer = replace(answer, remark=passages.text)
    return research.own_up_to_refusal(answer, work) if research.was_refused(work) else answer


async def _checked_reply(
    question: Question, sources: list[Source], work: Work, after: Case | None = None
) -> tuple[Case, Author]:
    """`after` is the round before, which did not pass."""
    model = work.next_model(StepKind.ATTEMPT)
    with closing(Checker(question, work, sources, notes=_for_checker(after))) as checker:
        author = Author(question, model, work, list(sources), on_computing=checker.start)
        try:
            draft = await author.write(texts.AGAIN.format(findings=_what_broke(after)) if after else "")
        except ModelError as error:
            # Prose that counts case by case runs on until it is cut off, where a program needs a few lines.
            may_be_counting = error.fault is Fault.NO_REPLY and has_figures(question.text)
            if not (may_be_counting and (solved := await checker.solved()).program):
                raise
            work.excuse(error)
            return results_alone(question, solved), author

        case = Case.open(draft, await evidence_of(author), author.used)
        if len(draft) > LONGEST_CHECKED:
            return replace(case, remark=_TOO_LONG(work.language)), author
        case = await examine(case, checker, work)
        case = await settle(case, work)
        case = await witnessed(await revise(case, author, work), work)
        return held_to_its_queries(case), author


async def _looked_up(question: Question, sources: list[Source], work: Work) -> tuple[Case, Author] | None:
    """Where search is on, the question is answered again from its results. None unless that reply rests on them."""
    if not (found := await research.look_up(question, work)):
        return None
    try:
        case, author = await _checked_reply(question, [*sources, *found], work)
    except (ModelError, OutOfBudget) as error:
        if isinstance(error, ModelError) and error.fault in research.REFUSALS:
            research.note_refusal(error, work)
        else:
            work.excuse(error)
        return None
    return (case, author) if any(finding.by_source for finding in case.findings) else None


async def _kept_going(case: Case, author: Author, sources: list[Source], work: Work) -> tuple[Case, Author]:
    """Think harder: a further round for as long as something breaks and the budget lasts. The best one is sent."""
    best = case, author
    for _ in range(work.tools.budget.attempts - 1):
        if status_for(case) in (Status.CODE, Status.SOURCES) or work.runs_low or work.halted or not _what_broke(case):
            break
        work.note(StepKind.ROUND, literal(_what_broke(case)))
        try:
            case, author = await _checked_reply(case.question, sources, work, after=case)
        except (ModelError, OutOfBudget) as error:
            work.excuse(error)
            break
        if status_for(case).strength >= status_for(best[0]).strength:
            best = case, author
    return best


def _what_broke(case: Case) -> str:
    """No further round can do without a remembered value, or choose between two meanings."""
    if case.two_meanings:
        return ""
    doubts = (each.check for each in case.findings if each.verdict is Verdict.UNCONFIRMED)
    lines = (
        faults_told(case),
        *(texts.FINDING.format(claim=each.claim, evidence=each.evidence) for each in doubts),
        *(texts.RIVAL.format(answer=rival) for rival in case.rivals),
        case.objection,
        case.remark,
    )
    return "\n".join(filter(None, lines))


def _for_checker(after: Case | None) -> str:
    """It learns only of its own mistake, so that it still works apart."""
    return texts.CHECKER_ERRED.format(why=after.remark) if after and after.grounds.differs else ""
