"""Reasoning questions made from a seed, in English and Chinese, each with a computed gold answer."""

from agent.errors import DatasetError
from agent.evals.builtin import constraints, enumeration, implicit, optimal, probability, recursion, semantic, spatial
from agent.evals.builtin.puzzle import Dice, Template
from agent.evals.types import Item
from agent.text.language import Language

MAX_COUNT = 50_000  # well short of where the templates would run out of different questions

CATEGORIES: dict[str, tuple[Template, ...]] = {
    "complex constraints": (constraints.queue, constraints.remainders),
    "branching and enumeration": (enumeration.coins, enumeration.multiples),
    "spatial and temporal": (spatial.robot, spatial.weekdays),
    "recursion and backtracking": (recursion.stairs, recursion.circle),
    "semantic interference": (semantic.swapped_signs, semantic.orchard),
    "implicit information": (implicit.islanders, implicit.sawing),
    "optimal strategy": (optimal.bridge, optimal.knapsack),
    "probability and uncertainty": (probability.draw, probability.which_box),
}
DIFFICULTIES = ("easy", "medium", "hard")


def generate(count: int, seed: int) -> list[Item]:
    """Different questions, even over categories, difficulties and languages. A larger count only adds to the end."""
    if count > MAX_COUNT:
        raise DatasetError(f"builtin makes at most {MAX_COUNT:,} questions. Ask for fewer.")
    dice = Dice(seed)
    categories = list(CATEGORIES)
    items: dict[str, Item] = {}
    while (index := len(items)) < count:
        lap, place = divmod(index, len(categories))
        category, level = categories[place], index % len(DIFFICULTIES)
        language: Language = "zh" if (lap + place) % 2 else "en"
        question, answer = dice.pick(CATEGORIES[category])(dice, level, language)
        item = Item(str(index + 1), question, str(answer), category=category, difficulty=DIFFICULTIES[level])
        items.setdefault(question, item)
    return list(items.values())
