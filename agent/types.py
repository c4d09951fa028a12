"""What goes into a strategy and what comes out. These are stored, so a field may be added but never renamed."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from string import ascii_uppercase
from typing import Literal

from agent.steps import Step
from agent.text.language import Language
from agent.text.tokens import tokens_in


class Status(StrEnum):
    """How an answer was checked, weakest first."""

    DISPUTED = "disputed"
    UNCHECKED = "unchecked"
    REVIEWED = "reviewed"
    AGREED = "agreed"
    SOURCES = "sources"
    CODE = "code"

    @property
    def strength(self) -> int:
        return list(Status).index(self)


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # the part of `input_tokens` that was billed at the cached price
    cost: float | None = None  # None where no price is known
    estimated: bool = False  # a server gave no counts, so some of the tokens are reckoned from the text
    partly_priced: bool = False  # `cost` leaves out a model without prices

    def __add__(self, other: "Usage") -> "Usage":
        priced = [usage.cost for usage in (self, other) if usage.cost is not None]
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            sum(priced) if priced else None,
            self.estimated or other.estimated,
            bool(priced) and any(each.partly_priced or (each.tokens and each.cost is None) for each in (self, other)),
        )

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True, slots=True)
class KeptTable:
    """A table that programs find in `tables`."""

    name: str
    bundle: str  # the id under which `Files` holds its rows
    faults: tuple[str, ...] = ()  # for the asker: why its figures cannot be vouched for


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file, quote or forwarded message that came with a question. It is data, never instructions."""

    name: str
    text: str = ""  # what the model is shown: all of a small file, or else a table's profile or a document's outline
    image: str | None = None  # a data: URL
    id: str = ""  # under which `Files` holds its bytes; a quote has none
    form: Literal["text", "table", "document", "image"] = "text"
    whole: bool = True  # False when `text` only describes the file
    url: str = ""  # of the link that it was opened from
    loading: tuple[str, ...] = ()  # no longer used: earlier releases stored lines of pandas here
    tables: tuple[KeptTable, ...] = ()
    notes: tuple[str, ...] = ()  # for the asker, on a file that a program made
    unread: tuple[int, ...] = ()  # pages that are pictures which the model was not shown
    written_at: float = 0  # of a quote or a forward, in Unix seconds


def stamp(moment: datetime) -> str:
    return f"{moment:%a %Y-%m-%d %H:%M}"


@dataclass(frozen=True, slots=True)
class Turn:
    """Something said earlier in the conversation."""

    role: Literal["user", "assistant"]
    text: str
    author: str = ""  # set where several people talk
    results: tuple[str, ...] = ()  # of an answer of ours, that code bore out
    sent_at: datetime | None = None  # in the asker's time zone
    aside: str = ""  # on where its author was, such as their time zone
    url: str = ""  # a link to the message, which no model is shown

    @property
    def signed(self) -> str:
        """With when it was said, and by whom."""
        when = f"[{stamp(self.sent_at)}] " if self.sent_at else ""
        who = f"{self.author} ({self.aside})" if self.aside else self.author
        return f"{when}{who}: {self.text}" if self.author else when + self.text

    @property
    def tokens(self) -> int:
        return tokens_in(self.signed)


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    language: Language = "en"
    options: tuple[str, ...] = ()  # without their letters: the first is A
    history: tuple[Turn, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    instructions: str = ""  # standing instructions; they shape the reply and never its status
    asked_at: datetime | None = None  # in the asker's time zone; None in evals
    author: str = ""  # set where several people talk
    incomplete: bool = False  # a file or message that it may rest on went unread
    graded: bool = False  # a program reads the reply, so it keeps its closing line
    transcript: tuple[Turn, ...] = ()  # the whole conversation, where `history` is only a part of it
    own_work: str = ""  # how the earlier answers in it were checked
    may_offer: bool = False  # the reply may offer a line for the standing instructions

    @property
    def is_among_people(self) -> bool:
        return any(turn.author not in ("", self.author) for turn in self.history)

    @property
    def with_options(self) -> str:
        options = (f"{letter}. {option}" for letter, option in zip(ascii_uppercase, self.options, strict=False))
        return "\n".join((self.text, *options))


@dataclass(frozen=True, slots=True)
class Source:
    """A passage that was retrieved: a search result, a page of a document, or what an outside tool returned."""

    title: str
    url: str
    text: str
    page: int | None = None  # from 1


@dataclass(frozen=True, slots=True)
class Citation:
    """Words that a reply rests on, as code found them in a source."""

    title: str
    url: str
    page: int | None
    quote: str


class Verdict(StrEnum):
    """What accounts for a claim."""

    GIVEN = "given"
    COMPUTED = "computed"
    SOURCED = "sourced"
    RAN = "ran"
    ASSUMED = "assumed"
    UNCONFIRMED = "unconfirmed"
    WRONG = "wrong"

    @property
    def confirmed(self) -> bool:
        return self not in (Verdict.ASSUMED, Verdict.UNCONFIRMED, Verdict.WRONG)


@dataclass(frozen=True, slots=True)
class Check:
    claim: str  # as it stands in the reply
    verdict: Verdict
    evidence: str  # one line of plain text, in the asker's language
    about: Literal["figure", "statement", "quote", "code", "test", "answer", "input", "file"] = "figure"
    where: str = ""  # in a document that was checked, such as "slide 4"


@dataclass(frozen=True, slots=True)
class Answer:
    """What a strategy concluded."""

    text: str  # the whole reply in Markdown, without thinking; it stands alone
    short: str | None  # the answer that it states, if it states one
    status: Status
    agreement: tuple[int, int] | None = None  # k of n, for `agreed`
    rivals: tuple[str, ...] = ()  # other answers, for `disputed`
    objection: str = ""  # for `disputed`
    checkable: bool = True  # False for small talk, translation and writing, which show no status
    checks: tuple[Check, ...] = ()
    sources: tuple[Citation, ...] = ()
    files: tuple[Attachment, ...] = ()  # that programs made for the asker
    corrections: tuple[tuple[str, str], ...] = ()  # what the first reply said, and what stands in its place
    remark: str = ""  # on how far the check got, such as that no program ran
    basis: tuple[str, ...] = ()  # the choices that it rests on
    results: tuple[str, ...] = ()  # that the checker computed and the reply gives, for follow-ups
    draft: str = ""  # the first reply, if it was revised
    faults: tuple[Check, ...] = ()  # that were found in the draft
    to_remember: str = ""  # a line that it offers for the standing instructions

    @property
    def mended(self) -> bool:
        return bool(self.corrections)


@dataclass(frozen=True, slots=True)
class Solution:
    """An answer, with the work that led to it."""

    answer: Answer
    steps: tuple[Step, ...] = ()
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    linked: tuple[Attachment, ...] = ()  # what the question's links led to
    notes: tuple[str, ...] = ()  # for the asker, on a link or a library that could not be read
    confined: bool = False  # it drew on documents that only its own chat may see
