"""Recursion and backtracking: each state follows from the ones before it."""

from agent.evals.builtin.puzzle import NAMES, Dice, Puzzle, listed
from agent.text.language import Language, Phrase

STAIRS = Phrase(
    "{name} climbs from the ground (step 0) to exactly step {top}, going up {strides} steps at a time, "
    "and never lands on step {broken}. How many different sequences of moves are there?",
    "{name}从地面（第0级）上楼梯，要恰好走到第{top}级，每步上{strides}级，且不能踩第{broken}级。一共有多少种不同的走法？",
)
CIRCLE = Phrase(
    "Players numbered {first} to {last} sit in that order in a circle. They count from 1, starting with player "
    "{start} and going in order of rising numbers. Whoever says {out} leaves, and the next player starts again "
    "from 1. What is the number of the last player left?",
    "编号为{first}到{last}的选手按顺序围成一圈，从{start}号起，沿编号增大的方向从1开始报数。"
    "报到{out}的人出局，下一个人重新从1报起。最后剩下的是几号？",
)


def stairs(dice: Dice, level: int, language: Language) -> Puzzle:
    strides = dice.pick(((1, 2), (1, 2, 3)))
    top = dice.roll(5, 8) + 4 * level
    broken = sorted(dice.several(range(2, top, 2), 1 + level))  # never side by side, so a way is always left
    ways = {0: 1}
    for step in range(1, top + 1):
        if step not in broken:
            ways[step] = sum(ways.get(step - stride, 0) for stride in strides)
    question = STAIRS(
        language,
        name=dice.pick(NAMES[language]),
        top=top,
        strides=listed(strides, language, either=True),
        broken=listed(broken, language, either=True),
    )
    return question, ways[top]


def circle(dice: Dice, level: int, language: Language) -> Puzzle:
    size, out = dice.roll(4, 6) + 4 * level, dice.roll(2, 4 + level)
    first, start = dice.roll(1, 30), dice.roll(0, size - 1)
    survivor = 0  # in seats after the one who starts counting
    for players in range(2, size + 1):
        survivor = (survivor + out) % players
    question = CIRCLE(language, first=first, last=first + size - 1, start=first + start, out=out)
    return question, first + (start + survivor) % size
