"""What a row of promptfoo's asks of a reply. Whatever is not on these lists is named, and leaves the row out."""

import csv
import re
from dataclasses import dataclass, field
from typing import Any

from agent.evals.datasets import names
from agent.evals.datasets.layout import DatasetLayout
from agent.evals.datasets.table import NESTED, Row, is_blank, key_of, note, quoted, text_of
from agent.evals.types import Assertion

LABELS = (*names.ID, *names.CATEGORY, *names.DIFFICULTY)

_COLUMNS = (*LABELS, "prefix", "suffix", "description", "metric")  # of those that begin with "__"
_KEYS = ("type", "value", "metric", "weight", "provider")
_LISTING = ("contains-any", "contains-all", "icontains-any", "icontains-all")
_OF_THE_TEXT = ("equals", "contains", "icontains", "starts-with", "regex")
_OF_JSON = ("is-json", "contains-json")
_RUBRICS = ("llm-rubric", "grade", "model-graded-closedqa")
_REFERENCES = ("equals", "factuality", "model-graded-factuality")
_NOT_OF_THE_TEXT = ("cost", "latency", "perplexity", "perplexity-score")

# In a cell, `regex: a+` is an assertion and `note: a+` is an answer. A type has a hyphen, or is one of these words.
_ONE_WORD_TYPES = (
    *("equals", "contains", "icontains", "regex", "grade", "factuality", "cost", "latency", "perplexity", "similar"),
    *("javascript", "fn", "eval", "python", "ruby", "file", "package", "webhook", "classifier", "moderation"),
    *("levenshtein", "bleu", "gleu", "meteor", "guardrails", "trajectory", "pi"),
)
_WRITTEN = re.compile(r"(?P<type>[a-z][a-z0-9-]{0,44})(?:\((?P<threshold>[\d.]{1,9})\))?(?::(?P<value>.*))?", re.DOTALL)
_NEEDS_NO_VALUE = ("is-", "contains-", "context-")
_TEMPLATE = re.compile(r"\{[{%]")
_ZERO = re.compile(r"0*\.?0+")


@dataclass(frozen=True, slots=True)
class NotUnderstood:
    """Stands among a test's assertions for something in it that is not understood."""

    what: str


@dataclass(slots=True)
class Expectations:
    answers: list[str] = field(default_factory=list)
    assertions: list[Assertion] = field(default_factory=list)
    rubrics: list[str] = field(default_factory=list)
    not_understood: list[str] = field(default_factory=list)


def is_elsewhere(value: Any) -> bool:
    return isinstance(value, str) and value.lstrip().startswith(("file://", "package:"))


def read_expectations(row: Row, layout: DatasetLayout, notes: list[str]) -> Expectations:
    found = Expectations()
    for column, cell in row.cells.items() if layout.assertions else ():
        name = layout.name_of(column)
        if is_blank(cell) or name.startswith("__metadata"):
            continue
        if column in layout.assertions:
            for written in cell if isinstance(cell, list) else [cell]:
                if (
                    what := written.what
                    if isinstance(written, NotUnderstood)
                    else _add(found, _spelt_out(written), notes)
                ):
                    found.not_understood.append(what)
        elif name.startswith("__") and key_of(name) not in _COLUMNS:
            found.not_understood.append(quoted(name))
        elif is_elsewhere(cell):
            found.not_understood.append(f"a file as the variable {quoted(name)}")
    return found


def _spelt_out(written: Any) -> dict[str, Any]:
    """`contains: Paris` in a cell is `{type: contains, value: Paris}`."""
    if isinstance(written, dict):
        return written
    if match := _WRITTEN.fullmatch(text := text_of(written)):
        kind = match["type"].removeprefix("not-")
        has_more = match["value"] is not None or match["threshold"]
        if kind.startswith(_NEEDS_NO_VALUE) or (has_more and ("-" in kind or kind in _ONE_WORD_TYPES)):
            return {key: part.strip() for key, part in match.groupdict().items() if part is not None}
    return {"type": "equals", "value": text}


def _add(found: Expectations, assertion: dict[str, Any], notes: list[str]) -> str:
    """Returns what is not understood of it, if anything."""
    written_kind, value = text_of(assertion.get("type")), assertion.get("value")
    kind, whole = written_kind.removeprefix("not-"), f"the assertion {quoted(written_kind)}"
    negated = kind != written_kind
    if kind in _NOT_OF_THE_TEXT:
        note(notes, f"Ignored {whole}, which is not about what the reply says.")
        return ""
    if _ZERO.fullmatch(text_of(assertion.get("weight"))):  # it passes, whatever the reply
        return ""
    if kind and kind not in (*_LISTING, *_OF_THE_TEXT, *_OF_JSON, *_RUBRICS, *_REFERENCES):
        return whole
    if others := [key for key in assertion if key not in _KEYS]:
        return f"{quoted(others[0])} in an assertion"

    values = _values(value, listing=kind in _LISTING)
    if values is None or bool(values) == (kind in _OF_JSON) or not kind:
        return f"such a value for {whole}"
    if any(is_elsewhere(text) or _TEMPLATE.search(text) for text in values):
        return f"a file or a template in {whole}"
    if kind in _RUBRICS:
        found.rubrics.append(f"This must not be true of the answer: {values[0]}" if negated else values[0].strip())
    elif kind in _REFERENCES and not negated and not found.answers:
        found.answers.append(values[0].strip())
    elif kind in (*_LISTING, *_OF_THE_TEXT, *_OF_JSON):
        found.assertions.append(Assertion(kind, values, negated))
    else:
        return whole
    return ""


def _values(value: Any, *, listing: bool) -> tuple[str, ...] | None:
    """None unless they are plain texts. Where several stand in one text, quotation marks keep a comma."""
    parts = value if listing and isinstance(value, list) else [value]
    if listing and isinstance(value, str):
        if '\\"' in value:
            return None
        try:
            parts = [part.strip() for row in csv.reader([value], skipinitialspace=True, strict=True) for part in row]
        except csv.Error:
            return None
    if any(isinstance(part, NESTED) for part in parts):
        return None
    return tuple(part if isinstance(part, str) else text_of(part) for part in parts if not is_blank(part))
