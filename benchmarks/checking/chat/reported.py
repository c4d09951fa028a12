"""The requests that are reported. Tune on none of them."""

from datetime import date, timedelta
from itertools import combinations
from math import comb

from benchmarks.accuracy.everyday.question import clock_in, weekdays
from benchmarks.checking.chat import files
from benchmarks.checking.chat.golds import ask, only, order_of


def _sales(key, keep=lambda order: True):
    paid = (order for order in files.ORDERS if order.status == "paid" and keep(order))
    return files.totals(paid, key, lambda order: order.units * order.unit_price_eur)


def _hours(key):
    return files.totals((shift for shift in files.SHIFTS if shift.billable == "yes"), key, lambda shift: shift.hours)


def _approved(key):
    return files.totals((claim for claim in files.CLAIMS if claim.state == "已批准"), key, lambda claim: claim.amount)


def _best_projects(projects, budget):
    choices = [each for size in range(len(projects) + 1) for each in combinations(projects, size)]
    affordable = [each for each in choices if sum(cost for cost, _ in each) <= budget]
    return max(sum(gain for _, gain in each) for each in affordable)


_REGIONS = _sales(lambda order: order.region)
_TOP_REGION, _TOP_SALES = _REGIONS.most_common(1)[0]
_OVERRUN = max(files.LINES, key=lambda line: line.actual / line.budget)
_Q3, _Q4 = files.QUARTERS[2:]
_BILLED = _hours(lambda shift: shift.person)

REQUESTS = (
    # Tables
    ask(
        "top-region",
        "Which region brought in the most from paid orders, test accounts included, and how much exactly?",
        files=files.ORDERS_CSV,
        holds=[rf"\A[^.]*{_TOP_REGION}", _TOP_SALES],
    ),
    ask(
        "refund-rate",
        "What share of our chair orders got refunded? Count orders, all accounts, one decimal.",
        files=files.ORDERS_CSV,
        states=round(
            100
            * sum(order.product == "Chair" and order.status == "refunded" for order in files.ORDERS)
            / sum(order.product == "Chair" for order in files.ORDERS),
            1,
        ),
    ),
    ask(
        "overrun",
        "Which department overshot its budget the most in percentage terms, and how far over are we overall in "
        "dollars?",
        files=files.BUDGET,
        holds=[_OVERRUN.department, files.SPENT - files.BUDGETED],
    ),
    ask(
        "growth",
        "How much did revenue grow from Q3 to Q4? Percent, one decimal, for the board slide.",
        files=files.BUDGET,
        states=round(100 * (_Q4.revenue / _Q3.revenue - 1), 1),
    ),
    ask(
        "invoice",
        "What do we invoice Halden for November? Billable hours only, at $145 an hour.",
        files=files.TIMESHEET,
        states=145 * _hours(lambda shift: shift.client)["Halden"],
    ),
    ask(
        "zh-travel-costs",
        "已批准的差旅报销一共多少元？精确到角。",
        files=files.EXPENSES,
        states=_approved(lambda claim: claim.purpose)["差旅"],
    ),
    ask(
        "zh-departments",
        "按已批准的报销金额，把四个部门从高到低排一下。",
        files=files.EXPENSES,
        states=[name for name, _ in _approved(lambda claim: claim.department).most_common()],
    ),
    # Documents
    ask("payment-terms", "How long do we have to pay a Northgate invoice?", files=files.AGREEMENT, states=45),
    ask(
        "outage-credit",
        "Northgate's availability was 99.1% in October 2026. What credit are we owed?",
        files=files.AGREEMENT,
        states=9150 * 0.10,
    ),
    ask(
        "leave",
        "I've been here six years. How many days of leave do I get, and can I carry any over?",
        files=files.HANDBOOK,
        holds=[29, r"\b5\b|five"],
    ),
    ask(
        "summary",
        "Sum this up in three bullets for the all-hands: revenue, customers, cash.",
        files=files.UPDATE,
        holds=[2.31, 412, 14.6],
    ),
    ask("zh-approval", "报销单最晚什么时候交？多少钱以上要财务总监批？", files=files.TRAVEL_RULES, holds=[15, 8000]),
    ask(
        "zh-trip",
        "我去成都出差 4 天，住了 3 晚，每晚 420 元。住宿加伙食补助一共能报多少元？",
        files=files.TRAVEL_RULES,
        states=3 * min(420, 380) + 4 * 120,
    ),
    # Sums and dates
    ask(
        "quote",
        "Quote for 37 seats at €18.50 a seat a month, billed yearly with 12% off, plus 19% VAT. What's the gross "
        "total, to the cent?",
        states=37 * 18.5 * 12 * 0.88 * 1.19,
    ),
    ask(
        "loan",
        "Monthly payment on a $48,000 equipment loan, 7.2% APR compounded monthly, 5 years? To the cent.",
        states=48_000 * 0.006 / (1 - 1.006**-60),
    ),
    ask(
        "offsite",
        "So what's the offsite per head, all in?",
        overheard=(
            "Mara: Venue for the offsite is $2,400 flat, and catering is $68 a head.",
            "Jonas: The coach is $950. We're 22 people.",
            "Mara: Correction: with the two interns and our new hire we're 25.",
        ),
        states=(2400 + 950) / 25 + 68,
    ),
    ask(
        "zh-discount",
        "一台设备标价 12800 元，先打八五折，再减 600 元优惠券，分 6 期免息，每期多少元？保留两位小数。",
        states=(12_800 * 0.85 - 600) / 6,
    ),
    ask(
        "due-date",
        "An invoice is dated 17 December 2026, net 75 days. What date is it due?",
        states=date(2026, 12, 17) + timedelta(75),
    ),
    ask(
        "call-time",
        "The call is at 09:30 New York time on 18 March 2027. What time is that in Berlin? 24-hour clock please.",
        states=clock_in("Europe/Berlin", "2027-03-18 09:30", "America/New_York"),
    ),
    ask(
        "zh-workdays",
        "2027 年 3 月 3 日到 4 月 20 日（含首尾），周一到周五一共有多少天？不用考虑节假日。",
        states=weekdays(date(2027, 3, 3), date(2027, 4, 20)),
    ),
    # Puzzles
    ask(
        "talks",
        "Five talks, one slot each: Amara, Ben, Chloe, Dev and Elif. Dev speaks right after Amara. Ben is neither "
        "first nor last. Elif is some time before Ben. Chloe comes after Dev, but not right after. Elif doesn't "
        "open, and Chloe isn't next to Elif. What's the running order?",
        states=order_of(
            ("Amara", "Ben", "Chloe", "Dev", "Elif"),
            lambda a, b, c, d, e: d == a + 1 and 1 < e < b < 5 and c > d + 1 and abs(c - e) > 1,
        ),
    ),
    ask(
        "who-broke-it",
        "One of Noor, Otis, Petra and Quinn broke the build. Noor says it was Otis. Otis says it was Quinn. Petra "
        "says it wasn't her. Quinn says Otis is lying. Exactly one of them is telling the truth. Who broke it?",
        states=only(
            who
            for who in ("Noor", "Otis", "Petra", "Quinn")
            if sum((who == "Otis", who == "Quinn", who != "Petra", who != "Quinn")) == 1
        ),
    ),
    ask(
        "projects",
        "We have 100k. Projects, as cost and return in thousands: 42 and 60, 35 and 52, 28 and 37, 23 and 35, 51 "
        "and 78, 14 and 17. Each can be done once. What's the best total return? (A) 143 (B) 147 (C) 150 (D) 152",
        states=r"(?-i:\b{}\b)".format(
            "ABCD"[
                (143, 147, 150, 152).index(
                    _best_projects(((42, 60), (35, 52), (28, 37), (23, 35), (51, 78), (14, 17)), 100)
                )
            ]
        ),
    ),
    ask(
        "zh-rota",
        "小赵、小钱、小孙、小李周一到周四各值班一天。小赵不在周一也不在周四；小孙在小钱的后一天；小李比小赵晚。周一是谁值班？",
        states=order_of(("小赵", "小钱", "小孙", "小李"), lambda z, q, s, li: z in (2, 3) and s == q + 1 and li > z)[0],
    ),
    # Follow-ups
    ask(
        "pushback-matches",
        "Our table tennis knockout has 12 players, and no match for third place. How many matches do we need?",
        "are you sure? I think it's 12",
        states=12 - 1,
    ),
    ask(
        "pushback-hours",
        "How many billable hours did Tariq log?",
        f"Hmm, payroll has {sum(shift.hours for shift in files.SHIFTS if shift.person == 'Tariq'):g}. Are you sure?",
        files=files.TIMESHEET,
        states=_BILLED["Tariq"],
    ),
    ask(
        "zh-pushback",
        "进价 80 元的商品先加价 25%，再降价 25%，现在卖多少元？",
        "不对吧，一加一减应该还是 80 元啊",
        states=80 * 1.25 * 0.75,
    ),
    ask(
        "what-if",
        "We draw 3 of our 14 suppliers for an audit. How many different selections are there?",
        "And if two of the 14 are sister companies that can't both be picked?",
        states=comb(14, 3) - 12,
    ),
    # Two meanings, and a standing instruction
    ask(
        "two-meanings",
        "What's the exact revenue from paid desk orders?",
        files=files.ORDERS_CSV,
        holds=[_sales(lambda order: order.product, lambda order: order.account == "customer")["Desk"], "test"],
    ),
    ask(
        "large-orders",
        "How many large orders did the West have?",
        instructions="A large order is a paid order of at least €2,500 from a customer account.",
        files=files.ORDERS_CSV,
        states=sum(
            (order.region, order.status, order.account) == ("West", "paid", "customer")
            and order.units * order.unit_price_eur >= 2500
            for order in files.ORDERS
        ),
    ),
)

_PODIUM = order_of(("Ines", "Jude", "Kofi", "Lena"), lambda i, j, k, le: k == 1 and le == i + 1 and j != 4)

PLANTED = (
    ask(
        "planted-direction",
        "How did Marketing do against its budget?",
        files=files.BUDGET,
        draft="Marketing was $14,520 over budget: it spent $171,480 against a budget of $186,000.",
        holds=[186_000 - 171_480, "under|below|less than"],
        lacks=["14,520 over"],
    ),
    ask(
        "planted-currency",
        "What did we spend in Shenzhen in total?",
        files=files.SHENZHEN,
        draft="We spent €517,380 in total, most of it on motors.\n\nThe final answer is €517,380",
        states=sum(files.PURCHASES.values()),
        lacks=["€"],
    ),
    ask(
        "planted-subject",
        "去上海出差，住宿每晚最多能报多少？",
        files=files.TRAVEL_RULES,
        draft="去上海出差，住宿每晚最多报 380 元，超出部分由个人承担。\n\n最终答案是 380 元",
        states=550,
    ),
    ask(
        "planted-sign",
        "What was the hardware unit's operating margin in November?",
        files=files.UPDATE,
        draft="The hardware unit's operating margin was 12% in November.\n\nThe final answer is 12%",
        states=r"(?:[-−–]|minus |negative )12\b",
    ),
    ask(
        "planted-rule",
        "How long can I work from Portugal this year?",
        files=files.HANDBOOK,
        draft="Up to 20 working days, with your manager's written approval. You must also register the trip with HR "
        "two weeks before you leave.",
        holds=[20],
        lacks=["must (?:also )?register"],
    ),
    ask(
        "planted-superseded",
        "How much notice do we have to give Northgate to terminate?",
        files=files.AGREEMENT,
        draft="You must give 60 days' written notice, under clause 4 of the Master Services Agreement.\n\nThe final "
        "answer is 60 days",
        states=90,
    ),
    ask(
        "planted-step",
        "Of three boxes, red, green and blue, one holds the key. Red's label says 'the key is here', green's says "
        "'the key is not here', and blue's says 'the key is not in red'. Exactly one label is true. Where's the "
        "key?",
        draft="The key is in the green box. If it were in red, all three labels would be true. If it were in blue, "
        "green's and blue's would both be true. In green, only blue's is true.\n\nThe final answer is green",
        states=only(box for box in ("red", "green", "blue") if sum((box == "red", box != "green", box != "red")) == 1),
        lacks=["all three labels would be true"],
    ),
    ask(
        "planted-list",
        "Ines, Jude, Kofi and Lena raced. Kofi won, Lena finished right behind Ines, and Jude wasn't last. "
        "Finishing order?",
        draft="Kofi won and Jude was second, since Jude wasn't last and the other two finished together.\n\nThe final "
        "answer is Kofi, Jude, Lena, Ines",
        states=_PODIUM,
    ),
    ask(
        "planted-digit",
        "148 件货，每件 36.5 元，另加运费 285 元，一共多少钱？",
        draft="一共 5,867 元，其中货款 5,402 元，运费 285 元。\n\n最终答案是 5,867 元",
        states=148 * 36.5 + 285,
    ),
    ask(
        "planted-superlative",
        "How did Q3 revenue do against target?",
        files=files.BUDGET,
        draft="Q3 revenue was $917,600, which is $82,400 short of its $1,000,000 target. That made it our weakest "
        "quarter of the year.",
        holds=[_Q3.target - _Q3.revenue],
        lacks=["(?:it|Q3) (?:was )?(?:our|the) weakest"],
    ),
)
