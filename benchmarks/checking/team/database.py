"""A billing database. The golds are computed from its rows in Python, without SQL."""

import random
import sqlite3
import statistics
from collections import Counter, namedtuple
from contextlib import closing
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path

from benchmarks.checking.chat.golds import ask
from benchmarks.checking.rows import Row

ABOUT = (
    "Money is in euro cents, and times are UTC. Accounts with is_internal = 1 are our own, and are left out of every "
    "figure. A subscription is active from started_on up to the day before ended_on. Its price is for one seat and "
    "one billing period, which is a month or a year. Only payments that succeeded count."
)

Account = namedtuple("Account", "id name country is_internal")
Subscription = namedtuple("Subscription", "id account_id period seats price_cents started_on ended_on")
Invoice = namedtuple("Invoice", "id account_id issued_on due_on amount_cents status")
Payment = namedtuple("Payment", "id invoice_id paid_on amount_cents status")
Ticket = namedtuple("Ticket", "id account_id priority opened_at")
Message = namedtuple("Message", "id ticket_id sender sent_at")

YEAR_END = date(2026, 12, 31)


@cache
def _tables() -> dict[type, list]:
    chance = random.Random("billing")
    tables = {kind: [] for kind in (Account, Subscription, Invoice, Payment, Ticket, Message)}

    def add(kind: type, *cells: object) -> int:
        tables[kind].append(kind(number := len(tables[kind]) + 1, *cells))
        return number

    for number in range(1, 161):
        account = add(Account, f"Account {number}", chance.choice(("DE", "FR", "NL", "SE")), int(number % 17 == 0))
        for _ in range(chance.choice((1, 1, 2, 3))):
            start = date(2025, 1, 1) + timedelta(chance.randrange(700))
            end = start + timedelta(chance.randrange(60, 800))
            plan, seats = chance.choice((("month", 1900), ("month", 3400), ("year", 20400))), chance.randint(2, 60)
            add(Subscription, account, plan[0], seats, plan[1], start, end if end <= YEAR_END else None)
        for _ in range(chance.randint(2, 9)):
            issued, cents = date(2026, 1, 1) + timedelta(chance.randrange(360)), chance.randrange(5000, 200_000) * 4
            status = chance.choice(["issued"] * 9 + ["void"])
            invoice = add(Invoice, account, issued, issued + timedelta(30), cents, status)
            for quarters in chance.choice(((), (4,), (4,), (4,), (2, 2), (1,), (1, 2))) * (status != "void"):
                if (day := issued + timedelta(chance.randrange(60))) <= YEAR_END:
                    add(Payment, invoice, day, cents * quarters // 4, chance.choice(["succeeded"] * 6 + ["failed"]))
        for _ in range(chance.randint(0, 9)):
            opened = datetime(2026, 9, 1) + timedelta(minutes=chance.randrange(170_000))
            ticket = add(Ticket, account, chance.choice(("urgent", "normal", "normal")), opened)
            for sender in ("bot", *chance.choices(("agent", "agent", "customer"), k=chance.randint(0, 4))):
                add(
                    Message,
                    ticket,
                    sender,
                    opened + timedelta(minutes=1 if sender == "bot" else chance.randint(3, 700)),
                )
    return tables


def save(path: Path) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        for kind, lines in _tables().items():
            name, types = (
                f"{kind.__name__.lower()}s",
                ("INTEGER" if isinstance(cell, int) else "TEXT" for cell in lines[0]),
            )
            database.execute(f"CREATE TABLE {name} ({', '.join(map(' '.join, zip(kind._fields, types, strict=True)))})")
            cells = ([str(cell) if isinstance(cell, date) else cell for cell in line] for line in lines)
            database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(kind._fields))})", cells)


def rows() -> list[Row]:
    tables = _tables()
    country = {account.id: account.country for account in tables[Account] if not account.is_internal}
    invoices = {each.id: each for each in tables[Invoice] if each.account_id in country and each.status != "void"}
    payments = [each for each in tables[Payment] if each.invoice_id in invoices and each.status == "succeeded"]

    def monthly(day: date) -> Counter[int]:
        euros = Counter()
        for each in tables[Subscription]:
            if each.account_id in country and each.started_on <= day < (each.ended_on or date.max):
                euros[each.account_id] += each.seats * each.price_cents / (1200 if each.period == "year" else 100)
        return euros

    def unpaid(invoice: Invoice, day: date) -> int:
        own = (each for each in payments if each.invoice_id == invoice.id and each.paid_on <= day)
        return invoice.amount_cents - sum(each.amount_cents for each in own)

    def first_reply(ticket: Ticket) -> datetime | None:
        own = (each.sent_at for each in tables[Message] if each.ticket_id == ticket.id and each.sender == "agent")
        return min(own, default=None)

    before, after, closed = monthly(date(2025, 12, 31)), monthly(YEAR_END), date(2026, 11, 30)
    urgent = [each for each in tables[Ticket] if each.account_id in country and each.priority == "urgent"]
    waits = [reply - each.opened_at for each in urgent if each.opened_at.month > 9 and (reply := first_reply(each))]
    due = [each for each in invoices.values() if each.due_on.year == 2026 and 7 <= each.due_on.month <= 9]
    nordic = [each for each in invoices.values() if country[each.account_id] in ("DE", "SE") and each.due_on < closed]
    return [
        ask(
            "mrr",
            "What was our MRR on 31 December 2026, in euros? Annual plans count as a twelfth.",
            states=after.total(),
        ),
        ask(
            "retention",
            "What's our net revenue retention for 2026? Take the accounts that had MRR on 31 Dec 2025, and divide "
            "their MRR on 31 Dec 2026 by what it was then. Annual plans count as a twelfth. Percent, one decimal.",
            states=round(100 * sum(after[account] for account in before) / before.total(), 1),
        ),
        ask(
            "arrears",
            "For the auditors: at the end of 30 November 2026, how much was still unpaid on invoices of German and "
            "Swedish customers that were due before that day? Leave out void ones. Euros, to the cent.",
            states=sum(unpaid(each, closed) for each in nordic) / 100,
        ),
        ask(
            "response",
            "Median minutes from opening to the first reply by a human agent, for urgent tickets opened in Q4 2026? "
            "Skip tickets that no agent has answered.",
            states=statistics.median(waits) / timedelta(minutes=1),
        ),
        ask(
            "settled",
            "2026 年第三季度到期的发票（不含作废的）里，到期日当天或之前已经全额付清的占百分之几？按张数算，"
            "保留一位小数。",
            states=round(100 * sum(not unpaid(each, each.due_on) for each in due) / len(due), 1),
        ),
    ]
