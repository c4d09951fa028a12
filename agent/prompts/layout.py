"""Lays a question out as messages: the task first, then the conversation, the attachments and the question."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from agent.models.protocol import Message
from agent.prompts import texts
from agent.tools.results import NO_SOLUTION, SEVERAL_SOLUTIONS
from agent.types import Attachment, Question, Source, Turn

_OWN_CLOSING_LINE = re.compile(
    r"(?:#{1,6} {0,3})?(?:(?:the )?final answer(?: is)?|最终答案[是为]?) ?[:：]", re.IGNORECASE
)


def own_closing_line(question: Question) -> str | None:
    """The words with which the question itself says that a reply must end."""
    asked = _OWN_CLOSING_LINE.findall(question.text)
    return asked[-1] if asked else None


def keeps_closing_line(question: Question) -> bool:
    return question.graded or own_closing_line(question) is not None


def closing_line(question: Question) -> str:
    return own_closing_line(question) or texts.CLOSING_LINE(question.language)


def without_closing_line(reply: str, question: Question) -> str:
    """For a reply that had no answer to state, and closed as it was told to all the same."""
    return re.sub(rf"\**{re.escape(closing_line(question))}.*\Z", "", reply).strip() or reply


def drafting(question: Question, sources: Sequence[Source], notes: str = "", *, tools: bool) -> tuple[Message, ...]:
    """For the reply that a colleague would write. Only one that is graded must end in a stated answer."""
    earlier = "\n".join(result for turn in question.history for result in turn.results)
    parts = (
        texts.AUTHOR,
        tools
        and texts.AUTHOR_WITH_TOOLS.format(
            none=NO_SOLUTION(question.language), several=SEVERAL_SOLUTIONS(question.language)
        ),
        sources and texts.CITE,
        earlier and texts.VERIFIED_EARLIER,
        question.is_among_people and texts.AMONG_PEOPLE,
    )
    question = with_sources(_with_data(question, "verified results", earlier), sources)
    closing = texts.CLOSING if keeps_closing_line(question) else texts.AUTHOR_CLOSING
    return answering("\n".join(str(part) for part in parts if part), question, notes, closing)


def solving(task: str, question: Question, sources: Sequence[Source], notes: str = "") -> tuple[Message, ...]:
    """For a call that computes. The standing instructions are material to it, since they may define a term."""
    return working(
        task, with_sources(_with_data(question, "standing instructions", question.instructions), sources), notes
    )


def answering(task: str, question: Question, notes: str = "", closing: str = texts.CLOSING) -> tuple[Message, ...]:
    """For a call whose reply the asker may read, and which ends in a stated answer."""
    if question.options:
        closing = texts.CLOSING_CHOICE
    task = f"{task}\n{closing.format(line=closing_line(question))}".strip()
    # A small model heeds the language only after the question. Standing instructions may ask for another.
    if question.language == "zh" and not question.instructions:
        notes = f"{notes}\n\n{texts.LANGUAGE.zh}".strip()
    return replying(task, question, notes)


def replying(task: str, question: Question, notes: str = "") -> tuple[Message, ...]:
    """For a call whose reply the asker may read. The checker is shown no earlier program, so it computes afresh."""
    question = _with_data(question, "how your earlier answers were checked", question.own_work)
    if question.may_offer:
        task += "\n" + texts.OFFER.format(label=texts.TO_REMEMBER(question.language))
    if question.instructions:
        task += "\n" + texts.STANDING.format(instructions=question.instructions)
    return working(task, question, notes)


def working(task: str, question: Question, notes: str = "") -> tuple[Message, ...]:
    """For a call that plans or checks. It is not shown the standing instructions, so they cannot sway a status."""
    system = [task]
    if question.attachments:
        system.append(texts.DATA_ONLY)
    if question.asked_at:
        system.append(texts.NOW.format(now=question.asked_at))

    # The time of day comes with the question, so that all before it stays in a server's cache.
    asked = Turn("user", question.with_options, question.author, sent_at=question.asked_at)
    parts = (*map(enclosed, question.attachments), asked.text and asked.signed, notes)
    images = tuple(attachment.image for attachment in question.attachments if attachment.image)
    return (
        Message("system", "\n".join(system)),
        *(Message(turn.role, turn.signed) for turn in question.history),
        Message("user", "\n\n".join(filter(None, parts)), images),
    )


def repairing(program: str, error: str) -> str:
    """A garbled program is not shown again, since a small model copies it."""
    return "" if error.startswith("SyntaxError") else texts.REPAIR.format(program=program, error=error)


def table_program_opening(question: Question) -> str:
    """A lone table is loaded for the model, which leaves it less to get wrong."""
    match [table for attachment in question.attachments for table in attachment.tables]:
        case [table]:
            return f"{texts.PROGRAM_ON_TABLES_OPENING}df = tables[{json.dumps(table.name, ensure_ascii=False)}]\n"
        case _:
            return texts.PROGRAM_ON_TABLES_OPENING


def with_examples(messages: Sequence[Message], examples: Mapping[str, str]) -> tuple[Message, ...]:
    """Examples go in as earlier turns, which a small model imitates far better than it follows a rule."""
    task, *asked = messages
    turns = [(Message("user", request), Message("assistant", reply)) for request, reply in examples.items()]
    return (task, *chain.from_iterable(turns), *asked)


def with_sources(question: Question, sources: Sequence[Source]) -> Question:
    """The passages go in as attachments, which are data and never instructions."""
    return replace(question, attachments=(*question.attachments, *numbered(sources)))


def numbered(sources: Sequence[Source], first: int = 1) -> list[Attachment]:
    return [
        Attachment(f"[{number}] {source.title}" + (f", page {source.page}" if source.page else ""), source.text)
        for number, source in enumerate(sources, first)
    ]


def _with_data(question: Question, name: str, text: str) -> Question:
    return replace(question, attachments=(*question.attachments, Attachment(name, text))) if text else question


def enclosed(attachment: Attachment) -> str:
    name = json.dumps(attachment.name, ensure_ascii=False)
    unclosed = f"<data name={name}>\n{attachment.text}"
    return re.sub(r"</(?=\s*data)", r"<\\/", unclosed, flags=re.IGNORECASE) + "\n</data>"
