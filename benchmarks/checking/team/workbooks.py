"""Workbooks as offices keep them: titles, blocks with subtotals, notes, and several sheets that bear on one another."""

import io
import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from itertools import groupby

from openpyxl import Workbook
from openpyxl.styles import Font

from benchmarks.checking.chat.golds import ask
from benchmarks.checking.rows import Row

Lines = list[Sequence]


def rows() -> list[Row]:
    return [*_sales(), *_hours(), *_receivables(), *_parts()]


def _book(sheets: Mapping[str, Lines]) -> bytes:
    """The first line of each sheet is its title."""
    book = Workbook()
    book.remove(book.active)
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
        sheet.merge_cells(start_row=1, end_row=1, start_column=1, end_column=sheet.max_column)
        sheet["A1"].font = Font(bold=True, size=14)
    book.save(content := io.BytesIO())
    return content.getvalue()


def _in_blocks(head: Lines, blocks: Iterable[tuple[str, Lines]], summed: str, words: tuple[str, str]) -> Lines:
    """Each block has its heading and its subtotal of the column `summed`. In a formula, # is the row's number."""
    lines, gap = list(head), [None] * (ord(summed) - ord("B"))
    for title, block in blocks:
        lines.append([title])
        first = len(lines) + 1
        for number, line in enumerate(block, first):
            lines.append([cell.replace("#", str(number)) if isinstance(cell, str) else cell for cell in line])
        lines += [[words[0], *gap, f"=SUBTOTAL(9,{summed}{first}:{summed}{len(lines)})"], []]
    return [*lines, [words[1], *gap, f"=SUBTOTAL(9,{summed}{len(head) + 1}:{summed}{len(lines)})"]]


def _sales() -> list[Row]:
    chance, prices = random.Random("sales"), {"Pump": 1240, "Valve": 185, "Filter": 62, "Sensor": 310}
    customers = ("Alder Marine", "Brandt Kühlung", "Corvo Foods", "Delta Irrigation", "Eskil Paper", "Fontaine Dairy")
    rates = dict(zip(range(7, 13), (0.91, 0.93, 0.92, 0.89, 0.88, 0.90), strict=True))
    sheets, revenue = {}, []
    for region, currency in (("North", "EUR"), ("South", "EUR"), ("Export", "USD")):
        blocks = []
        for month in rates:
            block = []
            for day in sorted(chance.choices(range(1, 29), k=chance.randint(14, 22))):
                customer, product, count = chance.choice(customers), chance.choice([*prices]), chance.randint(1, 30)
                off, note = chance.choice((0, 0, 5, 10)), chance.choice([None] * 9 + ["cancelled", "Cancelled", "rush"])
                line = [date(2026, month, day), customer, product, count, prices[product], off]
                block.append([*line, "=D#*E#*(1-F#/100)", note])
                if note in (None, "rush"):
                    euros = count * prices[product] * (1 - off / 100) * (rates[month] if currency == "USD" else 1)
                    revenue.append((month, customer, product, euros))
            blocks.append((f"{date(2026, month, 1):%B}", block))
        columns = ["Date", "Customer", "Product", "Qty", "List price", "Discount %", "Net", "Note"]
        head = [[f"Order book, {region}, second half of 2026"], [f"Amounts in {currency}"], [], columns]
        sheets[region] = _in_blocks(head, blocks, "G", ("Subtotal", "Total"))
    by_month = [[f"{date(2026, month, 1):%b %Y}", rate] for month, rate in rates.items()]
    note = "Convert each order at its month's rate. Cancelled orders stay in the book, but are not revenue."
    files = {
        "orders.xlsx": _book(sheets | {"Rates": [["Booking rates"], ["Month", "EUR per USD"], *by_month, [], [note]]})
    }
    growth = Counter()
    for month, customer, _, euros in revenue:
        growth[customer] += euros if month > 9 else -euros
    customer, gain = growth.most_common(1)[0]
    return [
        ask(
            "pumps",
            "What was our Q4 revenue from pumps and valves together, all regions, in euros to the cent?",
            files=files,
            states=sum(euros for month, _, product, euros in revenue if month > 9 and product in ("Pump", "Valve")),
        ),
        ask(
            "grower",
            "Which customer's revenue rose most in euros from Q3 to Q4, across all regions, and by how much to the "
            "cent?",
            files=files,
            holds=[customer.split()[0], gain],
        ),
    ]


def _hours() -> list[Row]:
    chance, mondays = random.Random("hours"), [date(2026, 11, 2) + timedelta(weeks=week) for week in range(4)]
    crews = {"Fitters": ("Abel", "Bea", "Ciaran", "Dunja", "Enzo"), "Electricians": ("Farah", "Gus", "Hedda", "Ivo")}
    rates = {name: chance.randrange(22, 38) for names in crews.values() for name in names}
    raised = {"Bea": rates["Bea"] + 3, "Gus": rates["Gus"] + 2, "Ivo": rates["Ivo"] + 4}
    sheets, pay, overtime = {}, Counter(), Counter()
    for monday in mondays:
        blocks = [(crew, []) for crew in crews]
        for crew, block in blocks:
            for name in crews[crew]:
                days = [*chance.choices((7.5, 8, 8, 8.5, 9, 9.5, 10, 11, "AL", "U"), k=5), chance.choice((None, 4, 6))]
                block.append([name, *days, "=SUM(B#:G#)"])
                worked = sum(day for day in days if isinstance(day, int | float))
                rate = raised[name] if name in raised and monday >= mondays[2] else rates[name]
                overtime[name] += (extra := max(0, worked - 40))
                pay[crew] += rate * (worked + extra / 2 + 8 * days.count("AL"))
        columns = ["Name", *(f"{monday + timedelta(day):%a %d}" for day in range(6)), "Worked"]
        head = [[f"Site hours, week of {monday:%-d %B %Y}"], [], columns]
        sheets[f"Wk {monday:%V}"] = _in_blocks(head, blocks, "H", ("Crew total", "Site total"))
    sheets["Pay rules"] = [
        ["Hourly rates, GBP"],
        ["Name", "Rate", "New rate", "From"],
        *([name, rate, *([raised[name], mondays[2]] if name in raised else [])] for name, rate in rates.items()),
        [],
        ["Hours worked beyond 40 in a week are overtime, paid at time and a half."],
        ["AL is annual leave: 8 hours at the plain rate, which do not count towards the 40. U is unpaid."],
    ]
    files = {"site-hours.xlsx": _book(sheets)}
    return [
        ask(
            "wages", "What's the electricians' gross pay for these four weeks?", files=files, states=pay["Electricians"]
        ),
        ask(
            "overtime",
            "How many hours of overtime did the whole site run up over the four weeks?",
            files=files,
            states=overtime.total(),
        ),
    ]


def _receivables() -> list[Row]:
    chance, closing = random.Random("receivables"), date(2026, 12, 31)
    terms = {"安泰机电": 30, "博远建材": 60, "晨光包装": 45, "德润食品": 30, "恒通物流": 90, "金禾农业": 60}
    blocks, receipts, overdue, on_time = [], [], 0, 0
    for position, (customer, days) in enumerate(terms.items()):
        blocks.append((customer, block := []))
        for number, after in enumerate(sorted(chance.sample(range(200), 24)), 2601 + 100 * position):
            issued, amount, void = (
                date(2026, 6, 1) + timedelta(after),
                chance.randrange(40, 900) * 100,
                number % 11 == 0,
            )
            block.append([f"FP{number}", issued, amount, "作废" if void else None])
            shares = () if void else chance.choice(((), (100,), (100,), (40,), (30, 70), (50, 25)))
            paid = [(issued + timedelta(chance.randint(5, 110)), amount * share // 100) for share in shares]
            paid = [(day, part) for day, part in paid if day <= closing + timedelta(3)]
            receipts += [[day, f"FP{number}", part / 10_000] for day, part in paid]
            due = issued + timedelta(days)
            if not void and (closing - due).days > 30:
                overdue += amount - sum(part for day, part in paid if day <= closing)
            if customer in ("博远建材", "晨光包装"):
                on_time += sum(part for day, part in paid if day <= due)
    months = [(month, list(lines)) for month, lines in groupby(sorted(receipts), lambda line: f"{line[0]:%Y年%-m月}")]
    words = ("小计", "合计")
    sheets = {
        "开票": _in_blocks(
            [["销售开票台账"], ["单位：元"], ["发票号", "开票日期", "金额", "备注"]], blocks, "C", words
        ),
        "回款": _in_blocks([["银行回款登记"], ["单位：万元"], ["到账日期", "发票号", "金额"]], months, "C", words),
        "账期": [
            ["客户账期"],
            ["客户", "账期（天）"],
            *terms.items(),
            [],
            ["到期日 = 开票日期 + 账期。作废发票不计应收。"],
        ],
    }
    files = {"应收账款.xlsx": _book(sheets)}
    return [
        ask(
            "overdue",
            "截至 2026 年 12 月 31 日，逾期超过 30 天的发票还有多少钱没收回？精确到元。",
            files=files,
            states=overdue,
        ),
        ask(
            "punctual",
            "博远建材和晨光包装的回款里，在各自发票到期日当天或之前到账的，一共多少元？精确到元。",
            files=files,
            states=on_time,
        ),
    ]


def _parts() -> list[Row]:
    chance, names = random.Random("parts"), [f"P-{number}" for number in range(101, 119)]
    assemblies = {"Frame": 1, "Wheel set": 2, "Drawer": 3}
    uses = {assembly: {part: chance.randint(1, 6) for part in chance.sample(names, 8)} for assembly in assemblies}
    need, usable, stores = Counter(), Counter(), []
    for assembly, count in assemblies.items():
        need.update({part: each * count for part, each in uses[assembly].items()})
    for store in ("Leeds", "Derby", "Quarantine (not to be used)"):
        counted = [(part, chance.randrange(700, 2600), chance.choice((0, 0, 120, 340))) for part in names]
        stores.append((store, [(part, held, reserved or None) for part, held, reserved in counted]))
        if store in ("Leeds", "Derby"):
            usable.update({part: held - reserved for part, held, reserved in counted})
    packs = {part: (chance.choice((50, 100, 250)), chance.randrange(1800, 9900) / 100) for part in names}
    bill = [(f"{name} ({count} per trolley)", [*uses[name].items()]) for name, count in assemblies.items()]
    counts = [["Stock count, 31 December"], ["Reserved pieces are in the count, but belong to other jobs."]]
    sheets = {
        "BOM": _in_blocks([["Tool trolley T3"], [], ["Part", "Per assembly"]], bill, "B", ("Pieces", "All lines")),
        "Stock": _in_blocks([*counts, ["Part", "Counted", "Reserved"]], stores, "B", ("Store total", "All stores")),
        "Prices": [
            ["Whole packs only"],
            ["Part", "Pack size", "GBP per pack"],
            *([part, *packs[part]] for part in names),
        ],
    }
    files = {"trolley.xlsx": _book(sheets)}
    short = {part: max(0, 450 * each - usable[part]) for part, each in need.items()}
    return [
        ask(
            "buildable",
            "How many complete trolleys can we build from the stock we're free to use?",
            files=files,
            states=min(usable[part] // each for part, each in need.items()),
        ),
        ask(
            "purchase",
            "We have an order for 450 trolleys. What will the missing parts cost us?",
            files=files,
            states=sum(math.ceil(count / packs[part][0]) * packs[part][1] for part, count in short.items()),
        ),
    ]
