"""A request with its gold. Patterns grade it, and they are crude, so read the answers too."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from itertools import permutations

from benchmarks.accuracy.rows import pattern_of
from benchmarks.checking.rows import Row
from tests.fakes.model import Reply

Gold = float | date | str | list[str]  # a str is a pattern, and a list is in order


def ask(
    name: str,
    *said: str,
    states: Gold = "",
    holds: Iterable[Gold] = (),
    lacks: Iterable[Gold] = (),
    files: Mapping[str, bytes] | None = None,
    instructions: str = "",
    overheard: tuple[str, ...] = (),
    draft: str = "",
) -> Row:
    """A right reply `states` its answer, or else opens with it. A `draft` is planted as the author's first reply."""
    holds, lacks, files = list(holds), list(lacks), files or {}

    def is_right(reply: str, answer: str | None) -> bool:
        stated = answer or reply.strip().partition("\n\n")[0]
        return (
            _has(stated, states)
            and all(_has(reply, each) for each in holds)
            and not any(_has(reply, each) for each in lacks)
        )

    golds = {"states": [states] if states else [], "holds": holds, "lacks": lacks}
    return Row(
        f"chat-{name}",
        "planted" if draft else "request",
        name,
        said,
        gold="; ".join(f"{verb} {gold}" for verb, each in golds.items() for gold in each),
        is_right=is_right,
        files=files,
        script={"author": Reply(draft)} if draft else {},
        instructions=instructions,
        on_slack=bool(overheard) or len(files) > 1,
        overheard=overheard,
    )


def _has(text: str, gold: Gold) -> bool:
    match gold:
        case str():
            pattern = gold
        case list():
            pattern = f"^(?:(?!{'|'.join(gold)}).)*" + ".*?".join(gold)
        case date(month=month, day=day):
            pattern = rf"{gold}|{gold:%b}\w*\.? {day}(?!\d)|\b{day}(?:\w\w)? (?:of )?{gold:%b}"
            pattern += rf"|(?<!\d)0?{month} ?月 ?0?{day} ?[日号]"
        case _:
            pattern = pattern_of(gold)
    return bool(re.search(pattern, text.replace("*", ""), re.IGNORECASE | re.DOTALL))


def only(found: Iterable):
    """A puzzle's gold must be its one answer."""
    (answer,) = set(found)
    return answer


def order_of(names: Sequence[str], fits: Callable[..., bool]) -> list[str]:
    """`fits` is given each name's place, from 1."""
    places = only(each for each in permutations(range(1, len(names) + 1)) if fits(*each))
    return [name for _, name in sorted(zip(places, names, strict=True))]
