"""Rows that benchmarks and eval tools nest, brought into one level of fields."""

from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

from agent.errors import DatasetError
from agent.evals.datasets import names
from agent.evals.datasets.formats import promptfoo
from agent.evals.datasets.rows.golds import UNANSWERABLE
from agent.evals.datasets.rows.questions import speaker_of, words_of
from agent.evals.datasets.sampling import lot
from agent.evals.datasets.table import key_of, note, quoted, text_of

Fields = dict[str, Any]

_WRAPPERS = ("item", "inputs", "outputs")  # of OpenAI's and LangSmith's exports
_TELLING_PREFIX = 16  # characters; a shorter one is a label such as "Q:"


def flattened(number: int, value: Any, notes: list[str]) -> list[Fields]:
    """The questions in one row of a file: one, but for an article of SQuAD or a task of Self-Instruct."""
    if not isinstance(value, dict):
        raise DatasetError(f'Row {number}: {quoted(value)} should be like {{"question": "…", "answer": "…"}}.')
    if promptfoo.is_test(value):
        return [promptfoo.flattened(value)]
    return [_with_options(_with_reply(_lifted(fields), notes), notes) for fields in _spread(value)]


def for_every_row(document: Fields) -> Fields:
    """What stands beside a list of rows: a passage, a task, or what BIG-bench says before each example."""
    shown = (*names.TASK, *names.PASSAGE)
    shared = {name: text for name, text in document.items() if key_of(name) in shown and isinstance(text, str)}
    prefixes = (text_of(document.get(f"example_{side}_prefix")) for side in ("input", "output"))
    parts = [text_of(document.get("task_prefix")), *(text for text in prefixes if len(text) >= _TELLING_PREFIX)]
    return shared | ({"task_prefix": "\n".join(filter(None, parts))} if any(parts) else {})


def _spread(fields: Fields) -> Iterator[Fields]:
    for name in ("paragraphs", "qas", "instances"):
        if isinstance(inner := fields.get(name), list) and inner and all(_asks(name, part) for part in inner):
            shared = _without(fields, name)
            for part in inner:
                yield from _spread(shared | part)
            return
    if "is_impossible" in fields:
        fields = _without(fields, "is_impossible") | ({"answers": UNANSWERABLE} if fields["is_impossible"] else {})
    yield fields


def _asks(name: str, part: Any) -> bool:
    return isinstance(part, dict) and (name != "paragraphs" or "qas" in part)


def _lifted(fields: Fields) -> Fields:
    for name in _WRAPPERS:
        if isinstance(inner := fields.get(name), dict):
            fields = _without(fields, name) | inner
    if isinstance(metadata := fields.get("metadata"), dict):
        labels = {
            name: value for name, value in metadata.items() if key_of(name) in (*names.CATEGORY, *names.DIFFICULTY)
        }
        fields = labels | fields | {"metadata": _without(metadata, *labels)}
    if isinstance(nested := fields.get("question"), dict) and "stem" in nested:  # ARC, CommonsenseQA
        fields = fields | {"question": nested["stem"], "choices": nested.get("choices")}
    return fields


def _with_reply(fields: Fields, notes: list[str]) -> Fields:
    """A conversation for fine-tuning ends with the reply that is wanted."""
    for name in names.CONVERSATION:
        turns = fields.get(name)
        if isinstance(turns, list) and turns and speaker_of(turns[-1]) == "assistant":
            if any(names.ANSWER.rank(key_of(other)) is not None or key_of(other) in names.RUBRIC for other in fields):
                note(notes, "Left out the assistant's turn that ends a conversation.")
                return fields | {name: turns[:-1]}
            note(notes, "Took the assistant's last turn as the answer.")
            return fields | {name: turns[:-1], "answer": words_of(turns[-1])}
    return fields


def _with_options(fields: Fields, notes: list[str]) -> Fields:
    """BIG-bench scores each option, and often lists the best one first."""
    scores = fields.get("target_scores")
    texts, points = fields.get("multiple_choice_targets"), fields.get("multiple_choice_scores")
    if isinstance(texts, list) and isinstance(points, list):  # as the hub has it
        scores = dict(zip(map(text_of, texts), points, strict=False))
    if not (isinstance(scores, dict) and scores and all(isinstance(score, int | float) for score in scores.values())):
        return fields
    note(notes, "Took the top-scoring option as the answer, and shuffled the options, the same way every time.")
    asked = fields.get("input", fields.get("inputs", fields.get("question")))
    options, top = sorted(scores, key=lambda option: lot(asked, option)), max(scores.values())
    best = [letter for letter, option in zip(ascii_uppercase, options, strict=False) if scores[option] == top]
    rest = _without(fields, "target", "targets", "target_scores", "multiple_choice_targets", "multiple_choice_scores")
    return rest | {"options": options, "answer": best[:1], "alternatives": best[1:]}


def _without(fields: Fields, *unwanted: str) -> Fields:
    return {name: value for name, value in fields.items() if name not in unwanted}
