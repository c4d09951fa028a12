"""Complex constraints: several conditions that only one answer meets together."""

from collections.abc import Callable
from itertools import count, permutations

from agent.evals.builtin.puzzle import NAMES, Dice, Puzzle, listed, sentences
from agent.text.language import Language, Phrase

QUEUE = Phrase(
    "{people} stand in a queue. {clues} Who is number {place} from the front? Answer with a name.",
    "{people}排成一队。{clues}从前往后数，第{place}个是谁？请回答名字。",
)
# Each clue is a test of how many places b stands behind a.
CLUES: dict[Phrase, Callable[[int], bool]] = {
    Phrase("{a} is somewhere ahead of {b}.", "{a}排在{b}之前（不一定相邻）。"): lambda gap: gap > 0,
    Phrase("{b} is directly behind {a}.", "{b}紧跟在{a}后面。"): lambda gap: gap == 1,
    Phrase("{a} is not next to {b}.", "{a}和{b}不相邻。"): lambda gap: abs(gap) > 1,
    Phrase("Exactly one person is between {a} and {b}.", "{a}和{b}之间恰好隔着一个人。"): lambda gap: abs(gap) == 2,
}

REMAINDERS = Phrase(
    "What is the smallest whole number greater than {floor} that leaves {conditions}?",
    "一个整数大于{floor}，它{conditions}。这个数最小是多少？",
)
REMAINDER = Phrase("remainder {remainder} when divided by {divisor}", "除以{divisor}余{remainder}")


def queue(dice: Dice, level: int, language: Language) -> Puzzle:
    people = dice.several(NAMES[language], 3 + level)
    order = dice.shuffled(people)
    place = dice.roll(0, len(people) - 1)
    possible = list(permutations(people))
    clues = []
    while any(rival[place] != order[place] for rival in possible):
        a, b = dice.several(people, 2)
        clue, holds = dice.pick(list(CLUES.items()))
        if not holds(order.index(b) - order.index(a)):
            continue
        remaining = [rival for rival in possible if holds(rival.index(b) - rival.index(a))]
        if len(remaining) < len(possible):
            possible = remaining
            clues.append(clue(language, a=a, b=b))
    question = QUEUE(language, people=listed(people, language), clues=sentences(clues, language), place=place + 1)
    return question, order[place]


def remainders(dice: Dice, level: int, language: Language) -> Puzzle:
    divisors = sorted(dice.several((3, 4, 5, 7, 11)[: 4 + level], 2 + level))
    wanted = {divisor: dice.roll(1, divisor - 1) for divisor in divisors}
    floor = dice.roll(10, 100 * (level + 1))
    answer = next(n for n in count(floor + 1) if all(n % divisor == left for divisor, left in wanted.items()))
    conditions = [REMAINDER(language, divisor=divisor, remainder=left) for divisor, left in wanted.items()]
    joined = "，".join(conditions) if language == "zh" else listed(conditions, language)
    return REMAINDERS(language, floor=floor, conditions=joined), answer
