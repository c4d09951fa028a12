"""Everything that a reply may rest on, in numbered lines. The bot's own earlier words are not among it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from agent.checks.sentences import lines_of
from agent.language import Language, Phrase
from agent.notation import Figure, figures_in
from agent.tokens import tokens_in
from agent.tools.results import Deduction, Result
from agent.types import Question, Source, Verdict

_ON_PAGE = Phrase("{title}, page {page}", "{title}，第 {page} 页")
_NO_FILES = "No file is attached to the reply."


class Origin(Enum):
    """Where a material comes from. The value names it, where it has no title of its own."""

    QUESTION = Phrase("the question", "问题")
    TODAY = Phrase("today's date", "今天的日期")
    CONVERSATION = Phrase("the conversation", "对话")
    INSTRUCTIONS = Phrase("the standing instructions", "常设说明")
    EARLIER = Phrase("an earlier result, checked by code", "此前经代码验证的结果")
    OUTPUT = Phrase("a program's output", "程序输出")
    FILE = Phrase("an attached file", "附件")
    PASSAGE = Phrase("a passage", "资料")

    @property
    def verdict(self) -> Verdict:
        if self in (Origin.OUTPUT, Origin.EARLIER):
            return Verdict.COMPUTED
        return Verdict.SOURCED if self is Origin.PASSAGE else Verdict.GIVEN


@dataclass(frozen=True, eq=False)
class Material:
    origin: Origin
    source: Source

    def place(self, language: Language) -> str:
        return place_of(self.source.title or self.origin.value(language), self.source.page, language)

    @property
    def is_source(self) -> bool:
        return self.origin in (Origin.FILE, Origin.PASSAGE)

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(f"{self.place('en')}\n{self.source.text}")


@dataclass(frozen=True, eq=False)
class Line:
    number: int
    text: str
    material: Material

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(self.text)


@dataclass(frozen=True, slots=True)
class Program:
    code: str
    output: str
    results: tuple[Result, ...] = ()
    deduction: Deduction | None = None


@dataclass(frozen=True)
class Evidence:
    question: Question
    pages: tuple[Source, ...] = ()  # of its attachments
    sources: tuple[Source, ...] = ()  # that were retrieved, in the order of their numbers
    programs: tuple[Program, ...] = ()  # that the reply's author ran
    check: Program | None = None  # that was written apart
    made: tuple[str, ...] = ()  # the names of the files that go out with the reply

    @property
    def results(self) -> tuple[Result, ...]:
        return self.check.results if self.check else ()

    @property
    def deduction(self) -> Deduction | None:
        return self.check.deduction if self.check else None

    @cached_property
    def materials(self) -> list[Material]:
        question = self.question
        said = (f"{turn.author}: {turn.text}".removeprefix(": ") for turn in question.history if turn.role == "user")
        made = f"Attached to the reply: {', '.join(self.made)}" if self.made else _NO_FILES
        texts = (
            (Origin.QUESTION, question.with_options),
            (Origin.TODAY, f"{question.asked_at:%A, %Y-%m-%d}" if question.asked_at else ""),
            (Origin.INSTRUCTIONS, question.instructions),
            (Origin.CONVERSATION, "\n".join(said)),
            (Origin.EARLIER, "\n".join(result for turn in question.history for result in turn.results)),
            *((Origin.OUTPUT, program.output) for program in self.programs),
            (Origin.OUTPUT, made if self.programs else ""),
        )
        return [
            *(Material(origin, Source("", "", text)) for origin, text in texts if text),
            *(Material(Origin.PASSAGE, source) for source in self.sources),
            *(Material(Origin.FILE, page) for page in self.pages),
        ]

    @cached_property
    def lines(self) -> list[Line]:
        """Line n is at n - 1."""
        texts = ((text, material) for material in self.materials for text in lines_of(material.source.text))
        return [Line(number, text, material) for number, (text, material) in enumerate(texts, 1)]

    def parts(self, room: int) -> list[list[Line]]:
        """In as few parts of `room` tokens as it takes. What is no file or passage is in each, if it is short."""
        common = [line for line in self.lines if not line.material.is_source]
        if sum(map(size_of, common)) > room * 3 // 4:
            return list(_filled(self.lines, room))
        rest = [line for line in self.lines if line.material.is_source]
        return [common + part for part in _filled(rest, room - sum(map(size_of, common)))]


def place_of(title: str, page: int | None, language: Language) -> str:
    return _ON_PAGE(language, title=title, page=page) if page else title


def _filled(lines: Sequence[Line], room: int) -> Iterator[list[Line]]:
    part: list[Line] = []
    left = room
    for line in lines:
        if part and size_of(line) > left:
            yield part
            part, left = [], room
        part.append(line)
        left -= size_of(line)
    yield part


def size_of(line: Line) -> int:
    return tokens_in(line.text) + sum(map(str.isdecimal, line.text)) // 2 + 4  # digits are dear, and it has its number
