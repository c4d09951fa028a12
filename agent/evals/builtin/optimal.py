"""Optimal strategy: the best plan, which is often not the greedy one."""

from agent.evals.builtin.puzzle import Dice, Puzzle, listed
from agent.text.language import Language, Phrase

BRIDGE = Phrase(
    "Some hikers must cross a bridge at night; alone they take {times} minutes. At most two cross at once, at the "
    "slower one's pace, and their only torch must be carried on every crossing, either way. "
    "What is the least number of minutes to get everyone across?",
    "几个人夜里过桥，单独过桥分别需要{times}分钟。桥上最多同时走两人，用时按较慢的人算；"
    "手电筒只有一支，来回过桥都必须带着。所有人都过桥最少需要多少分钟？",
)
KNAPSACK = Phrase(
    "A bag holds at most {capacity} kg. There is one of each of these items, and none can be split: {items}. "
    "What is the greatest total value, in dollars, that fits in the bag?",
    "一个背包最多装{capacity}千克。下列物品各有一件，且不能拆分：{items}。装入背包的物品总价值最多是多少元？",
)
ITEM = Phrase("{weight} kg worth ${value}", "{weight}千克值{value}元")


def bridge(dice: Dice, level: int, language: Language) -> Puzzle:
    times = sorted(dice.several(range(1, 21), 3 + level))
    fastest, second = times[:2]
    waiting, total = list(times), 0
    while len(waiting) > 3:  # the slowest two go over together, or each with the fastest
        slowest, next_slowest = waiting.pop(), waiting.pop()
        total += fastest + slowest + min(2 * second, fastest + next_slowest)
    total += sum(waiting) if len(waiting) == 3 else second
    return BRIDGE(language, times=listed(times, language)), total


def knapsack(dice: Dice, level: int, language: Language) -> Puzzle:
    weights = dice.several(range(2, 12), 3 + 2 * level)
    values = {weight: 3 * weight + dice.roll(0, 9) for weight in weights}
    capacity = sum(weights) * 2 // 3
    best = [0] * (capacity + 1)
    for weight, value in values.items():
        for room in range(capacity, weight - 1, -1):
            best[room] = max(best[room], best[room - weight] + value)
    items = [ITEM(language, weight=weight, value=value) for weight, value in values.items()]
    return KNAPSACK(language, capacity=capacity, items=("；" if language == "zh" else "; ").join(items)), best[capacity]
