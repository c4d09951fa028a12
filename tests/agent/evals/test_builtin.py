"""Each gold is worked out again from the question's text alone, by another method than the generator's."""

import heapq
import os
import re
import subprocess
import sys
from collections import Counter, deque
from datetime import date, datetime, timedelta
from fractions import Fraction
from itertools import combinations, permutations, product
from math import prod

import pytest

from agent.errors import DatasetError
from agent.evals.builtin import MAX_COUNT, generate
from agent.evals.types import Dataset

NAME = r"(Ann|Ben|Cara|Dan|Eva|Finn|Gina|Hugo|Iris|Jack|小.)"


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def part(text, *patterns):
    return next(match[1] for pattern in patterns if (match := re.search(pattern, text)))


def only(answers):
    [answer] = set(answers)
    return answer


def queue(text):
    intro, *clues, _ = re.split(r"[.。]", re.split(r"[?？]", text)[0])

    def holds(clue, order):
        first, second = (order.index(name) for name in re.findall(NAME, clue))
        if re.search("ahead of|之前", clue):
            return first < second
        if re.search("directly behind|紧跟", clue):
            return first == second + 1
        if re.search("between|隔着", clue):
            return abs(first - second) == 2
        assert re.search("not next to|不相邻", clue)
        return abs(first - second) != 1

    orders = [order for order in permutations(re.findall(NAME, intro)) if all(holds(clue, order) for clue in clues)]
    return only(order[numbers(text)[0] - 1] for order in orders)


def remainders(text):
    floor, *rest = numbers(text)
    divisors, lefts = (rest[0::2], rest[1::2]) if "除以" in text else (rest[1::2], rest[0::2])
    whole = prod(divisors)
    residue = sum(r * (whole // d) * pow(whole // d, -1, d) for d, r in zip(divisors, lefts, strict=True))
    return floor + 1 + (residue - floor - 1) % whole


def coins(text):
    *values, total = numbers(text)
    handfuls = product(*(range(0, total + 1, value) for value in values))
    return sum(sum(handful) == total for handful in handfuls)


def multiples(text):
    low, high, *divisors, barred = numbers(text)

    def count(divisor):
        return high // divisor - (low - 1) // divisor

    subsets = (subset for size in range(1, 4) for subset in combinations(divisors, size))
    return sum((-1) ** (len(s) + 1) * (count(prod(s)) - count(prod(s) * barred)) for s in subsets)


def robot(text):
    compass = ["north", "east", "south", "west"] if "robot" in text else list("北东南西")
    facing = compass.index(part(text, r"facing (\w+)", "面朝(.)"))
    turns = {"right": 1, "右转": 1, "around": 2, "掉头": 2, "left": 3, "左转": 3}
    walked = Counter()
    for word in re.findall("|".join(turns) + "|[1-9]", text):
        if word in turns:
            facing = (facing + turns[word]) % 4
        else:
            walked[facing] += int(word)
    return walked[1] - walked[3] if part(text, "final (.)", "最终的(.)") == "x" else walked[0] - walked[2]


def weekdays(text):
    if "星期" in text:
        day, end = (date(*numbers(found)) for found in re.findall(r"\d+年\d+月\d+日", text))
        known, wanted = ("一二三四五六日".index(found) for found in re.findall("星期(.)", text))
    else:
        day, end = (datetime.strptime(found, "%d %b %Y") for found in re.findall(r"\d+ \w+ \d{4}", text))
        known, wanted = ("MonTueWedThuFriSatSun".index(found) // 3 for found in re.findall(r"([A-Z]..)\w*day", text))
    assert day.weekday() == known
    return sum((day + timedelta(days)).weekday() == wanted for days in range((end - day).days + 1))


def stairs(text):
    top = numbers(text)[1]
    strides = numbers(part(text, "going up (.*) steps", "每步上(.*?)级"))
    broken = numbers(part(text, "lands on (.*)", "不能踩(.*)"))

    def climbs(step):
        if step > top or step in broken:
            return 0
        return 1 if step == top else sum(climbs(step + stride) for stride in strides)

    assert climbs(0) > 0
    return climbs(0)


def circle(text):
    first, last = numbers(text)[:2]
    players = deque(range(first, last + 1))
    players.rotate(first - int(part(text, r"with player (\d+)", r"从(\d+)号")))
    while len(players) > 1:
        players.rotate(-int(part(text, r"says (\d+)", r"报到(\d+)")))
        players.pop()
    return players[0]


def swapped_signs(text):
    real = {"add": "+", "加": "+", "subtract": "-", "减": "-", "multiply": "*", "乘": "*"}
    meanings = {sign: real[word] for sign, word in re.findall(r'["“](.)["”](?: means |表示)(\w+)', text)}
    expression, *rest = part(text, r"(\d[-+× \d]*\d)").split()
    for sign, number in zip(rest[0::2], rest[1::2], strict=True):
        expression = f"({expression} {meanings[sign]} {number})"
    return eval(expression)


def orchard(text):
    def total(*patterns):
        return sum(int(number) for pattern in patterns for number in re.findall(pattern, text))

    gained = total(r"picks (\d+)", r"摘了(\d+)") + 2 * total(r"(\d+) pears", r"(\d+)个梨")
    lost = total(r"sells (\d+)", r"卖掉了(\d+)", r"is given (\d+)", r"得到了(\d+)")
    return numbers(text)[0] + gained - lost


def islanders(text):
    claims = dict(re.findall(NAME + r'(?:: "|说：“)(.*?)["”]', text))

    def is_true(claim, liars):
        named = set(re.findall(NAME, claim))
        if re.search("same kind|同一类", claim):
            return len(named & liars) != 1
        return bool(named - liars) if re.search("At least|至少", claim) else named <= liars

    gangs = (set(gang) for size in range(len(claims) + 1) for gang in combinations(claims, size))
    return only(len(gang) for gang in gangs if all(is_true(claims[name], gang) != (name in gang) for name in claims))


def sawing(text):
    pieces, minutes, *task = numbers(text)
    logs, parts, rest = {1: (1, *task, 0), 2: (*task, 0), 3: task}[len(task)]
    clock, lying = -rest, logs
    while lying < logs * parts:
        clock += rest + Fraction(minutes, pieces - 1)
        lying += 1
    return clock


def bridge(text):
    everyone = tuple(numbers(text))
    frontier, seen = [(0, everyone, True)], set()
    while True:
        minutes, waiting, torch_here = heapq.heappop(frontier)
        if not waiting:
            return minutes
        if (waiting, torch_here) in seen:
            continue
        seen.add((waiting, torch_here))
        side = waiting if torch_here else set(everyone) - set(waiting)
        for party in (*combinations(side, 1), *combinations(side, 2)):
            heapq.heappush(frontier, (minutes + max(party), tuple(sorted(set(waiting) ^ set(party))), not torch_here))


def knapsack(text):
    capacity, *rest = numbers(text)
    items = list(zip(rest[0::2], rest[1::2], strict=True))
    bags = (bag for size in range(len(items) + 1) for bag in combinations(items, size))
    return max(sum(value for _, value in bag) for bag in bags if sum(weight for weight, _ in bag) <= capacity)


def share_of_hands(red, blue, drawn, wanted):
    hands = [hand.count("r") == wanted for hand in combinations("r" * red + "b" * blue, drawn)]
    return Fraction(sum(hands), len(hands))


def draw(text):
    return share_of_hands(*numbers(text))


def which_box(text):
    drawn = 3 if re.search("three|三个", text) else 2 if re.search("Two|两个", text) else 1
    a, b = (share_of_hands(*box, drawn, min(drawn, 2)) for box in (numbers(text)[:2], numbers(text)[2:]))
    return a / (a + b)


SOLVERS = {
    "queue|排成一队": queue,
    "remainder|除以": remainders,
    "tokens|代币": coins,
    "divisible|整除": multiples,
    "robot|机器人": robot,
    "both days|星期": weekdays,
    "climbs|楼梯": stairs,
    "circle|围成一圈": circle,
    "calculator|计算器": swapped_signs,
    "apples|苹果": orchard,
    "liar|骗子": islanders,
    "saws|木头": sawing,
    "bridge|过桥": bridge,
    "kg|背包": knapsack,
    "without replacement|不放回": draw,
    "Box A|甲盒": which_box,
}


@pytest.fixture(scope="module")
def many():
    return generate(1440, seed=7)


@pytest.mark.parametrize(("sign", "solve"), SOLVERS.items(), ids=[solve.__name__ for solve in SOLVERS.values()])
def test_a_second_method_gives_the_same_gold(many, sign, solve):
    items = [item for item in many if re.search(sign, item.question)]

    assert len({(item.difficulty, item.to_question().language) for item in items}) == 6
    for item in items:
        assert item.answer == str(solve(item.question)), item.question


def test_every_question_is_short_and_has_one_solver(many):
    for item in many:
        assert sum(bool(re.search(sign, item.question)) for sign in SOLVERS) == 1
        assert len(item.question) < 600


@pytest.mark.parametrize("count", [1, 7, 8, 10, 24, 32, 100])
def test_any_count_is_spread_evenly(count):
    items = generate(count, seed=0)

    assert len(items) == count
    for kinds, labels in (
        (8, [item.category for item in items]),
        (3, [item.difficulty for item in items]),
        (2, [item.to_question().language for item in items]),
    ):
        tally = Counter(labels)
        assert len(tally) == min(kinds, count)
        assert max(tally.values()) - min(tally.values()) <= 1


def test_no_question_or_id_repeats(many):
    assert len({item.question for item in many}) == len({item.id for item in many}) == len(many)


def test_the_seed_decides_and_a_larger_count_only_adds(many):
    assert generate(24, seed=7) == many[:24]
    assert generate(24, seed=-7) != many[:24]


def test_another_process_makes_the_same_questions(many):
    program = (
        "from agent.evals.builtin import generate; from agent.evals.types import Dataset;"
        "print(Dataset('', tuple(generate(96, 7))).digest())"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "1"})

    assert printed.decode().strip() == Dataset("", tuple(many[:96])).digest()


def test_questions_stay_as_released_so_that_runs_stay_comparable():
    assert Dataset("", tuple(generate(96, seed=0))).digest().startswith("320c106012f6ac8d")


def test_too_large_a_count_is_refused():
    with pytest.raises(DatasetError, match="at most 50,000"):
        generate(MAX_COUNT + 1, seed=0)
