"""Made-up runs, for everything that reads results."""

from dataclasses import replace
from datetime import UTC, datetime

from agent.evals.summary import summarize
from agent.evals.types import Arm, Grade, Item, Result, Run, Transcript
from agent.steps import Step, StepKind
from agent.types import Status, Usage

DIRECT, COT, VOTE = Arm("direct", "small"), Arm("cot", "small"), Arm("vote", "large")
HOSTILE = '</script><!--<script><img src=x onerror="document.title=1"> **b** [a](b) $x$ ``` <!channel> \x1b[2J \ud83d'

_VERDICTS = {
    "+": Grade(True, "42", "equal"),
    "-": Grade(False, "41", "a different number"),
    "?": Grade(None, "many", "the judge could not tell"),
}


def make_items(count, **fields):
    """A field is one value for all, or a list with a value for each item."""
    items = (Item(f"q{number}", f"Question {number}", "42") for number in range(count))
    return [
        replace(item, **{name: value[number] if isinstance(value, list) else value for name, value in fields.items()})
        for number, item in enumerate(items)
    ]


def make_result(arm, item, repeat, mark):
    if mark == "!":
        return Result(arm, item.id, repeat, None, "The model timed out.", seconds=120.0)
    return Result(arm, item.id, repeat, _VERDICTS[mark], None, Status.UNCHECKED, Usage(1, 100, 50), 2.0)


class Scripted:
    """A run in which each arm's marks are spelt out, one for each item, with a space between repeats.

    `+` is right, `-` wrong, `?` ungraded, `!` an error, and `.` not yet run.
    """

    def __init__(self, marks, items=None, **record):
        repeats = {arm: text.split() for arm, text in marks.items()}
        first = next(iter(repeats.values()))
        self.items = items or make_items(len(first[0]))
        run = Run(7, "sums", "abc123", tuple(marks), 0, len(first), "v1", {}, datetime(2026, 1, 2, tzinfo=UTC))
        self.run = replace(run, **record)
        self.results = [
            make_result(arm, item, repeat, row[number])
            for number, item in enumerate(self.items)
            for arm, rows in repeats.items()
            for repeat, row in enumerate(rows)
            if row[number] != "."
        ]

    def change(self, index, **fields):
        self.results[index] = replace(self.results[index], **fields)
        return self

    def change_all(self, **fields):
        self.results = [replace(result, **fields) for result in self.results]
        return self

    @property
    def summary(self):
        return summarize(self.run, self.items, self.results)

    def entries(self):
        for result in self.results:
            whose = f"{result.arm.strategy} on {result.item_id}, repeat {result.repeat}"
            steps = (Step(StepKind.ATTEMPT, f"Working of {whose}"),)
            yield result, Transcript(f"Reply of {whose}", steps) if result.verdict else Transcript("", ())


def hostile_run():
    """Every text that comes from a dataset, a model or a setting is `HOSTILE`."""
    item = Item(HOSTILE, HOSTILE, HOSTILE, (HOSTILE,), HOSTILE, HOSTILE)
    marks = {Arm("cot", HOSTILE): "-", Arm("cot", "../" + HOSTILE): "!"}
    scripted = Scripted(marks, [item], dataset=HOSTILE, settings={HOSTILE: HOSTILE}, general365=True)
    scripted.change(0, verdict=Grade(False, HOSTILE, HOSTILE)).change(1, error=HOSTILE)
    transcript = Transcript(HOSTILE, (Step(StepKind.ATTEMPT, HOSTILE),))
    scripted.entries = lambda: ((result, transcript) for result in scripted.results)
    return scripted
