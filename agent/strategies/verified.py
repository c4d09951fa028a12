"""Programs compute, a model reads, and code verifies."""

from contextlib import closing
from dataclasses import replace

from agent.checks.figures import has_figures
from agent.errors import Fault, ModelError
from agent.language import Phrase
from agent.steps import StepKind
from agent.strategies import research
from agent.strategies.attempts import make_plan
from agent.strategies.author import Author
from agent.strategies.checking.case import Case, evidence_of
from agent.strategies.checking.checker import Checker
from agent.strategies.checking.conclusion import conclude, results_alone
from agent.strategies.checking.examining import examine
from agent.strategies.checking.revising import revise
from agent.strategies.checking.settling import settle
from agent.strategies.work import OutOfBudget, Work
from agent.types import Answer, Question, Source

LONGEST_CHECKED = 200_000  # characters

_TOO_LONG = Phrase(
    f"A reply of over {LONGEST_CHECKED:,} characters is not checked.",
    f"超过 {LONGEST_CHECKED:,} 个字符的回复不做验证。",
)


async def verified(question: Question, work: Work) -> Answer:
    passages = await research.first_passages(question, work)
    plan = await make_plan(question, work) if work.harder else ""
    case, author = await _checked_reply(question, list(passages.sources), plan, work)
    if case.rests_on_memory and StepKind.SEARCH not in author.used and not work.halted:
        case, author = await _looked_up(question, author.sources, plan, work) or (case, author)

    answer = conclude(case, work, list(author.files.values()))
    if passages.sources and not answer.checkable:  # so that "they do not say" names what was searched
        answer = replace(answer, remark=passages.text)
    return research.own_up_to_refusal(answer, work) if research.was_refused(work) else answer


async def _checked_reply(question: Question, sources: list[Source], plan: str, work: Work) -> tuple[Case, Author]:
    model = work.next_model(StepKind.ATTEMPT)
    with closing(Checker(question, work, sources)) as checker:
        author = Author(question, model, work, list(sources), on_computing=checker.start)
        try:
            draft = await author.write(plan)
        except ModelError as error:
            # Prose that counts case by case runs on until it is cut off, where a program needs a few lines.
            if (
                error.fault is not Fault.NO_REPLY
                or not has_figures(question.text)
                or not (await checker.solved()).program
            ):
                raise
            work.excuse(error)
            return results_alone(question, await checker.solved()), author

        case = Case.open(draft, await evidence_of(author))
        if len(draft) > LONGEST_CHECKED:
            return replace(case, remark=_TOO_LONG(work.language)), author
        case = await examine(case, checker, work, is_computed=author.has_computed)
        case = await settle(case, work)
        return await revise(case, author, work), author


async def _looked_up(question: Question, sources: list[Source], plan: str, work: Work) -> tuple[Case, Author] | None:
    """Where search is on, the question is answered again from its results. None unless that reply rests on them."""
    if not (found := await research.look_up(question, work)):
        return None
    try:
        case, author = await _checked_reply(question, [*sources, *found], plan, work)
    except (ModelError, OutOfBudget) as error:
        if isinstance(error, ModelError) and error.fault in research.REFUSALS:
            research.note_refusal(error, work)
        else:
            work.excuse(error)
        return None
    return (case, author) if any(finding.by_source for finding in case.findings) else None
