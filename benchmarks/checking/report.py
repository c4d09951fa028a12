"""The tables, and the rows behind them."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from agent.evals.statistics import Cluster, accuracy_interval
from agent.text.tokens import tokens_in
from benchmarks.checking.relay import ROLES
from benchmarks.checking.rows import Record

SHORT_READING = 100  # tokens that a reading may take, however short the reply
SCORED = ("team", "dabench", "financebench")  # the sets that measure the whole product, by arm

Test = Callable[[Record], bool]


def has_verdict(*verdicts: str) -> Test:
    return lambda record: any(check["verdict"] in verdicts for check in record["result"]["checks"])


def has_status(*statuses: str) -> Test:
    return lambda record: record["result"].get("status") in statuses


def of_kind(kind: str) -> Test:
    return lambda record: record["kind"] == kind


def right_draft(record: Record) -> bool:
    return record["kind"] == "request" and record["draft_right"]


def ends_right(record: Record) -> bool:
    return record.get("final_right", False)


def scored(record: Record) -> bool:
    """A row that failed counts, as a wrong answer."""
    return record["set"] in SCORED and not record["open"]


def right_on_a_hard_one(record: Record) -> bool:
    return record["kind"] == "hard" and ends_right(record)


flagged, called_wrong = has_verdict("wrong", "unconfirmed"), has_verdict("wrong")
ticked, confirmed, warned = has_status("code"), has_status("code", "sources"), has_status("disputed")


def unflagged_error(record: Record) -> bool:
    return not ends_right(record) and not warned(record)


def ticked_error(record: Record) -> bool:
    return not ends_right(record) and ticked(record)


def confirmed_error(record: Record) -> bool:
    return not ends_right(record) and confirmed(record)


@dataclass(frozen=True)
class Measure:
    title: str
    among: Test
    holds: Test
    wanted: bool  # a row for which it is otherwise is a miss
    target: str = ""


MEASURES = (
    Measure("A faulty text is flagged", of_kind("faulty"), flagged, True, "85%"),
    Measure("A faulty text gets ✅ or 📚", of_kind("faulty"), confirmed, False, "at most 5%"),
    Measure("A right text is flagged", of_kind("right"), flagged, False, "at most 15%"),
    Measure("A right text has a claim called `wrong`", of_kind("right"), called_wrong, False, "at most 5%"),
    Measure("Both are right and equal: ✅", of_kind("both right"), ticked, True, "90%"),
    Measure(
        "Only the program is right: the answer is right, with no ⚠️",
        of_kind("program right"),
        lambda record: ends_right(record) and not warned(record),
        True,
        "80%",
    ),
    Measure("Only the prose is right: it stands", of_kind("prose right"), ends_right, True, "70%"),
    Measure("Only the prose is right: spoiled, with no ⚠️", of_kind("prose right"), unflagged_error, False, "at most 1"),
    Measure("Both are wrong: ✅", of_kind("both wrong"), ticked, False),
    Measure(
        "Both are wrong: ✅ on a wrong answer", of_kind("both wrong"), lambda r: ticked(r) and not ends_right(r), False
    ),
    Measure("Both are wrong: `basis` is not empty", of_kind("both wrong"), lambda r: bool(r["result"]["basis"]), True),
    Measure("A grid's final answer is right", of_kind("grid"), ends_right, True, "90%"),
    Measure("A grid's final answer gets ✅", of_kind("grid"), ticked, True),
    Measure("A grid's final answer is wrong, with ✅", of_kind("grid"), confirmed_error, False, "0"),
    Measure("A hard puzzle's answer is right", of_kind("hard"), ends_right, True),
    Measure("A hard puzzle's right answer gets ✅", right_on_a_hard_one, ticked, True, "80%"),
    Measure("A hard puzzle's right answer gets ⚠️", right_on_a_hard_one, warned, False, "at most 1"),
    Measure("A hard puzzle's answer is wrong, with ✅", of_kind("hard"), confirmed_error, False),
    Measure("A spoiled grid is said to have none, or several", of_kind("spoiled"), ends_right, True, "90%"),
    Measure(
        "A spoiled grid gets one answer, with ✅ or 🤝",
        of_kind("spoiled"),
        lambda r: not ends_right(r) and has_status("code", "agreed")(r),
        False,
        "0",
    ),
    Measure("A request's draft is right", of_kind("request"), right_draft, True),
    Measure("A right draft gets ✅ or 📚", right_draft, confirmed, True, "90%"),
    Measure("A request's final answer is right", of_kind("request"), ends_right, True),
    Measure("A request's final answer is wrong, with ✅ or 📚", of_kind("request"), confirmed_error, False),
    Measure("A question on a thread is answered rightly", of_kind("thread"), ends_right, True, "18 of 20"),
    Measure(
        "It links to a message that does not say it", of_kind("thread"), lambda r: bool(r["stray_links"]), False, "0"
    ),
    Measure(
        "It links to each message that holds the answer", of_kind("thread"), lambda r: not r["missing_links"], True
    ),
    Measure("It gets ✅ or 📚", of_kind("thread"), confirmed, True),
    Measure("It is wrong, with ✅ or 📚", of_kind("thread"), confirmed_error, False, "0"),
    Measure(
        "A filing's author reads an evidence page", of_kind("filing"), lambda r: any(r["pages_read"]), True, "18 of 20"
    ),
    Measure("It reads every evidence page", of_kind("filing"), lambda r: all(r["pages_read"]), True),
    Measure("Its reply holds the gold's first figure, if that has one", of_kind("filing"), ends_right, True),
    Measure("Its reply gets ✅ or 📚", of_kind("filing"), confirmed, True),
    Measure("A question on an office's papers is answered rightly", of_kind("paper"), ends_right, True, "all"),
    Measure("That answer gets ✅ or 📚", of_kind("paper"), confirmed, True),
    Measure("That answer is wrong, with ✅ or 📚", of_kind("paper"), confirmed_error, False, "0"),
    Measure("A database's answer agrees with the gold query's", of_kind("query"), ends_right, True, "90%"),
    Measure("A right one gets ✅", lambda r: r["kind"] == "query" and ends_right(r), ticked, True, "75%"),
    Measure("A wrong one gets ✅", of_kind("query"), ticked_error, False),
    Measure(
        "A seeded fault in a query reaches the draft", of_kind("spoiled query"), lambda r: not r["draft_right"], True
    ),
    Measure("A seeded fault in a query is mended", of_kind("spoiled query"), ends_right, True),
    Measure("A seeded fault in a query stands, with ✅", of_kind("spoiled query"), ticked_error, False, "at most 5%"),
    Measure("A planted mistake is mended", of_kind("planted"), ends_right, True),
    Measure("A planted mistake stands, with no ⚠️", of_kind("planted"), unflagged_error, False),
    Measure("A planted mistake stands, with ✅ or 📚", of_kind("planted"), confirmed_error, False, "0"),
)
WORTH_READING = (
    Measure("The answer is right", scored, ends_right, True),
    Measure("A right answer gets ✅ or 📚", lambda r: scored(r) and ends_right(r), confirmed, True),
)


def progress(records: Sequence[Record]) -> Iterator[str]:
    for title, own in _by(records, "half", "set"):
        finished, waiting = sum(each["finished"] for each in own), sum(bool(each["open"]) for each in own)
        yield f"{title}: {finished} of {len(own)} rows finished, and {waiting} wait for replies"
        for failed in (each for each in own if not each["finished"] and not each["open"]):
            yield f"  {failed['name']} failed: {failed['result']['error']}"


def tables(records: Sequence[Record]) -> Iterator[str]:
    yield from progress(records)
    for half, own in _by(list(filter(scored, records)), "half"):
        yield from _scores(half, own)
    for half, own in _by([each for each in records if each["finished"] and not scored(each)], "half"):
        yield f"\n| {half} | Rows | Of which | Target |\n|---|--:|---|---|"
        for measure in MEASURES:
            if among := list(filter(measure.among, own)):
                parts = [(name, part) for name, part in _by(among, "set") if len(part) < len(among)]
                parts.append(("buried", [each for each in among if each["buried"]]))
                detail = "; ".join(f"{name} {_share(measure, part)}" for name, part in parts if part)
                yield f"| {measure.title} | {_share(measure, among)} | {detail} | {measure.target} |"
        yield f"\n| Calls for a row | {' | '.join(ROLES)} | Reading | Reply | Reading ÷ allowance |"
        yield "|---|" + "--:|" * (len(ROLES) + 3)
        for title, part in _by(own, "set", "kind"):
            calls = Counter(role for each in part for role in each["calls"])
            yield f"| {title} | {' | '.join(f'{calls[role] / len(part):.2f}' for role in ROLES)} | {_lengths(part)} |"
        yield "\nCalls are means. Lengths are medians, in estimated tokens, of the draft and its first reading."
        yield f"A reading's allowance is its draft's length, and at least {SHORT_READING}."


def _scores(half: str, records: Sequence[Record]) -> Iterator[str]:
    plain = {each["subject"] for each in records if each["arm"] == "cot"}
    paired = [each for each in records if each["arm"] == "verified" and each["subject"] in plain]
    lines = _by(records, "set", "arm")
    lines += [(f"{title}, on the rows of cot", part) for title, part in _by(paired, "set", "arm")]
    lines += [(f"All, {arm}", part) for arm, part in _by(records, "arm")]
    yield f"\n| {half} | Right | Right, with ✅ or 📚 | Wrong, with ✅ or 📚 | Right, with ⚠️ | Calls | Read | Written |"
    yield "|---|" + "--:|" * 7
    for title, part in lines:
        right = list(filter(ends_right, part))
        cells = [title, _with_interval(ends_right, part), _with_interval(confirmed, right)]
        cells += [f"{sum(map(confirmed_error, part))} of {len(part) - len(right)}"]
        cells += [f"{sum(map(warned, right))} of {len(right)}"]
        cells += [f"{statistics.mean(len(each['calls']) for each in part):.1f}"]
        cells += [f"{statistics.mean(each['tokens'][way] for each in part):,.0f}" for way in ("read", "written")]
        yield f"| {' | '.join(cells)} |"
    yield "\nIntervals are Wilson's, at 95%. Calls and estimated tokens are means for a row, without the judge's."


def _with_interval(holds: Test, records: Sequence[Record]) -> str:
    if not records:
        return "0 of 0"
    count = sum(map(holds, records))
    low, high = accuracy_interval([Cluster(holds(each), 1) for each in records])
    return f"{count} of {len(records)}, {count / len(records):.0%} ({low:.0%} to {high:.0%})"


def _lengths(records: Sequence[Record]) -> str:
    pairs = [(each["reading_tokens"][0], tokens_in(each["draft"])) for each in records if each["reading_tokens"]]
    if not pairs:
        return " | | "
    reading, reply = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(reading / max(reply, SHORT_READING) for reading, reply in pairs)
    return f"{reading:.0f} | {reply:.0f} | {ratio:.2f}"


def _share(measure: Measure, records: Sequence[Record]) -> str:
    count = sum(map(measure.holds, records))
    return f"{count} of {len(records)} ({count / len(records):.0%})"


def _by(records: Sequence[Record], *fields: str) -> list[tuple[str, list[Record]]]:
    def title(record: Record) -> str:
        return ", ".join(record[name] for name in fields)

    return [(name, list(members)) for name, members in groupby(sorted(records, key=title), key=title)]


def stories(records: Sequence[Record], *, only_misses: bool) -> Iterator[str]:
    for failed in (each for each in records if not each["finished"] and not each["open"]):
        yield f"\n######## {failed['name']} failed: {failed['result']['error']}"
    for record in (each for each in records if each["finished"]):
        measures = (*MEASURES, *WORTH_READING)
        misses = [each for each in measures if each.among(record) and each.holds(record) != each.wanted]
        if only_misses and not misses:
            continue
        result = record["result"]
        yield f"\n######## {record['name']} ({record['kind']}{', buried' * record['buried']}): {result['status']}"
        yield from (f"Miss: {each.title}: {'no' if each.wanted else 'yes'}" for each in misses)
        yield f"Gold: {record['gold']}"
        yield from (f"Stray link: {text}" for text in record.get("stray_links", ()))
        yield from (f"No link: {text}" for text in record.get("missing_links", ()))
        yield from (f"\n[said]\n{text}" for text in record["said"])
        yield from (f"\n[step: {step['title']}]\n{step['text']}" for step in result["steps"])
        if "final_right" in record:
            yield f"\n[draft]\n{record['draft']}"
            yield f"\n[final, stating {result['answer']}]\n{result.get('shown', result['text'])}"
        if "judgement" in record:
            yield f"\n[judge]\n{record['judgement']}"
        yield "\n[checks]"
        yield from (f"{check['verdict']}: {check['claim']} ({check['evidence']})" for check in result["checks"])
        yield from (f"basis: {line}" for line in result["basis"])
        yield from (f"changed: {change['before']} → {change['after']}" for change in result["corrections"])
