"""Branching and enumeration: count the cases, missing none and repeating none."""

from agent.evals.builtin.puzzle import Dice, Puzzle, listed
from agent.text.language import Language, Phrase

COINS = Phrase(
    "You have plenty of tokens worth {values} points. In how many ways can you make exactly {total} points? "
    "Order does not matter, and you need not use every kind.",
    "有面值为{values}分的代币，每种都足够多。要恰好凑出{total}分，有多少种凑法？不计顺序，也不必每种都用到。",
)
MULTIPLES = Phrase(
    "How many whole numbers from {low} to {high} inclusive are divisible by {divisors}, but not by {barred}?",
    "从{low}到{high}（含两端）的整数中，能被{divisors}整除、但不能被{barred}整除的有多少个？",
)


def coins(dice: Dice, level: int, language: Language) -> Puzzle:
    values = sorted(dice.several(range(2, 11), 2 + level))
    total = sum(values) + sum(dice.pick(values) for _ in range(3))
    ways = [1] + [0] * total
    for value in values:
        for amount in range(value, total + 1):
            ways[amount] += ways[amount - value]
    return COINS(language, values=listed(values, language), total=total), ways[total]


def multiples(dice: Dice, level: int, language: Language) -> Puzzle:
    barred, *divisors = dice.several((2, 3, 5, 7, 11), 2 + level)
    low = dice.roll(1, 60)
    high = low + dice.roll(30, 60) * (level + 1)
    answer = sum(n % barred != 0 and any(n % divisor == 0 for divisor in divisors) for n in range(low, high + 1))
    either = listed(sorted(divisors), language, either=True)
    return MULTIPLES(language, low=low, high=high, divisors=either, barred=barred), answer
