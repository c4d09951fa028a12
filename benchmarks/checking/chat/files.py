"""The files that the team asks about. All are invented."""

import random
from collections import Counter, namedtuple
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta

from tests.fakes.files import paragraph, word, workbook


def totals(rows: Iterable, key: Callable, value: Callable) -> Counter:
    summed = Counter()
    for row in rows:
        summed[key(row)] += value(row)
    return summed


def _csv(rows: Sequence[tuple]) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in (rows[0]._fields, *rows)).encode()


def _docx(*paragraphs: str) -> bytes:
    return word("".join(map(paragraph, paragraphs)))


_dice = random.Random(0)


def _day_from(year: int, month: int, days: int) -> date:
    return date(year, month, 1) + timedelta(_dice.randrange(days))


Order = namedtuple("Order", "order date region product units unit_price_eur status account")
ORDERS = [
    Order(
        5000 + number,
        _day_from(2026, 7, 184),
        _dice.choice(("North", "South", "East", "West")),
        product,
        _dice.randint(1, 30),
        price,
        _dice.choices(("paid", "refunded"), (9, 1))[0],
        _dice.choices(("customer", "test"), (7, 1))[0],
    )
    for number, (product, price) in enumerate(_dice.choices((("Desk", 289), ("Chair", 134.5), ("Lamp", 41.9)), k=400))
]
ORDERS_CSV = {"orders.csv": _csv(ORDERS)}

Shift = namedtuple("Shift", "date person client hours billable")
SHIFTS = [
    Shift(
        _day_from(2026, 11, 30),
        _dice.choice(("Imogen", "Tariq", "Lucia", "Pavel")),
        _dice.choice(("Halden", "Brightwell", "Osaka Foods")),
        _dice.randint(2, 16) / 2,
        _dice.choices(("yes", "no"), (4, 1))[0],
    )
    for _ in range(120)
]
TIMESHEET = {"timesheet.csv": _csv(SHIFTS)}

Line = namedtuple("Line", "department budget actual")
LINES = [
    Line("Engineering", 412_000, 431_250),
    Line("Marketing", 186_000, 171_480),
    Line("Sales", 254_000, 262_900),
    Line("Support", 98_000, 109_760),
    Line("Facilities", 73_500, 70_115),
]
BUDGETED, SPENT = sum(line.budget for line in LINES), sum(line.actual for line in LINES)
Quarter = namedtuple("Quarter", "name target revenue")
QUARTERS = [
    Quarter("Q1", 900_000, 842_300),
    Quarter("Q2", 950_000, 988_150),
    Quarter("Q3", 1_000_000, 917_600),
    Quarter("Q4", 1_100_000, 1_164_900),
]
BUDGET = {
    "budget 2026.xlsx": workbook(
        Costs=[
            ["Operating costs 2026, in USD"],
            [],
            ["Department", "Budget", "Actual"],
            *LINES,
            ["Total", BUDGETED, SPENT],
        ],
        Revenue=[["Quarter", "Target USD", "Revenue USD"], *QUARTERS],
    )
}

Claim = namedtuple("Claim", "day department purpose amount state")
CLAIMS = [
    Claim(
        _day_from(2026, 10, 92),
        _dice.choice(("销售部", "研发部", "市场部", "行政部")),
        _dice.choice(("差旅", "招待", "办公用品")),
        _dice.randint(800, 60_000) / 10,
        _dice.choices(("已批准", "已驳回"), (6, 1))[0],
    )
    for _ in range(150)
]
EXPENSES = {"报销明细.xlsx": workbook(报销=[["日期", "部门", "类别", "金额（元）", "状态"], *CLAIMS])}

PURCHASES = {"Motors": 318_400, "Housings": 142_750, "Cables": 56_230}
SHENZHEN = {"shenzhen.xlsx": workbook(Purchases=[["Part", "Actual CNY"], *PURCHASES.items()])}

AGREEMENT = {
    "Northgate_MSA.docx": _docx(
        "Master Services Agreement between Northgate Hosting Ltd (the Supplier) and Ferrule GmbH, 3 February 2025",
        "1. Fees. The Customer pays EUR 8,400 a month.",
        "2. Payment. Invoices are due 30 days after their date. Late sums bear interest at 1.5% a month.",
        "3. Availability. In any month below 99.5% availability, the Customer is credited 10% of that month's fee.",
        "4. Termination. Either party may end this Agreement with 60 days' written notice.",
        "5. Liability. The Supplier's liability is limited to twelve months' fees.",
    ),
    "Northgate_Amendment_1.docx": _docx(
        "Amendment 1 to the Master Services Agreement of 3 February 2025, in effect from 1 June 2026",
        "A. In clause 1, the monthly fee becomes EUR 9,150.",
        "B. In clause 2, 30 days is replaced by 45 days.",
        "C. In clause 4, 60 days is replaced by 90 days.",
        "D. All other terms are unchanged.",
    ),
}
HANDBOOK = {
    "handbook.md": b"""# Staff handbook

## Leave
Staff have 26 days of paid leave a year, and 29 after five full years of service. Up to 5 unused days carry over, and
lapse on 31 March.

## Working abroad
Staff may work from another country for up to 20 working days a year, with their manager's written approval.

## Travel
Meals are repaid up to $55 a day, and hotels up to $180 a night. Flights under six hours are in economy. Claims are
due within 30 days of the return.

## Equipment
Laptops are replaced every three years. Each employee may spend $400 once on a home office.
"""
}
UPDATE = {
    "board update.txt": b"""Board update, November 2026

Revenue was $2.31 million, up 8% on October. Gross margin was 61%. The hardware unit's operating margin was -12%,
against -19% a year ago, and the software unit's was 23%. We ended the month with 412 customers, having won 31 and
lost 9. Cash stood at $14.6 million. The Lisbon office opens in February.
"""
}
TRAVEL_RULES = {
    "差旅制度.docx": _docx(
        "差旅管理制度（2026 年版）",
        "第一条 住宿标准：北京、上海、深圳每晚不超过 550 元，其他城市每晚不超过 380 元。超出部分由个人承担。",
        "第二条 伙食补助每天 120 元，按出差的自然日计算。",
        "第三条 高铁限乘二等座。单程超过 6 小时的，可以乘坐飞机经济舱。",
        "第四条 报销单须在返回后 15 个工作日内提交。金额超过 8000 元的，须经财务总监审批。",
    )
}

# The rest are for tuning.
Invoice = namedtuple("Invoice", "invoice customer due amount_gbp paid")
INVOICES = [
    Invoice(
        f"INV-{700 + number}",
        _dice.choice(("Alder", "Birchmore", "Corvus", "Dunmow", "Elstree")),
        _day_from(2026, 9, 150),
        _dice.randint(9000, 700_000) / 100,
        _dice.choice(("yes", "yes", "no")),
    )
    for number in range(180)
]
INVOICES_CSV = {"invoices.csv": _csv(INVOICES)}

Stock = namedtuple("Stock", "item count least cost")
STOCK = [
    Stock("轴承", 340, 200, 18.5),
    Stock("齿轮", 85, 120, 64),
    Stock("皮带", 410, 150, 9.8),
    Stock("电机", 12, 20, 730),
]
STOCKTAKE = {"库存.xlsx": workbook(库存=[["十二月盘点"], ["品名", "库存数量", "安全库存", "单价（元）"], *STOCK])}

LEASE = {
    "lease.docx": _docx(
        "Lease of Unit 7, Canal Works, dated 9 May 2024",
        "1. The rent is GBP 3,200 a month, paid in advance.",
        "2. The deposit is three months' rent.",
        "3. The Tenant has four parking spaces, and may not sublet.",
        "Addendum of 2 March 2026: the Tenant has six parking spaces, and may sublet with the Landlord's consent.",
    )
}
