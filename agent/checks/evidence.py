"""Everything that a reply may rest on, in numbered lines. The bot's own earlier words are not among it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from agent.checks.queries import Query
from agent.checks.sentences import lines_of
from agent.notation import Figure, figures_in
from agent.text.language import Language, Phrase
from agent.text.tokens import tokens_in
from agent.tools.results import Deduction, ProgramResult
from agent.types import Question, Source, Turn, Verdict

_ON_PAGE = Phrase("{title}, page {page}", "{title}，第 {page} 页")
_SHORT_MESSAGE = 300  # characters. One that is longer is cited by its sentences
_NO_FILES = "No file is attached to the reply."


class Origin(Enum):
    """Where a material comes from. The value names it, where it has no title of its own."""

    QUESTION = Phrase("the question", "问题")
    TODAY = Phrase("today's date", "今天的日期")
    CONVERSATION = Phrase("the conversation", "对话")
    INSTRUCTIONS = Phrase("the standing instructions", "常设说明")
    EARLIER = Phrase("an earlier result, checked by code", "此前经代码验证的结果")
    OWN_WORK = Phrase("how earlier answers were checked", "此前回答的核对过程")
    OUTPUT = Phrase("a program's output", "程序输出")
    FILE = Phrase("an attached file", "附件")
    PASSAGE = Phrase("a passage", "资料")

    @property
    def verdict(self) -> Verdict:
        if self in (Origin.OUTPUT, Origin.EARLIER, Origin.OWN_WORK):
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
    said: Turn | None = None  # the message that it is from

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(self.text)


@dataclass(frozen=True, slots=True)
class Program:
    code: str
    output: str
    results: tuple[ProgramResult, ...] = ()
    deduction: Deduction | None = None
    queries: tuple[Query, ...] = ()  # that its writer had made by then


@dataclass(frozen=True)
class Evidence:
    question: Question
    pages: tuple[Source, ...] = ()  # of its attachments
    sources: tuple[Source, ...] = ()  # that were retrieved, in the order of their numbers
    programs: tuple[Program, ...] = ()  # that the reply's author ran
    check: Program | None = None  # that was written apart
    made: tuple[str, ...] = ()  # the names of the files that go out with the reply
    queries: tuple[Query, ...] = ()  # that the reply's author made

    @property
    def results(self) -> tuple[ProgramResult, ...]:
        return self.check.results if self.check else ()

    @property
    def deduction(self) -> Deduction | None:
        return self.check.deduction if self.check else None

    @cached_property
    def materials(self) -> list[Material]:
        question = self.question
        made = f"Attached to the reply: {', '.join(self.made)}" if self.made else _NO_FILES
        texts = (
            (Origin.QUESTION, f"{question.author}: {question.with_options}".removeprefix(": ")),
            (Origin.TODAY, f"{question.asked_at:%A, %Y-%m-%d %H:%M}" if question.asked_at else ""),
            (Origin.INSTRUCTIONS, question.instructions),
            (Origin.CONVERSATION, "\n".join(turn.signed for turn in self._said)),
            (Origin.EARLIER, "\n".join(result for turn in question.history for result in turn.results)),
            (Origin.OWN_WORK, question.own_work),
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
        pieces = ((text, material, said) for material in self.materials for text, said in self._pieces(material))
        return [Line(number, *piece) for number, piece in enumerate(pieces, 1)]

    def parts(self, room: int) -> list[list[Line]]:
        """In as few parts of `room` tokens as it takes. What is no long material is in each, if it is short."""
        long = [line for line in self.lines if line.material.is_source or (line.said and self.question.transcript)]
        common = sorted(set(self.lines).difference(long), key=lambda line: line.number)
        if sum(map(size_of, common)) > room * 3 // 4:
            return list(_filled(self.lines, room))
        return [common + part for part in _filled(long, room - sum(map(size_of, common)))]

    @property
    def _said(self) -> list[Turn]:
        """Also what the author was not shown, since that may reverse what it was."""
        return [turn for turn in self.question.transcript or self.question.history if turn.role == "user"]

    def _pieces(self, material: Material) -> Iterator[tuple[str, Turn | None]]:
        """Each line of a message says who wrote it, and when."""
        if material.origin is not Origin.CONVERSATION:
            yield from ((text, None) for text in lines_of(material.source.text))
            return
        for turn in self._said:
            texts = lines_of(turn.text) if len(turn.text) > _SHORT_MESSAGE else [" ".join(turn.text.split())]
            yield from ((replace(turn, text=text).signed, turn) for text in texts)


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
