"""What the model is shown of a row: the question, its material and the conversation before it."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from agent.evals.datasets import names
from agent.evals.datasets.layout import DatasetLayout
from agent.evals.datasets.rows.options import unpacked
from agent.evals.datasets.table import NESTED, Row, key_of, quoted, text_of
from agent.types import Turn

Speaker = Literal["system", "user", "assistant"]

_SPEAKERS: dict[str, Speaker] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "example_user"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "bot", "model", "example_assistant"), "assistant"),
}
_COMPLETE = "Complete this Python code. Reply with the whole of it in one code block.\n\n```python\n{code}\n```"
_MUST_PASS = "{task}\n\nReply with Python in one code block. It must pass tests such as:\n\n```python\n{test}\n```"


def read_question(row: Row, layout: DatasetLayout, stand_in: str = "") -> tuple[str, tuple[Turn, ...]]:
    """`stand_in` is further material, in place of a file."""
    own = _conversation(row, row.cell(layout.question))
    if own is None:
        own = [("user", _as_asked(row, layout))]
    said = [*_earlier(row, layout), *own]
    task = [text for speaker, text in said if speaker == "system"]
    turns = [Turn(speaker, text) for speaker, text in said if speaker != "system"]
    if turns and turns[-1].role == "assistant":
        raise row.error("the conversation ends with the assistant's turn. End it with the question.")
    question = turns.pop().text if turns else "".join(task[-1:])
    if not question:
        raise row.error("the question is blank. Fill it in, or remove the row.")
    before = [*task, *_material(row, layout, layout.before), stand_in]
    parts = [*(part for part in before if not question.startswith(part)), question]
    return "\n\n".join(dict.fromkeys([*parts, *_material(row, layout, layout.after)])), tuple(turns)


def speaker_of(message: Any) -> Speaker | None:
    """In the spelling of OpenAI, ShareGPT or RAGAS. OpenAI Evals marks its examples by a name."""
    if not isinstance(message, dict):
        return None
    name = text_of(message.get("name"))
    role = name if name.startswith("example_") else message.get("role") or message.get("from") or message.get("type")
    return _SPEAKERS.get(text_of(role).lower())


def words_of(message: dict[str, Any]) -> Any:
    return message.get("content", message.get("value"))


def as_text(value: Any) -> str:
    """Material of any shape: passages one below the other, and a table with bars between its cells."""
    if isinstance(value, list) and all(isinstance(cells, list) for cells in value):
        return "\n".join(" | ".join(map(as_text, cells)) for cells in value)
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):
        text = next((value[key] for key in names.PASSAGE_FIELDS if isinstance(value.get(key), str)), None)
        return text_of(text) if text else json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return text_of(value)


def _as_asked(row: Row, layout: DatasetLayout) -> str:
    question = row.text(layout.question)
    if not (question and layout.tests):
        return question
    if layout.entry_point is not None and f"def {row.text(layout.entry_point)}(" in question:
        return _COMPLETE.format(code=question)
    tests = unpacked(row.cell(layout.tests[0]))
    # Only the tests of MBPP say what the function is called.
    return _MUST_PASS.format(task=question, test=tests[0]) if isinstance(tests, list) and tests else question


def _earlier(row: Row, layout: DatasetLayout) -> list[tuple[Speaker, str]]:
    history = unpacked(row.cell(layout.history))
    if isinstance(history, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in history):
        history = [
            {"role": role, "content": text}
            for pair in history
            for role, text in zip(("user", "assistant"), pair, strict=True)
        ]
    said = _conversation(row, history)
    if said is None:
        return [("system", text)] if (text := as_text(history or None)) else []
    return said


def _conversation(row: Row, cell: Any) -> list[tuple[Speaker, str]] | None:
    messages = unpacked(cell)
    if not isinstance(messages, list) or not any(map(speaker_of, messages)):
        return None
    said = []
    for message in messages:
        if not (speaker := speaker_of(message)):
            raise row.error(f"{quoted(message)} is not a turn of the system, the user or the assistant.")
        words = words_of(message)
        if isinstance(words, list) and all(isinstance(part, dict) and "text" in part for part in words):
            words = as_text(words)
        if isinstance(words, NESTED):
            raise row.error(f"the turn {quoted(words)} should be text. Name any image in a column 'files'.")
        said.append((speaker, text_of(words)))
    return said


def _material(row: Row, layout: DatasetLayout, columns: Sequence[int]) -> list[str]:
    """A passage or a task speaks for itself. Anything else goes under its column's name."""
    parts = []
    for column in columns:
        name, value = layout.name_of(column), row.cell(column)
        if text := as_text(unpacked(value) if key_of(name) in names.RETRIEVED else value):
            gap = "\n" if "\n" in text else " "
            parts.append(
                text if key_of(name) in names.UNLABELLED or name.startswith("column ") else f"{name}:{gap}{text}"
            )
    return parts
