import asyncio
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from agent.answers.extract import stated_answer
from agent.prompts import texts
from benchmarks.checking import chat, dabench, public, report, team, threads
from benchmarks.checking.bundles import read_replies, write_bundles
from benchmarks.checking.relay import NO_REPLY_YET, Log, Relay
from benchmarks.checking.rows import Row, record_of, records_in
from benchmarks.checking.running import run_round
from tests.fakes.model import Call, Reply
from tests.fakes.slack import FakeSlack


@pytest.fixture
def roles(monkeypatch):
    for role in ("AUTHOR", "CHECKER", "READER", "SETTLER"):
        monkeypatch.setattr(texts, role, f"You are the {role.lower()}.", raising=False)


def request(row, system):
    return {"model": row, "messages": [{"role": "system", "content": system}, {"role": "user", "content": "6 × 7?"}]}


async def test_each_repeat_goes_to_another_answerer_and_gets_its_own_reply_in_the_next_round(roles):
    async def a_round():
        relay = Relay(read_replies(Path()), patience=0)
        log = relay.admit("secret-row", {"author": Reply("recorded")})
        systems = (texts.AUTHOR, texts.CHECKER, texts.CHECKER)
        return log, await asyncio.gather(*(relay(request("secret-row", system)) for system in systems))

    log, replies = await a_round()
    assert (replies[0].text, *replies[1:]) == ("recorded", NO_REPLY_YET, NO_REPLY_YET)

    bundles = [path.read_text() for path, _ in write_bundles(Path(), [("it", each) for each in log.unanswered], 9000)]
    for bundle, reply in zip(bundles, (' tool python\nresult("it", 6 * 7)', "\nForty-two."), strict=True):
        assert "secret-row" not in bundle
        Path(re.search("replies to (.+)", bundle)[1]).write_text(f"=== {re.search('REQUEST (.+)', bundle)[1]}{reply}\n")

    log, replies = await a_round()
    assert not log.unanswered
    assert sorted((reply.text, reply.calls) for reply in replies[1:]) == [
        ("", (Call("python", {"code": 'result("it", 6 * 7)'}),)),
        ("Forty-two.", ()),
    ]


def test_the_halves_share_no_evidence_even_where_it_is_buried():
    Path("findver").mkdir()
    lines = [{"id": n, "kind": "ie", "text": "", "evidence": f"<{n // 2:03}>", "right": n % 2 == 0} for n in range(120)]
    Path("findver/claims.jsonl").write_text("\n".join(map(json.dumps, lines)))

    halves = [list(public.texts(Path(), "findver", half, 10)) for half in ("tune", "report")]

    tuned, reported = ([row.files["evidence.txt"].split() for row in rows] for rows in halves)
    assert sorted(map(len, reported)) == [1] * 16 + [11] * 4
    assert not set().union(*tuned) & set().union(*reported)


def test_every_planted_mistake_is_graded_wrong():
    drafts = {row.script["author"].text: row for row in chat.rows("report") if row.kind == "planted"}

    assert [row.is_right(draft, stated_answer(draft)) for draft, row in drafts.items()] == [False] * 10


def test_a_thread_is_graded_by_its_words_and_by_where_its_links_go():
    rows = threads.rows("report")
    assert (len(rows), sorted({len(row.posts) - 1 for row in rows})) == (20, [30, 113, 240, 500, 1000])
    row = next(row for row in rows if row.name == "threads-incident-writer")

    def graded(words, ts):
        text = f"{words} [↗Priya]({FakeSlack.permalink('C1', ts, row.posts[0].ts)})"
        record = record_of("threads", "report", row, Log({}), {"text": text, "answer": None})
        return record["final_right"], len(record["stray_links"]), len(record["missing_links"])

    assert graded("Priya is.", row.says[0]) == (True, 0, 0)
    assert graded("Tom is.", row.posts[0].ts) == (False, 1, 1)


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("@r[0.190] @kind[linear] @unasked[1]", True),
        ("@r[0.2] @kind[linear], or rather @r[0.19]", True),
        ("@r[0.191] @kind[linear]", False),
        ("@r[0.19] @kind[Linear]", False),
        ("@r[0.19], which is linear", False),
    ],
)
def test_an_analysis_must_meet_every_label(reply, right):
    assert dabench.is_right({"r": "0.19", "kind": "linear"}, reply, None) is right


async def answered(dataset, rows, replies, **settings):
    """The records, after one round without replies and one more for each, which all the open requests get."""
    (folder := Path("run")).joinpath("replies").mkdir(parents=True, exist_ok=True)
    for number, reply in enumerate([*replies, ""]):
        await run_round(folder, dataset, "report", rows, at_once=4, patience=0, **settings)
        waiting = [request for record in records_in(folder) for request in record["open"]]
        (folder / f"replies/{number}.txt").write_text("".join(f"=== {each['id']}\n{reply}\n" for each in waiting))
    return records_in(folder)


@pytest.mark.parametrize(
    ("verdict", "score"), [("right", "1 of 1, 100% (21% to 100%)"), ("wrong", "0 of 1, 0% (0% to")]
)
async def test_a_prose_gold_goes_to_a_judge_whose_call_is_not_counted(verdict, score):
    row = Row("buyers", "library", "buyers", ("Who buys?",), gold="Airlines", judged=True, strategy="cot")

    records = await answered("financebench", [row], ["Carriers do.", f"Neither is wrong, or right.\n**{verdict}**"])

    line = next(line for line in report.tables(records) if line.startswith("| financebench, cot"))
    assert score in line
    assert records[0]["calls"] == ["other"]
    assert "Carriers do." in "".join(report.stories(records, only_misses=True))


def of_the_team(kind, name):
    return next(row for row in team.rows(kind) if row.name == f"team-{kind}-{name}")


def test_the_team_asks_forty_things_a_quarter_in_chinese_and_half_on_slack():
    rows = [row for kind in team.KINDS for row in team.rows(kind) if row.strategy == "verified"]

    assert len({row.subject for row in rows}) == 40
    assert sum(bool(re.search("[一-龥]", row.said[0])) for row in rows) == 10
    assert sum(row.on_slack for row in rows) == 20


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("cutover", ["04:45 PDT", "4:45 a.m. on Sunday"], ["4:45 PM", "14:45", "03:45"]),
        ("ticket", ["30 Dec, 16:35", "4:35 pm on the 30th of December"], ["4:35 am, 30 Dec", "16:35 on 31 Dec"]),
        ("order", ["2027-03-21", "3 月 21 号"], ["3月20日"]),
        ("vote", ["Ember, with 31 to Fjord's 20"], ["Fjord, with 31 to Ember's 20", "Ember, with 24"]),
    ],
)
def test_a_gold_is_met_in_any_wording_and_by_nothing_else(name, right, wrong):
    row = of_the_team("thread", f"{name}-cot")

    assert [reply for reply in right + wrong if row.is_right(reply, None)] == right


async def test_a_round_in_chat_reaches_the_database_and_keeps_what_each_platform_was_sent():
    sql = """SELECT sum(seats * price_cents / iif(period = 'year', 1200.0, 100.0)) AS mrr
        FROM subscriptions JOIN accounts ON accounts.id = account_id WHERE NOT is_internal AND ended_on IS NULL"""
    asking = Reply(calls=(Call("billing__execute_sql", {"sql": sql}),))
    rows = [
        replace(of_the_team("database", "mrr-verified"), script={"author": asking}),
        replace(of_the_team("several", "round-cot"), script={"other": Reply("It is **$1.12**.")}),
        replace(of_the_team("thread", "trip-cot"), script={"other": Reply("You owe €390.58.")}),
    ]

    query, telegram, slack = await answered("team", rows, [], **team.serving_the_database(Path.cwd()))

    (shown,) = (each["conversation"] for each in query["open"] if each["role"] == "author")
    assert rows[0].is_right("", shown.partition("[tool]")[2])
    assert (telegram["final_right"], slack["final_right"]) == (False, True)
    assert "<b>$1.12</b>" in telegram["result"]["payloads"][0]["html"]
    assert "390.58" in json.dumps(slack["result"]["payloads"][0]["blocks"])
    assert any(line.startswith("| All, cot | 1 of 2, 50%") for line in report.tables([query, telegram, slack]))
