"""Everything that a reply may rest on. The bot's own earlier replies are not among it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.answers.moments import Moment
from agent.checks.figures import Figure, Material, values_in
from agent.checks.programs import Program
from agent.language import Phrase
from agent.materials.files import Files
from agent.materials.reading import pages_of
from agent.types import Attachment, Question, Source, Verdict

_MOST_READ = 20_000  # characters of one text, in the search for the givens

_QUESTION = Phrase("the question", "问题")
_CONVERSATION = Phrase("the conversation", "对话")
_TODAY = Phrase("today's date", "今天的日期")
_OUTPUT = Phrase("a program's output", "程序输出")
_STEPS = Phrase("a program's working", "程序的中间结果")


@dataclass(frozen=True)
class Evidence:
    question: Question
    pages: tuple[Source, ...] = ()  # of its attachments
    sources: tuple[Source, ...] = ()  # that were retrieved, in the order of their numbers
    programs: tuple[Program, ...] = ()  # that the reply's author ran
    check: Program | None = None  # that was written apart
    has_premises: bool = False  # the text answers no question, so it brings its own inputs

    @property
    def citable(self) -> tuple[Source, ...]:
        tables = {attachment.name for attachment in self.question.attachments if attachment.form == "table"}
        return (*self.sources, *(page for page in self.pages if page.title not in tables))

    @property
    def all_programs(self) -> tuple[Program, ...]:
        return (*self.programs, self.check) if self.check else self.programs

    @cached_property
    def materials(self) -> list[Material]:
        language = self.question.language
        materials = _said(self.question)
        materials += (Material(source.title, source.text, Verdict.SOURCED, source.page) for source in self.sources)
        materials += (Material(page.title, page.text, Verdict.GIVEN, page.page) for page in self.pages)
        for program in self.all_programs:
            materials.append(Material(_OUTPUT(language), program.printed, Verdict.COMPUTED))
            materials.append(Material(_STEPS(language), program.steps, Verdict.COMPUTED))
        return [material for material in materials if material.text]


async def evidence_for(question: Question, files: Files | None) -> Evidence:
    pages = [
        Source(attachment.name, "", page.text, page.number)
        for attachment in question.attachments
        for page in await pages_of(attachment, files)
    ]
    return Evidence(question, tuple(pages))


def givens_of(question: Question, sources: Sequence[Source] = ()) -> list[Figure]:
    """The values that a program's author is shown, and so need not remember."""
    shown: tuple[Material | Attachment | Source, ...] = (*_said(question), *question.attachments, *sources)
    return _values(each.text for each in shown)


def numbers_asked_about(question: Question) -> int:
    """How many values there are to compute with. A year alone is only a label."""
    return sum(not value.is_year for value in _values([question.text]))


def holds_a_clock_time(question: Question) -> bool:
    return any(isinstance(each.value, Moment) and each.value.second is not None for each in _values([question.text]))


def _said(question: Question) -> list[Material]:
    language = question.language
    asked = "\n".join((question.text, *question.options))
    earlier = "\n".join(turn.text for turn in question.history if turn.role == "user")
    today = f"{question.asked_at:%A, %Y-%m-%d}" if question.asked_at else ""
    texts = ((_QUESTION, asked), (_CONVERSATION, earlier), (_TODAY, today))
    return [Material(name(language), text, Verdict.GIVEN) for name, text in texts]


def _values(texts: Iterable[str]) -> list[Figure]:
    return [value for text in texts for value in values_in(text[:_MOST_READ])]
