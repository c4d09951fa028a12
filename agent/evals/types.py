"""What an eval is made of. These are stored, so a field may be added but never renamed."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from agent.steps import Step
from agent.text.language import language_of
from agent.types import Attachment, Check, Question, Status, Turn, Usage

NAMED_VALUE = re.compile(r"@(\w{1,80})\[([^\]@]*+)\]")


class AnswerKind(StrEnum):
    CHOICE = "choice"
    CHOICES = "choices"
    NUMBER = "number"
    INTERVAL = "interval"
    EXPRESSION = "expression"
    TEXT = "text"
    NAMED = "named"  # several values, each written as @name[value]


@dataclass(frozen=True, slots=True)
class Tolerance:
    amount: float
    relative: bool = False  # then `amount` is a share of the gold

    def __str__(self) -> str:
        return f"{self.amount * 100:g}%" if self.relative else f"{self.amount:g}"


@dataclass(frozen=True, slots=True)
class Assertion:
    """Something that must hold of the reply's text, named as promptfoo names it."""

    kind: str
    values: tuple[str, ...] = ()
    negated: bool = False

    def __str__(self) -> str:
        return f"{'not-' * self.negated}{self.kind}: {', '.join(self.values)}".removesuffix(": ")


@dataclass(frozen=True, slots=True)
class CodeTests:
    """Python that runs before and after the reply's code."""

    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    question: str  # with its passage, if it has one
    answer: str  # with options, the right letter or letters: "B", "AC". Empty where other rules grade it
    options: tuple[str, ...] = ()  # without their letters: the first is A
    category: str | None = None
    difficulty: str | None = None
    kind: AnswerKind | None = None  # set only where the dataset says; otherwise the grader goes by the gold
    decimals: int | None = None  # compare numbers rounded to this many places
    group: str | None = None  # shared by the variants of one question
    alternatives: tuple[str, ...] = ()  # as right as `answer`
    tolerance: Tolerance | None = None
    rubric: str = ""  # for the judge
    assertions: tuple[Assertion, ...] = ()
    tests: CodeTests | None = None
    history: tuple[Turn, ...] = ()
    files: tuple[Attachment, ...] = ()  # bare handles, which are read for the model that will see them

    def to_question(self) -> Question:
        """All that a strategy may see, but for the files."""
        return Question(self.question, language_of(self.question), self.options, self.history, graded=True)

    @property
    def expected(self) -> str:
        """All that a reply is held to, for a person to read."""
        golds = " | ".join((self.answer, *self.alternatives)) + (f" ± {self.tolerance}" if self.tolerance else "")
        tests = self.tests.after.strip() if self.tests else ""
        return "\n".join(filter(None, (golds, *map(str, self.assertions), self.rubric, tests)))

    @property
    def fingerprint(self) -> str:
        """Of what is asked and expected. An id is often just a row number, so this is what an item is known by."""
        content = json.dumps((self.question, self.options, self.answer, *self._extras))
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    @property
    def _extras(self) -> tuple[str, ...]:
        """Only those that are set, so that a plain item keeps the hash that it has always had."""
        rules = (self.alternatives, self.tolerance, self.rubric, self.assertions, self.tests)
        turns = [(turn.role, turn.text) for turn in self.history]
        return tuple(repr(extra) for extra in (*rules, turns, [file.id for file in self.files]) if extra)


@dataclass(frozen=True, slots=True)
class Dataset:
    name: str
    items: tuple[Item, ...]
    notes: tuple[str, ...] = ()  # what the reader assumed, to be shown to the user
    general365: bool = False  # its runs also write the official submission file
    unstored: Mapping[str, Callable[[], bytes]] = field(default_factory=dict, compare=False)  # items' files, by id

    def digest(self) -> str:
        content = hashlib.sha256()
        for item in self.items:
            plain = (item.id, item.question, item.answer, item.options, item.category, item.difficulty)
            content.update(json.dumps((*plain, item.kind, item.decimals, item.group, *item._extras)).encode())
        return content.hexdigest()


@dataclass(frozen=True, slots=True)
class Grade:
    correct: bool | None  # None is ungraded
    prediction: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class Arm:
    strategy: str
    model: str
    instructions: str = ""  # a name among the run's; empty for none


@dataclass(frozen=True, slots=True)
class Terms:
    """What a run is held to. None of it shapes a result, so it may change when the run is resumed."""

    baseline: str | None = None  # a run's id, or the path of a results.json
    fail_under: float | None = None
    max_cost: float | None = None
    scheduled: bool = False


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    dataset: str
    dataset_hash: str  # of the items that were run
    arms: tuple[Arm, ...]
    seed: int
    repeats: int
    prompts_version: str
    settings: Mapping[str, object]  # everything else that shapes results; never a secret
    started_at: datetime
    general365: bool = False
    instructions: Mapping[str, str] = field(default_factory=dict)  # standing instructions, by name
    terms: Terms = Terms()


@dataclass(frozen=True, slots=True)
class Result:
    """One item, solved once by one arm. Small, so that a whole run's results fit in memory."""

    arm: Arm
    item_id: str
    repeat: int  # from 0
    verdict: Grade | None  # None when the request failed
    error: str | None = None
    status: Status | None = None
    usage: Usage = field(default_factory=Usage)  # the strategy's, without the judge's
    seconds: float = 0.0
    outage: bool = False  # it lacks an answer or a verdict because a service was down


@dataclass(frozen=True, slots=True)
class Transcript:
    """The bulky side of a result, which is read one at a time."""

    text: str
    steps: tuple[Step, ...]
    checks: tuple[Check, ...] = ()
    # As in `Answer`: what checking did to the reply, and the choices that it rests on.
    draft: str = ""
    faults: tuple[Check, ...] = ()
    corrections: tuple[tuple[str, str], ...] = ()
    basis: tuple[str, ...] = ()
