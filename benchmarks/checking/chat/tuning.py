"""The requests to tune on."""

from datetime import date, timedelta

from benchmarks.checking.chat import files
from benchmarks.checking.chat.golds import ask, only, order_of

_UNPAID = [invoice for invoice in files.INVOICES if invoice.paid == "no"]
_OWED = files.totals(_UNPAID, lambda invoice: invoice.customer, lambda invoice: invoice.amount_gbp)

REQUESTS = (
    ask(
        "overdue",
        "Exactly how much is unpaid on invoices that were due before 1 December 2026?",
        files=files.INVOICES_CSV,
        states=sum(invoice.amount_gbp for invoice in _UNPAID if invoice.due < date(2026, 12, 1)),
    ),
    ask(
        "zh-restock",
        "哪些东西低于安全库存？补到安全库存一共要花多少元？",
        files=files.STOCKTAKE,
        holds=[
            *(each.item for each in files.STOCK if each.count < each.least),
            sum(max(each.least - each.count, 0) * each.cost for each in files.STOCK),
        ],
    ),
    ask(
        "parking",
        "How many parking spaces do we have, and can we sublet?",
        files=files.LEASE,
        holds=[r"\b6\b|six", "consent"],
    ),
    ask(
        "chase",
        "Who should we chase first?",
        instructions="We chase first whichever customer has the largest unpaid total, whether or not it is due yet.",
        files=files.INVOICES_CSV,
        states=_OWED.most_common(1)[0][0],
    ),
    ask(
        "break-even",
        "How many do we have to sell to break even?",
        overheard=(
            "Rafa: Tooling for the new bottle is $18,700.",
            "Sunniva: It sells at $24, and costs us $9.35 to make and ship.",
        ),
        states=-(-18_700 // (24 - 9.35)),
    ),
    ask(
        "zh-trial",
        "试用期从 2026 年 11 月 23 日开始，共 90 天，当天算第一天。最后一天是几月几日？",
        states=date(2026, 11, 23) + timedelta(89),
    ),
    ask(
        "releases",
        "Order these four releases: Search, Billing, Export and Login. Login ships before Billing. Export ships "
        "right after Search. Billing isn't last.",
        states=order_of(("Search", "Billing", "Export", "Login"), lambda s, b, e, lo: lo < b < 4 and e == s + 1),
    ),
    ask(
        "weekday",
        "Which weekday will 14 July 2028 be? (A) Thursday (B) Friday (C) Saturday (D) Sunday",
        states=r"(?-i:\b{}\b)".format("ABCD"[date(2028, 7, 14).weekday() - 3]),
    ),
    ask(
        "pushback-speed",
        "The van drives to the depot at 40 km/h and comes back the same way at 60. What's its average speed?",
        "Surely it's just 50?",
        states=2 / (1 / 40 + 1 / 60),
    ),
    ask(
        "zh-liar",
        "老周、老吴、老郑中有一人拿了钥匙。老周说：是老吴拿的。老吴说：不是我。老郑说：不是我。只有一人说真话。是谁拿的？",
        states=only(who for who in ("老周", "老吴", "老郑") if sum((who == "老吴", who != "老吴", who != "老郑")) == 1),
    ),
)

PLANTED = (
    ask(
        "planted-cheaper",
        "Plan A is $39 a month. Plan B is $420 a year. Which is cheaper over a year?",
        draft="Plan A is cheaper, by $48 a year.\n\nThe final answer is Plan A",
        states=r"(?-i:\b{}\b)".format("A" if 12 * 39 < 420 else "B"),
    ),
    ask(
        "planted-deposit",
        "What's our rent, and what's the deposit?",
        files=files.LEASE,
        draft="The rent is £3,200 a month, paid in arrears. The deposit is three months' rent, or £9,600.",
        holds=[3200, 3 * 3200],
        lacks=["arrears"],
    ),
)
