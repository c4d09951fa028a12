"""A question with its golds, and the calendar work that some of them need."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

Gold = float | str


@dataclass(frozen=True)
class Question:
    text: str
    golds: tuple[Gold, ...]


def ask(text: str, *golds: Gold) -> Question:
    return Question(text, golds)


def days_after(year: int, month: int, day: int, days: int) -> str:
    return str(date(year, month, day) + timedelta(days))


def clock_in(zone: str, local: str, local_zone: str) -> str:
    return f"{datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(local_zone)).astimezone(ZoneInfo(zone)):%H:%M}"


def weekdays(first: date, last: date) -> int:
    return sum((first + timedelta(days)).weekday() < 5 for days in range((last - first).days + 1))
