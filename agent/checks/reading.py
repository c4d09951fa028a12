"""What a model says of each sentence of a reply. It is only the model's word: `verdicts.py` holds it to that."""

import json
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from agent.checks.evidence import Line
from agent.checks.figures import figures_claimed

MOST_CITED = 80  # lines for one claim; to cite everything is to cite nothing

_OPENING = re.compile(r'\{\s*"')
_REFERENCE = re.compile(r"([ERS])(\d{1,7})(?: ?[-–] ?\1?(\d{1,7}))?")

Reply = TypeVar("Reply", bound=BaseModel)


def _bare(label: object) -> object:
    return label.lstrip("SD") if isinstance(label, str) else label


def _joined(references: object) -> object:
    references = list(references.values()) if isinstance(references, dict) else references
    return " ".join(map(str, references)) if isinstance(references, list) else references


def _listed(lines: object) -> object:
    return lines if isinstance(lines, list) else [lines]


Label = Annotated[int, BeforeValidator(_bare)]  # 3, or "S3"
References = Annotated[str, BeforeValidator(_joined)]  # such as "R1 E4-E6"
Lines = Annotated[list[str], BeforeValidator(_listed)]


class Said(BaseModel):
    """JSON as a model writes it, where null or false may stand for a key that is left out."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {key: value for key, value in fields.items() if value not in (None, False, "")}


class Claim(Said):
    sentence: Label = Field(alias="s")
    kind: Literal["ok", "said", "wrong", "absent", "assumed", "none"] = Field(alias="is")
    by: References = ""
    sums: dict[str, str] = Field(default_factory=dict)  # a formula for each figure that had to be worked out
    skip: Lines = Field(default_factory=list)  # figures that claim nothing
    words: str = ""  # the part of the sentence that is in doubt
    why: str = ""


class Reading(Said):
    claims: list[Claim] = Field(default_factory=list)
    none: list[Label] = Field(default_factory=list)  # the sentences that claim nothing
    memory: Lines = Field(default_factory=list)  # inputs that a program took from memory
    typed: References = ""  # the results and output that a program did not compute
    open: bool = False  # something that was asked for is not among the results, or not in the reply
    basis: Lines = Field(default_factory=list)
    clues: Lines = Field(default_factory=list)  # of a puzzle, that the checker drops or gets wrong
    instead: dict[str, Lines] = Field(default_factory=dict)  # the reply's own values, for the results of a search
    compute: str = ""  # a request for a program, where the reply works something out and none has run

    @property
    def finds_all_computed(self) -> bool:
        """Nothing that was asked for is missing from the checker's results, or was typed into them."""
        return not (self.open or "R" in self.typed)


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


def schema_for(sentences: Sequence[str], results: int, lines: Sequence[Line]) -> dict[str, Any]:
    """For a model that needs one: an entry for each sentence in turn, which cites only what there is."""
    reference = {"enum": [*(f"R{number}" for number in range(1, results + 1)), *(f"E{line.number}" for line in lines)]}

    def citing(sentence: str) -> dict[str, Any]:
        """Given a list to fill, a small model cites the first figure and stops."""
        figures = dict.fromkeys((figure.text for figure in figures_claimed(sentence)), reference)
        return _object(figures) if len(figures) > 1 else {"type": "array", "items": reference, "maxItems": 3}

    kind = {"enum": ["ok", "none", "wrong", "absent"]}
    entries = [_object({"s": {"const": n}, "by": citing(each), "is": kind}) for n, each in enumerate(sentences, 1)]
    claims = {"type": "array", "prefixItems": entries, "minItems": len(entries), "maxItems": len(entries)}
    return _object({"claims": claims})


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
