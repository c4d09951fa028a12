"""The model writes the reply that it would have written anyway, and every claim in it is then accounted for."""

from contextlib import nullcontext
from dataclasses import replace

from agent.checks.closing import answer_first
from agent.checks.declining import declines
from agent.checks.evidence import evidence_for, numbers_asked_about
from agent.errors import Fault, ModelError
from agent.language import Phrase
from agent.prompts import layout
from agent.prompts.requests import has_short_answer, is_translation
from agent.steps import StepKind
from agent.strategies import research
from agent.strategies.attempts import make_plan
from agent.strategies.checking.case import Case
from agent.strategies.checking.checker import Checker
from agent.strategies.checking.conclusion import conclude
from agent.strategies.checking.examining import examine
from agent.strategies.checking.looking_up import looked_up
from agent.strategies.checking.unwritten import by_programs_alone
from agent.strategies.loop import Draft, has_tables, write
from agent.strategies.work import Work
from agent.types import Answer, Question, Status

_CALLS_FOR_BOTH = 3
LONGEST_CHECKED = 200_000  # characters

_TOO_LONG = Phrase(
    f"A reply of over {LONGEST_CHECKED:,} characters is not checked.",
    f"超过 {LONGEST_CHECKED:,} 个字符的回复不做验证。",
)
_UNFOUNDED = Phrase(
    "The passages that I found do not say. They do not back what follows, which may be the model's own guess.",
    "我找到的资料没有提到这一点。以下内容没有资料依据，可能只是模型的猜测。",
)


async def verified(question: Question, work: Work) -> Answer:
    passages = await research.first_passages(question, work)
    draft = Draft(question, work.next_model(StepKind.ATTEMPT), list(passages.sources))
    checker = Checker(question, work, draft.sources)
    plan = await make_plan(question, work) if work.harder else ""
    evidence = await evidence_for(question, work.tools.files)

    has_sums = numbers_asked_about(question) >= 2 and not is_translation(question)
    starts_early = has_sums and not (has_tables(question) or passages.sources) and work.calls_left >= _CALLS_FOR_BOTH
    with checker.beside_the_draft() if starts_early else nullcontext():
        try:
            await write(draft, work, plan)
        except ModelError as error:
            if error.fault is not Fault.NO_REPLY or not has_sums:
                raise
            work.excuse(error)
            if case := await by_programs_alone(evidence, checker, work):
                return conclude(case, work)
            raise

        if is_translation(question) and not layout.keeps_closing_line(question):
            return Answer(draft.text, None, Status.UNCHECKED, checkable=False)
        if len(draft.text) > LONGEST_CHECKED:
            made = tuple(draft.files.values())
            return Answer(draft.text, None, Status.UNCHECKED, files=made, remark=_TOO_LONG(work.language))
        case = await Case.open(draft.text, draft.added_to(evidence))
        if _says_it_cannot_tell(case):
            informed = None if draft.had_tools else await looked_up(case, draft, work, is_computed=False)
            if informed is None or _says_it_cannot_tell(informed):
                return _declined(case, searched=passages.text)
            case = informed
        case = await examine(case, draft, checker.informed_by(draft.sources), work)

    answer = conclude(case, work, list(draft.files.values()))
    if case.is_unfounded:
        answer = replace(answer, text=f"{_UNFOUNDED(work.language)}\n\n{answer.text}", remark=passages.text)
    return research.own_up_to_refusal(answer, work) if research.was_refused(work) else answer


def _says_it_cannot_tell(case: Case) -> bool:
    if case.question.options or case.audit.citations:
        return False
    has_claims = "```" in case.reply or any(not entry.figure.is_year for entry in case.audit.derived)
    return not has_claims and declines(case.reply, case.short)


def _declined(case: Case, searched: str) -> Answer:
    answer = Answer(case.reply, case.short, Status.UNCHECKED, checkable=False)
    if layout.keeps_closing_line(case.question):
        return answer
    text = answer_first(case.reply, headline=False)
    return replace(answer, text=text, short=None, remark=searched if has_short_answer(case.question) else "")
