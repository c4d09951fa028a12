"""What every template is made with."""

import random
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import TypeVar

from agent.text.language import Language

T = TypeVar("T")

NAMES: dict[Language, tuple[str, ...]] = {
    "en": ("Ann", "Ben", "Cara", "Dan", "Eva", "Finn", "Gina", "Hugo", "Iris", "Jack"),
    "zh": ("小明", "小红", "小刚", "小丽", "小华", "小芳", "小强", "小燕", "小军", "小梅"),
}


class Dice:
    """Seeded choices. Of `random`'s methods, only `random()` is promised to stay the same between Python versions."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(str(seed)).random  # as a number, -1 would be the same seed as 1

    def roll(self, low: int, high: int) -> int:
        return low + int(self._random() * (high - low + 1))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.roll(0, len(choices) - 1)]

    def shuffled(self, choices: Iterable[T]) -> list[T]:
        return sorted(choices, key=lambda _: self._random())

    def several(self, choices: Iterable[T], count: int) -> list[T]:
        return self.shuffled(choices)[:count]


Puzzle = tuple[str, int | str | Fraction]  # a question and its gold answer
Template = Callable[[Dice, int, Language], Puzzle]  # the number is the level: 0 is easy, 2 is hard


def listed(things: Iterable[object], language: Language, *, either: bool = False) -> str:
    """As in prose: 1, 2 and 3, or with `either`, 1, 2 or 3."""
    *others, last = map(str, things)
    if not others:
        return last
    if language == "zh":
        return "、".join(others) + ("或" if either else "和") + last
    return ", ".join(others) + (" or " if either else " and ") + last


def sentences(parts: Iterable[str], language: Language) -> str:
    return ("" if language == "zh" else " ").join(parts)
