"""The line of pandas that loads a table rightly, and what there is to say about it."""

from dataclasses import dataclass, field
from typing import Any

from agent.language import Language

Frame = Any  # a DataFrame. Only the process that reads tables imports pandas.
Column = Any  # a Series

MINUS = "\u2212"
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", "<NA>")  # to pandas as well
PLACEHOLDERS = ("-", "--", "\u2013", "—", "?", ".", "..", "n.a.", "na", "N.A.", "#VALUE!", "#REF!")


class Code(str):
    """An option's value that is written as it stands."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


@dataclass(slots=True)
class Loading:
    opening: str  # up to the file's name, such as "pd.read_csv("
    language: Language = "en"  # of the doubts
    options: dict[str, object] = field(default_factory=dict)
    closing: str = ")"  # with any methods that are called on the result
    remarks: list[str] = field(default_factory=list)  # for the model
    doubts: list[str] = field(default_factory=list)  # for the asker: what the file left to be guessed

    def line(self, file: str) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"{self.opening}{file!r}{options}{self.closing}"


@dataclass(frozen=True, slots=True)
class Table:
    title: str  # such as "Sheet 'Q1'"
    loading: Loading
    frame: Frame  # what that line gives


def clip(text: object, length: int) -> str:
    flat = " ".join(str(text).split())
    return flat if len(flat) <= length else flat[: length - 1] + "…"
