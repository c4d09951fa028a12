"""Semantic interference: habit, or a detail that does not matter, pulls towards the wrong answer."""

import operator

from agent.evals.builtin.puzzle import NAMES, Dice, Puzzle, sentences
from agent.text.language import Language, Phrase

SWAPPED_SIGNS = Phrase(
    'On an odd calculator, "+" means {plus}, "-" means {minus} and "×" means {times}. '
    "It works strictly from left to right, with no precedence. What number does it give for {expression}?",
    "有一台古怪的计算器：“+”表示{plus}，“-”表示{minus}，“×”表示{times}。"
    "它严格从左到右计算，没有优先级。用它计算 {expression}，结果是多少？",
)
ADD, SUBTRACT, MULTIPLY = Phrase("add", "加"), Phrase("subtract", "减"), Phrase("multiply", "乘")
OPERATIONS = {ADD: operator.add, SUBTRACT: operator.sub, MULTIPLY: operator.mul}
SWAPS = ({"+": SUBTRACT, "-": MULTIPLY, "×": ADD}, {"+": MULTIPLY, "-": ADD, "×": SUBTRACT})

ORCHARD = Phrase(
    "{name} has {start} apples. {events} How many apples does {name} have now?",
    "{name}有{start}个苹果。{events}{name}现在有多少个苹果？",
)
# What each event adds to the apples, for every one of its n.
CHANGES = {
    Phrase("{name} picks {n} more apples.", "{name}又摘了{n}个苹果。"): 1,
    Phrase("{name} sells {n} apples.", "{name}卖掉了{n}个苹果。"): -1,
    Phrase("A neighbour is given {n} apples by {name}.", "邻居从{name}那里得到了{n}个苹果。"): -1,
    Phrase("{name} trades {n} pears for twice as many apples.", "{name}用{n}个梨换来了两倍数量的苹果。"): 2,
}
DISTRACTIONS = (
    Phrase("{n} of the apples are rather small.", "有{n}个苹果个头偏小。"),
    Phrase("{name} nearly gives away {n} apples.", "{name}差点儿送出去{n}个苹果。"),
    Phrase("{name} plans to buy {n} apples next week.", "{name}打算下周再买{n}个苹果。"),
    Phrase("{name} buys {n} pineapples.", "{name}买了{n}个苹果形状的气球。"),
)


def swapped_signs(dice: Dice, level: int, language: Language) -> Puzzle:
    meanings = dice.pick(SWAPS)
    value = dice.roll(2, 20)
    expression = str(value)
    for _ in range(2 + 2 * level):
        sign, number = dice.pick(list(meanings)), dice.roll(2, 9)
        value = OPERATIONS[meanings[sign]](value, number)
        expression += f" {sign} {number}"
    plus, minus, times = (meaning(language) for meaning in meanings.values())
    return SWAPPED_SIGNS(language, plus=plus, minus=minus, times=times, expression=expression), value


def orchard(dice: Dice, level: int, language: Language) -> Puzzle:
    name, start = dice.pick(NAMES[language]), dice.roll(50, 99)
    chosen = dice.several(CHANGES, 1 + level) + dice.several(DISTRACTIONS, 1 + level)
    amounts = {event: dice.roll(2, 15) for event in dice.shuffled(chosen)}
    events = sentences((event(language, name=name, n=n) for event, n in amounts.items()), language)
    answer = start + sum(CHANGES.get(event, 0) * n for event, n in amounts.items())
    return ORCHARD(language, name=name, start=start, events=events), answer
