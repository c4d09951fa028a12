"""Puzzles. Each gold comes from a search of every possibility."""

import heapq
from collections import Counter
from functools import cache
from itertools import combinations, pairwise, permutations, product

from benchmarks.checking.chat.golds import ask, only
from benchmarks.checking.rows import Row

FEES = {  # from Monday to Sunday
    "Asha": (40, 55, 45, 70, 90, None, None),
    "Bruno": (None, None, 35, 50, 65, 120, 135),
    "Carys": (45, 40, 60, 45, 110, 105, 150),
    "Dmitri": (75, 80, 70, None, 85, 160, 125),
    "Efua": (35, 45, 30, 40, 60, 110, 115),
}
GUESTS = ("Marek", "Ines", "Tobias", "Yuki", "Omar", "Freya", "Luis")
WALKERS = (1, 2, 6, 7, 11, 13, 19)
ODDS = {1: 0.30, 2: 0.25, 3: 0.20, 4: 0.15, 5: 0.10}
CARDS = (14, 3, 27, 9, 41, 6, 18, 33, 2, 25, 11, 38, 7, 20)
JOBS = {  # minutes, and what must have finished
    "lint": (11, ()),
    "build": (17, ()),
    "assets": (23, ()),
    "unit": (29, ("build",)),
    "image": (13, ("build", "assets")),
    "e2e": (37, ("image",)),
    "scan": (19, ("image", "lint")),
    "docs": (26, ("lint",)),
}


def rows() -> list[Row]:
    fees = "\n".join(f"{name}: {', '.join(str(fee or 'away') for fee in own)}" for name, own in FEES.items())
    jobs = "\n".join(
        f"{job}: {minutes} min" + f", after {' and '.join(needs)}" * bool(needs)
        for job, (minutes, needs) in JOBS.items()
    )
    return [
        ask(
            "oncall",
            f"On-call for next week, one person a day. Each one's fee in euros, Monday to Sunday:\n{fees}\n"
            "Everyone does one or two days. Anyone with two needs at least two clear days between them. Whoever does "
            "Saturday or Sunday does no other day. Bruno and Efua can't be on neighbouring days. What's the least "
            "the week can cost?",
            states=_cheapest_rota(),
        ),
        ask(
            "dinner",
            f"Client dinner, round table for eight: Hana hosts {', '.join(sorted(GUESTS))}. Marek sits opposite Omar. "
            "Freya is two seats clockwise from Yuki. Ines is next to neither Hana nor Yuki. Tobias is next to Ines. "
            "Luis is next to Freya but not next to Marek. Going clockwise from Hana you reach Tobias before Omar, "
            "and Ines before Yuki. Exactly two people sit between Tobias and Hana the short way round. List the "
            "guests clockwise, starting from Hana.",
            states=_seating(),
        ),
        ask(
            "bridge",
            f"For the team quiz: seven hikers, one torch, a bridge at night. They take {', '.join(map(str, WALKERS))} "
            "minutes to cross. Every crossing needs the torch and goes at its slowest walker's pace. This bridge "
            "holds up to three, but the two slowest hikers can't be on it together, and the fastest is scared and "
            "never crosses alone. What's the shortest time to get everyone over?",
            states=_quickest_crossing(),
        ),
        ask(
            "boxes",
            "年会抽奖有 1 到 5 号五个箱子，只有一个有奖，奖在各箱的概率依次是 30%、25%、20%、15%、10%。我选了 1 号。"
            "主持人知道奖在哪，他从我没选的空箱里开一个，开某个箱子的概率与箱号成正比。他开了 4 号，接着又按同样的"
            "规则从剩下的、我没选的空箱里开了 3 号。现在换到 2 号，中奖概率是多少？用百分数，保留两位小数。",
            states=_chance_on_switching(),
        ),
        ask(
            "santa",
            "Secret Santa for eight: three couples and two singles. We redraw the whole thing until nobody has "
            "themselves or their partner. What's the chance that in the final draw at least one pair of people "
            "have drawn each other? Percent, two decimals.",
            states=_chance_of_a_swap(),
        ),
        ask(
            "cards",
            f"Settle a lunch bet. Cards lie in a row: {', '.join(map(str, CARDS))}. Two players take turns. A turn is "
            "taking one card from either end, or two cards from the same end, but you can't take two if your opponent "
            "just took two. Each wants the highest total. With perfect play, what total does the first player get?",
            states=_best_total(CARDS, may_take_two=True),
        ),
        ask(
            "holiday",
            "春节初一到初七值班，每天一人，从阿岚、博文、楚涵、大鹏四人里排。每人至少一天、至多两天，不能连值两天。"
            "阿岚不值初一和初二；博文的第一个班要早于楚涵的第一个班；初一和初七不能是同一个人；大鹏的班不能和阿岚的班"
            "挨着。一共有多少种排法？",
            states=_holiday_rotas(),
        ),
        ask(
            "pipeline",
            f"Our CI has two identical runners. A runner does one job at a time, and a job can't be paused.\n{jobs}\n"
            "If we schedule it perfectly, how many minutes does the whole pipeline take?",
            states=min(_finishes({}, (0, 0))),
        ),
    ]


def _cheapest_rota() -> int:
    def fits(rota: tuple[str, ...]) -> bool:
        twice = [(first, last) for first, last in combinations(range(7), 2) if rota[first] == rota[last]]
        return all(last - first > 2 and last < 5 for first, last in twice) and _apart(rota, "Bruno", "Efua")

    free = ([name for name in FEES if FEES[name][day]] for day in range(7))
    rotas = (rota for rota in product(*free) if len(set(rota)) == len(FEES) and fits(rota))
    return min(sum(FEES[name][day] for day, name in enumerate(rota)) for rota in rotas)


def _apart(rota: tuple[str, ...], *two: str) -> bool:
    return all(set(days) != set(two) for days in pairwise(rota))


def _seating() -> list[str]:
    def gap(one: int, other: int) -> int:
        return min((one - other) % 8, (other - one) % 8)

    def fits(marek: int, ines: int, tobias: int, yuki: int, omar: int, freya: int, luis: int) -> bool:
        return (
            (gap(marek, omar), (freya - yuki) % 8, gap(tobias, ines), gap(luis, freya), gap(tobias, 0))
            == (4, 2, 1, 1, 3)
            and 1 not in (gap(ines, 0), gap(ines, yuki), gap(luis, marek))
            and tobias < omar
            and ines < yuki
        )

    seats = only(each for each in permutations(range(1, 8)) if fits(*each))
    return [name for _, name in sorted(zip(seats, GUESTS, strict=True))]


def _quickest_crossing() -> int:
    everyone = frozenset(WALKERS)
    queue, seen = [(0, True, WALKERS)], set()
    while True:
        minutes, torch_is_near, near = heapq.heappop(queue)
        if not near:
            return minutes
        if (torch_is_near, near) in seen:
            continue
        seen.add((torch_is_near, near))
        side = near if torch_is_near else everyone.difference(near)
        for party in (set(party) for size in (1, 2, 3) for party in combinations(side, size)):
            if party != {WALKERS[0]} and not party.issuperset(WALKERS[-2:]):
                heapq.heappush(queue, (minutes + max(party), not torch_is_near, tuple(sorted(party ^ set(near)))))


def _chance_on_switching() -> float:
    def weight(prize: int) -> float:
        empty = sum(set(ODDS) - {1, prize})
        return ODDS[prize] * 4 / empty * 3 / (empty - 4)

    return 100 * weight(2) / sum(map(weight, (1, 2, 5)))


def _chance_of_a_swap() -> float:
    homes = "aabbccde"
    draws = [draw for draw in permutations(range(8)) if all(homes[to] != homes[by] for by, to in enumerate(draw))]
    return 100 * sum(any(draw[to] == by for by, to in enumerate(draw)) for draw in draws) / len(draws)


@cache
def _best_total(cards: tuple[int, ...], *, may_take_two: bool) -> int:
    if not cards:
        return 0
    takes = (1, 2) if may_take_two and len(cards) > 1 else (1,)
    rests = ((rest, count) for count in takes for rest in (cards[count:], cards[:-count]))
    return sum(cards) - min(_best_total(rest, may_take_two=count == 1) for rest, count in rests)


def _holiday_rotas() -> int:
    return sum(
        sorted(Counter(rota).values()) == [1, 2, 2, 2]
        and all(today != tomorrow for today, tomorrow in pairwise(rota))
        and "岚" not in rota[:2]
        and rota.index("博") < rota.index("楚")
        and rota[0] != rota[-1]
        and _apart(rota, "鹏", "岚")
        for rota in product("岚博楚鹏", repeat=7)
    )


def _finishes(ends: dict[str, int], runners: tuple[int, int]) -> set[int]:
    """When the last job ends, for each order of the jobs and each choice of a runner."""
    found = set()
    for job, (minutes, needs) in JOBS.items():
        if job not in ends and all(each in ends for each in needs):
            for chosen, other in {runners, runners[::-1]}:
                end = max([chosen, *(ends[each] for each in needs)]) + minutes
                found |= _finishes(ends | {job: end}, (end, other))
    return found or {max(runners)}
