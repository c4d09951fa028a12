"""Whatever the checker, the reading and the second look do, the answer arrives, and a wrong one gets no tick."""

import random

import pytest

from agent.types import Status
from tests.fakes.model import Call, Failure, Reply
from tests.fakes.readings import agreeing, claim, reads, rules

SHAPES = [
    "Net ${net:,.2f}, gross ${gross:,.2f}. Ask Lee to approve it.",
    "| Line | Amount |\n|---|---|\n| Net | ${net:,.2f} |\n| Gross | ${gross:,.2f} |",
    "Hi Dana,\n\nThe {count} desks come to ${gross:,.2f} with tax. Delivery is free.\n\nBest,\nSam",
    "Round once, at the end:\n\n```js\ntotal = (net * factor).toFixed(2)\n```\n\nHere that gives ${gross:,.2f}.",
    "净额 {net:.2f} 美元，合计 {gross:.2f} 美元。请保留发票。",
]
NONSENSE = [
    "I would rather not.",
    '{"claims": [{"s": 99}]}',
    '{"wrong": "all"}',
    Failure(400),
    Reply("{", finish="length"),
]


def hands_back(expression):
    return Call("python", {"code": f"result('gross', {expression})"})


def order(chance):
    count, price, rate = chance.randint(2, 40), chance.randint(11, 900), chance.choice([5, 8, 19, 20, 21])
    figures = {"count": count, "net": count * price, "gross": count * price * (1 + rate / 100)}
    return (
        f"What do {count} desks at ${price} cost, with {rate}% tax?",
        f"{count} * {price} * (1 + {rate} / 100)",
        figures,
    )


def any_reading(chance):
    kind, by = chance.choice(["ok", "said", "wrong", "absent", "assumed"]), chance.choice(["R1", "E1", "S1", "R9"])
    return chance.choice(
        [agreeing, agreeing, reads(), reads(claim("", kind, by), compute="It."), chance.choice(NONSENSE)]
    )


def any_ruling(chance):
    answer = chance.choice(["reply", "checker", "same", "question", "unsure", None])
    return chance.choice([rules(answer, chance.sample(range(5), 2)), rules(answer), chance.choice(NONSENSE)])


@pytest.mark.parametrize("seed", range(40))
async def test_the_answer_reaches_the_asker(desk, seed):
    chance = random.Random(seed)
    question, gross, figures = order(chance)
    reply = chance.choice(SHAPES).format(**figures)
    draft = reply + chance.choice(["", f"\n\nThe final answer is {figures['gross']:.2f}"])
    checks = [
        *map(hands_back, (gross, f"{gross} * 2", "1 / 0", "'hello' * 3", "None", "[]", "{}", "10 ** 400")),
        *NONSENSE,
    ]
    desk.script(
        first=draft,
        checker=chance.sample(checks, 3),
        reader=[any_reading(chance) for _ in range(3)],
        settler=any_ruling(chance),
        revise=chance.choice([draft, *NONSENSE]),
        attempt=chance.sample(NONSENSE, 2),
    )
    assert reply in (await desk.ask(question)).text


@pytest.mark.parametrize("seed", range(40))
async def test_a_stated_answer_that_differs_from_the_checkers_never_gets_the_tick(desk, seed):
    chance = random.Random(seed)
    question, gross, figures = order(chance)
    right = figures["gross"]
    wrong = f"{chance.choice([right + 0.02, right * 10, -right, figures['net'], right + 100]):.2f}"
    draft = f"{chance.choice(SHAPES).format(**figures)}\n\nThe final answer is {wrong}"
    desk.script(
        first=draft,
        checker=hands_back(gross),
        reader=[any_reading(chance) for _ in range(2)],
        settler=any_ruling(chance),
        revise=chance.choice([draft, f"Well.\n{draft}"]),
    )
    assert (await desk.ask(question)).status not in (Status.CODE, Status.SOURCES)
