import asyncio
import json
import re
from pathlib import Path

import pytest

from agent.answers.extract import stated_answer
from agent.prompts import texts
from benchmarks.checking import public, team, threads
from benchmarks.checking.bundles import read_replies, write_bundles
from benchmarks.checking.relay import NO_REPLY_YET, Log, Relay
from benchmarks.checking.rows import record_of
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
    drafts = {row.script["author"].text: row for row in team.rows("report") if row.kind == "planted"}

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
