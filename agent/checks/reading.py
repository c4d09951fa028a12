"""What a model says of each sentence of a reply. It is only the model's word: `verdicts.py` holds it to that."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from agent.checks.evidence import Line

MOST_CITED = 80  # lines for one claim; to cite everything is to cite nothing

_OPENING = re.compile(r'\{\s*"')
_REFERENCE = re.compile(r"([ERS])(\d{1,7})(?: ?[-–] ?\1?(\d{1,7}))?")

Reply = TypeVar("Reply", bound=BaseModel)


class Claim(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    sentence: int = Field(alias="s")
    kind: Literal["ok", "said", "wrong", "absent", "assumed", "none"] = Field(alias="is")
    by: str = ""  # such as "R1 E4-E6"
    sums: dict[str, str] = {}  # a formula for each figure that had to be worked out
    skip: list[str] = []  # figures that claim nothing
    words: str = ""  # the part of the sentence that is in doubt
    why: str = ""

    @field_validator("by", mode="before")
    @classmethod
    def _joined(cls, by: object) -> object:
        return " ".join(map(str, by)) if isinstance(by, list) else by


class Reading(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    claims: list[Claim] = []
    none: list[int] = []  # the sentences that claim nothing
    memory: list[str] = []  # inputs that a program took from memory
    typed: str = ""  # the results and output that a program did not compute
    open: bool = False  # something that was asked for is not among the results, or not in the reply
    basis: list[str] = []
    clues: list[str] = []  # of a puzzle, that the checker drops or gets wrong
    instead: dict[str, list[str]] = {}  # the reply's own values, for the results of a search
    compute: str = ""  # a request for a program, where the reply works something out and none has run


def parsed(kind: type[Reply], text: str) -> Reply | None:
    """The JSON object in a model's reply. None if there is none of this kind."""
    if not (opening := _OPENING.search(text)):
        return None
    try:
        return kind.model_validate(json.JSONDecoder(strict=False).raw_decode(text, opening.start())[0])
    except (ValidationError, ValueError, RecursionError):
        return None


def cited(references: str, letter: str) -> list[int]:
    """The numbers that go with one letter."""
    spans = [(int(first), int(last or first)) for each, first, last in _REFERENCE.findall(references) if each == letter]
    numbers = [number for first, last in spans for number in range(first, min(last, first + MOST_CITED) + 1)]
    return list(dict.fromkeys(numbers))[:MOST_CITED]


def schema_for(sentences: int, results: int, lines: Sequence[Line]) -> dict[str, Any]:
    """For a model that needs one: an entry for each sentence in turn, which cites only what there is."""
    references = [*(f"R{number}" for number in range(1, results + 1)), *(f"E{line.number}" for line in lines)]
    by = {"type": "array", "items": {"enum": references}, "maxItems": max(3, min(results, 6))}
    kind = {"enum": ["ok", "none", "wrong", "absent"]}
    entries = [_object(s={"const": number}, by=by, **{"is": kind}) for number in range(1, sentences + 1)]
    return _object(claims={"type": "array", "prefixItems": entries, "minItems": sentences, "maxItems": sentences})


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
