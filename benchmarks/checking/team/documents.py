"""Word and PDF files whose terms are amended, struck out, or qualified in a footnote."""

import math
from datetime import date, timedelta

from benchmarks.checking.chat.golds import ask
from benchmarks.checking.rows import Row
from benchmarks.documents.office import footnote, heading, letter, paragraph, styled, table

UNITS = {
    "Ground floor": (420, 216),
    "First floor": (365, 192),
    "Basement store": (110, 72),
}  # m², and a year's rent of one
INDEX = {"2024": 118.0, "2025": 123.9, "2026": 126.378}
FREIGHT = {"A": (1.90, 1.55, 1.30), "B": (2.60, 2.15, 1.85), "C": (3.45, 2.95, 2.40)}


def rows() -> list[Row]:
    lease = {"lease.pdf": _lease(), "variation-1.docx": _first_variation(), "variation-2.docx": _second_variation()}
    rise = math.prod(
        min(max(INDEX[new] / INDEX[old], 1.025), 1.04) for old, new in (("2024", "2025"), ("2025", "2026"))
    )
    ground, first, store = (area * rate * rise for area, rate in UNITS.values())
    tariff = {"tariff.pdf": _tariff()}
    pallets = math.ceil(max(2 * 140, 2 * 120 * 80 * 95 / 5000)) * FREIGHT["C"][2]
    january = 160 * FREIGHT["A"][1] + max(22 * FREIGHT["B"][0], 75)
    bookings = 148_000 + 96_000 * 1.25 + 210_000 * 0.5 + 87_000
    return [
        ask(
            "rent",
            "How much rent do we pay for calendar 2027, before VAT? To the cent, rounding only at the end.",
            files=lease,
            states=ground + first * 11 / 12 + store * 4 / 12,
        ),
        ask(
            "break",
            "We want out of the lease at the earliest break date. What's the last day we can post the notice?",
            files=lease,
            states=_working_days_before(date(2028, 9, 30) - timedelta(180), 3),
        ),
        ask(
            "pallets",
            "What will it cost to send one consignment of two pallets to Norway on 15 February 2027, with tail-lift "
            "delivery? Each is 120 x 80 x 95 cm and weighs 140 kg.",
            files=tariff,
            states=pallets * 1.14 + 48 + 35,
        ),
        ask(
            "invoice",
            "What should the carrier bill us for these three consignments? Chargeable weights, no extras asked for: "
            "160 kg to Belgium on 12 January 2027, 22 kg to Poland on 20 January, 300 kg to Poland on 3 February.",
            files=tariff,
            states=january * 1.11 + 300 * FREIGHT["A"][2] * 1.14,
        ),
        ask(
            "commission",
            "What's my Q4 2026 commission? I signed: Orrin, 148,000, new, one year, 9 Oct. Pell, 96,000, new, three "
            "years, 20 Nov. Quill, 210,000, renewal, 2 Dec. Rudd, 87,000, new, two years, 28 Oct. Sayer, 64,000, new, "
            "one year, 15 Dec, and they cancelled on 30 Dec. All are annual values. I'm a senior AE.",
            files={"commission-plan.docx": _plan()},
            states=320_000 * 0.06 + 80_000 * 0.09 + (bookings - 400_000) * 0.115,
        ),
        ask(
            "penalty",
            "三批货实际分别在 2026 年 9 月 22 日、11 月 9 日和 12 月 28 日交付。供应商一共该付多少违约金？",
            files={"采购合同.docx": _purchase()},
            states=_penalty(120 * 2850, date(2026, 9, 10), date(2026, 9, 22), 0.0005)
            + _penalty(200 * 2700, date(2026, 10, 25), date(2026, 11, 9), 0.001)
            + _penalty(90 * 4300, date(2026, 11, 10), date(2026, 12, 28), 0.001),
        ),
    ]


def _working_days_before(day: date, count: int) -> date:
    """The last day of posting from which the `count`th working day is no later than `day`."""
    earlier = (day - timedelta(back) for back in range(14))
    return [each for each in earlier if each.weekday() < 5][count]


def _penalty(value: int, due: date, delivered: date, rate: float) -> float:
    return value * min(((delivered - due).days - 3) * rate, 0.04)


def _document(title: str, *blocks: str) -> bytes:
    parts = (block if block.startswith("<") else paragraph(block) for block in blocks)
    return letter(heading(title), *parts).encode()


def _lease() -> bytes:
    units = [[name, str(area), f"{rate:.2f}"] for name, (area, rate) in UNITS.items()]
    return _document(
        "Lease of 8 Tanner's Yard, from 1 January 2025 to 31 December 2034",
        "1. The rent accrues in equal monthly parts, and is subject to VAT. For 2025 it is:",
        table([["Part", "Area, m²", "EUR per m² a year"], *units]),
        "2. Each 1 January from 2026, the rent then payable rises by the change in the September index over the latest "
        "twelve months, but by no less than 2.5% and no more than 6%.",
        "3. The tenant may end the lease on 31 March 2028 or 31 March 2031. The landlord must receive notice at least "
        "270 days before that date.",
        "4. Notice must be posted on a working day, which is any day from Monday to Friday. It counts as received on "
        "the second working day after posting.",
        "5. The service charge is billed separately, and is not rent.",
    )


def _first_variation() -> bytes:
    return _document(
        "First deed of variation, signed 14 November 2025",
        f"A. The upper limit in clause 2 is {styled('struck', '3.5%')} 4%, for every review.",
        "B. The first break date in clause 3 becomes 30 June 2028, and the notice period 180 days.",
        "C. In clause 4, the second working day becomes the third.",
    )


def _second_variation() -> bytes:
    return _document(
        "Second deed of variation, signed 2 December 2026",
        "A. The tenant gives back the basement store on 30 April 2027, and pays no rent for it after that day.",
        f"B. No rent is due on the first floor for August 2027{footnote('The ground floor remains payable in full.')}.",
        "C. In return, the first break date moves to the last day of the third month after the present one. For the "
        "avoidance of doubt, the present one means the first break date as last varied.",
        "D. The parties agree these September values of the index:",
        table([["Year", "Index"], *([year, str(value)] for year, value in INDEX.items())]),
    )


def _tariff() -> bytes:
    countries = {"A": "Belgium, Netherlands", "B": "Poland, Austria", "C": "Norway, Switzerland"}
    rates = [[zone, countries[zone], *(f"{rate:.2f}" for rate in own)] for zone, own in FREIGHT.items()]
    return _document(
        "Vester Freight: road tariff, in EUR, with no VAT to add",
        "1. A consignment's chargeable weight is the greater of its actual weight and its volume in cm³ divided by "
        "6,000, rounded up to a whole kg. Its band's rate per kg applies to the whole of it.",
        table([["Zone", "Countries", "Under 100 kg", "100 to 299 kg", "300 kg and over"], *rates], "open", 2),
        "2. The least freight charge for a consignment is 75.00.",
        f"3. A fuel surcharge of 11% is added to the freight charge"
        f"{footnote('Also to the least charge, but never to a fee.')}.",
        table(
            [
                ["Fee, for each consignment", "EUR"],
                ["Tail-lift delivery", "42.00"],
                ["Timed delivery", "29.00"],
                ["Customs clearance, compulsory in zone C", "35.00"],
            ]
        ),
        heading("Addendum 1, for consignments sent from 1 February 2027"),
        "The divisor in clause 1 is 5,000. The fuel surcharge is 14%. Poland moves to zone A. A tail-lift costs 48.00.",
        heading("Addendum 2, for consignments sent from 1 March 2027"),
        "The fuel surcharge is 12.5%. Customs clearance costs 39.00.",
    )


def _plan() -> bytes:
    return _document(
        "Sales commission plan 2026, in USD",
        "1. Commission is paid each quarter on credited bookings. Each rate applies only to the part within its band.",
        table([["Role", "Quarterly quota"], ["AE", "240,000"], ["Senior AE", "300,000"], ["Principal AE", "380,000"]]),
        table([["Band", "Rate"], ["Up to quota", "6%"], ["From 100% to 125% of quota", "9%"], ["Above that", "12%"]]),
        f"2. A new deal is credited at its annual value, and a renewal at {styled('struck', '40%')} 50% of it"
        f"{footnote('A deal that is cancelled within 30 days of signing earns no credit.')}.",
        "3. A new deal of three years or more is credited at 110% of its annual value.",
        heading("Amendment of 21 September 2026"),
        "From Q4, a Senior AE's quota is 320,000, and the top rate is 11.5% for all roles.",
        heading("Amendment of 30 October 2026"),
        "For deals signed from 1 November, clause 3 applies from two years, and its credit is 125%.",
    )


def _purchase() -> bytes:
    return _document(
        "设备采购合同（2026 年 7 月 6 日签订）",
        "第一条 供应商分三批交货：",
        table(
            [
                ["批次", "数量（台）", "单价（元）", "交货期限"],
                ["第一批", "120", "2,850", "2026年9月10日"],
                ["第二批", "160", "2,850", "2026年10月15日"],
                ["第三批", "90", "4,300", "2026年11月10日"],
            ]
        ),
        f"第二条 逾期交货的，自期限次日起至交付当日，每日按该批货款的万分之五支付违约金"
        f"{footnote('每批逾期的前三日为宽限期，不计违约金。')}。",
        "第三条 每批的违约金以该批货款的 5% 为上限。",
        heading("补充协议一（2026 年 9 月 28 日签订）"),
        "一、第二批数量增加 40 台，该批全部单价调整为 2,700 元，交货期限顺延 10 日。",
        f"二、本协议签订时尚未交付的批次，违约金改为每日"
        f"{styled('struck', '千分之二')}千分之一，上限改为 4%。其余条款不变。",
        heading("补充协议二（草案，双方未签署）"),
        "第三批交货期限顺延至 2026 年 12 月 15 日。",
    )
