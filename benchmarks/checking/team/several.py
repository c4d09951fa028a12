"""Requests for several results at once. A right reply holds every one of them."""

import math
from datetime import date, timedelta
from itertools import accumulate

from benchmarks.checking.chat.golds import ask
from benchmarks.checking.rows import Row

CALLS = (37_400, 128_900, 612_300)
MOVES = ((300, 41.2), (450, 43.6), (-520, None), (280, 39.9), (-390, None), (150, 45.3), (-110, None))
TAX = ((36_000, 0.03), (144_000, 0.10), (300_000, 0.20), (math.inf, 0.25))


def rows() -> list[Row]:
    return [_usage(), _round(), _savings(), _plan(), _stock(), _payslip()]


def _banded(amount: float, bands: tuple[tuple[float, float], ...]) -> float:
    floors = (0, *(top for top, _ in bands))
    return sum(max(0, min(amount, top) - floor) * rate for floor, (top, rate) in zip(floors, bands, strict=False))


def _usage() -> Row:
    bills = [
        max(300, _banded(calls, ((10_000, 0), (100_000, 0.009), (500_000, 0.006), (math.inf, 0.004))))
        for calls in CALLS
    ]
    bills = [bill - 0.15 * max(0, bill - 1000) for bill in bills]
    return ask(
        "usage",
        "API pricing per month: the first 10k calls are free, then $9 per thousand up to 100k, $6 per thousand up to "
        "500k, and $4 per thousand beyond, pro rata. The minimum bill is $300. Larkin gets 15% off the part of a "
        f"month's bill above $1,000. They made {CALLS[0]:,} calls in October, {CALLS[1]:,} in November and "
        f"{CALLS[2]:,} in December. I need November's bill, December's, the quarter's total, and what they'd have "
        "saved on a flat $5.50 per thousand with no free calls, minimum or discount.",
        holds=[*bills[1:], sum(bills), sum(bills) - sum(CALLS) * 0.0055],
    )


def _round() -> Row:
    price_of_note = 0.8
    before = 6_000_000 + 2_400_000
    total = before / (1 - 3 / 15 - 0.9 / price_of_note / 15 - 0.10)
    return ask(
        "round",
        "Cap table check. Founders hold 6,000,000 shares and angels 2,400,000, and there's nothing else. A fund puts "
        "in $3m at $15m post-money, fully diluted. A $900k note converts at a 20% discount to the round's price, and a "
        "new option pool will be 10% of the post-money total. Both are inside the $15m. Give me the price per share to "
        "the cent, the founders' and the angels' percentages afterwards to two decimals, and what the angels' stake is "
        "worth at the unrounded price, to the dollar.",
        holds=[15e6 / total, 6e8 / total, 2.4e8 / total, round(2_400_000 * 15e6 / total)],
    )


def _savings() -> Row:
    balances, balance = [], 85_000.0
    for month in range(1, 37):
        balance += balance * (0.036 if month <= 14 else 0.027) / 12 + (2500 if month <= 24 else 3200)
        balances.append(balance := balance - 40_000 * (month == 18))
    return ask(
        "reserve",
        "Our reserve starts at €85,000. At each month's end it earns a twelfth of the yearly rate, and then we add "
        "€2,500 (€3,200 from month 25). The rate is 3.6% for months 1 to 14 and 2.7% afterwards. At the very end of "
        "month 18 we take out €40,000. Without rounding on the way, what's the balance after month 12, after month 24 "
        "and after month 36, and the total interest over the 36 months? All to the cent.",
        holds=[*balances[11::12], balance - 85_000 - 24 * 2500 - 12 * 3200 + 40_000],
    )


def _plan() -> Row:
    days = (date(2027, 3, 8) + timedelta(after) for after in range(150))
    off = (date(2027, 3, 26), date(2027, 3, 29), date(2027, 5, 3))
    working = [day for day in days if day.weekday() < 5 and day not in off]
    backend, frontend, legal = 8 + 21, 8 + 6 + 13, 8 + 17
    launch = (testing := max(backend, frontend) + 11) + 4
    return ask(
        "plan",
        "Project starts Monday 8 March 2027. We work Monday to Friday, except 26 March, 29 March and 3 May. A task "
        "starts the working day after what it needs has finished. Spec takes 8 days. Backend (21), design (6) and "
        "legal (17) each need spec. Frontend (13) needs design. Testing (11) needs backend and frontend. Rollout (4) "
        "needs testing and legal. On what dates do frontend, testing and rollout finish, and what's the latest date "
        "that legal can start without delaying rollout?",
        holds=[working[day - 1] for day in (frontend, testing, launch, testing - (legal - 8) + 1)],
    )


def _stock() -> Row:
    pieces, held, value, averaged = [], 0, 0.0, 0.0
    for count, price in MOVES:
        if price:
            pieces += [price] * count
            value += count * price
        else:
            averaged -= count * value / held
            value += count * value / held
        held += count
    first_in = sum(pieces[: len(pieces) - held])
    moves = "；".join(f"入库 {count} 件，单价 {price} 元" if price else f"出库 {-count} 件" for count, price in MOVES)
    return ask(
        "costing",
        f"12 月某物料期初为零，按先后顺序：{moves}。分别按先进先出法和移动加权平均法，算出本月发出成本和期末结存金额。"
        "中间不要四舍五入，四个结果都以元为单位，精确到分。",
        holds=[first_in, sum(pieces) - first_in, averaged, value],
    )


def _payslip() -> Row:
    gross = [28_000] * 6 + [32_500] * 6
    taxable = accumulate(pay - 4_620 - 5_000 - (3_500 if month >= 4 else 1_500) for month, pay in enumerate(gross, 1))
    so_far = [_banded(amount, TAX) for amount in taxable]
    return ask(
        "payslip",
        "帮我按累计预扣法算个税。月薪 1 到 6 月 28000 元，7 月起 32500 元。每月社保公积金个人部分 4620 元，减除费用 "
        "5000 元，专项附加扣除 1 到 3 月每月 1500 元、4 月起每月 3500 元。累计应纳税所得额不超过 36000 元的部分 3%，到 "
        "144000 元的部分 10%，到 300000 元的部分 20%。请给出 3 月当月个税、9 月当月个税、全年个税合计和全年到手工资，"
        "精确到分。",
        holds=[so_far[2] - so_far[1], so_far[8] - so_far[7], so_far[-1], sum(gross) - 12 * 4_620 - so_far[-1]],
    )
