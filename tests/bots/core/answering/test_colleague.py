"""Times, long threads, the channel, links to messages, the bot's own work, and what it offers to remember."""

import time
from datetime import UTC, datetime

import pytest
import time_machine

from benchmarks.checking.relay import role_of
from tests.fakes.loopback import eventually
from tests.fakes.model import Call, Failure, Reply, checking, prompt_of, results_of
from tests.fakes.readings import claim, reads
from tests.fakes.sums import Adder, sums
from tests.harness import ADMIN, settled

NOON = datetime(2026, 12, 1, 12, tzinfo=UTC).timestamp()
DEFINITION = "An active customer has ordered in the last 90 days."


def scripted(author, reading=None):
    def script(body):
        if role_of(body) == "reader":
            return (reading or reads())(prompt_of(body))
        return author(body) if callable(author) else author

    return script


def prompts(world, role):
    return [prompt_of(request) for request in world.model.requests if role_of(request) == role]


def links_of(message):
    return [element["url"] for block in message.blocks for element in _elements(block) if "url" in element]


def _elements(node):
    yield node
    for child in node.get("elements", ()):
        yield from _elements(child)


def a_thread(slack, length, marked):
    """Returns each message's ts."""
    slack.add_user("U2", "Bao")
    slack.losing_events, sent = True, []
    for place in range(length):
        text = marked.get(place, f"Nothing new from me on ticket {place}, back soon")
        sent.append(slack.say(text, user="U2", thread=sent[0] if sent else None))
    slack.losing_events = False
    return sent


async def quiet(world):
    await eventually(lambda: not world.slack.delivery.pending)


async def test_messages_and_programs_go_by_the_askers_clock(world):
    slack = world.slack
    slack.add_user("U1", "Ann", tz="Asia/Shanghai")
    slack.add_user("U2", "Bao", tz="Europe/Berlin")
    now = Reply(calls=(Call("python", {"code": "import datetime\nprint(f'{datetime.datetime.now():%d at %H:%M}')"}),))
    world.model.script = scripted(lambda body: "Noted." if results_of(body) else now)
    async with world.serving():
        root = slack.say("Checkout is down", user="U2", ts=f"{NOON:.6f}")
        await world.on_slack("How long so far?", thread=root, ts=f"{NOON + 5 * 3600:.6f}")

    assert "[Tue 2026-12-01 20:00] Bao (Europe/Berlin): Checkout is down" in world.last_prompt
    assert "[Wed 2026-12-02 01:00] Ann: How long so far?" in world.last_prompt
    assert "The time zone is Asia/Shanghai" in world.last_prompt
    assert results_of(world.drafts[-1]) == ["02 at 01:00"]


async def test_a_forward_has_its_own_date_for_the_author_and_the_reading_and_in_follow_ups(world):
    world.model.script, dated = scripted("Noted."), "written Tue 2026-12-01 12:00"
    async with world.serving(MULLOVER_TIMEZONE="UTC"):
        await world.on_telegram("See you tomorrow at 2", forward_from="Bao", forward_date=int(NOON))
        await world.on_telegram("Which day is that?")
        share = {"is_share": True, "author_name": "Bao", "text": "See you tomorrow at 2", "ts": f"{NOON:.6f}"}
        await world.on_slack("Which day is that?", attachments=[share])

    assert [dated in prompt for prompt in prompts(world, "author")] == [True] * 3
    assert dated in prompts(world, "reader")[-1]


@pytest.mark.parametrize("length", [113, 1000])
async def test_each_point_of_a_summary_links_to_its_message(world, length):
    middle = length // 2
    sent = a_thread(world.slack, length, {2: "Decision: we use Postgres", middle: "I own the rollback plan"})
    reply = "- We use Postgres. [↗Bao](https://example.com/made-up)\n- Bao owns the rollback plan.\n- Good luck!"
    reading = reads(claim("Postgres", "said", "we use Postgres"), claim("rollback", "said", "own the rollback"))
    world.model.script = scripted(reply, reading)
    async with world.serving():
        answer = await world.on_slack("What did we decide, and who owns the rollback?", thread=sent[0])

    assert all(words in world.last_prompt for words in ("we use Postgres", "own the rollback", f"ticket {length - 1},"))
    assert links_of(answer) == [world.slack.permalink("C1", sent[place], sent[0]) for place in (2, middle)]
    assert answer.text.index("Postgres") < answer.text.index("↗Bao") < answer.text.index("rollback")
    assert "📚" in answer.text
    assert "/new" not in answer.text


async def test_what_is_left_out_can_be_searched_and_read_and_the_reading_sees_it_all(world):
    sent = a_thread(world.slack, 300, {40: "The venue is Harbor Hall", 90: "改到林登会所", 140: "Scrap that"})
    calls = tuple(Call("read_conversation", each) for each in ({"query": "林登"}, {"start": 141}, {"start": "x"}))
    world.model.script = scripted(lambda body: "Harbor Hall." if results_of(body) else Reply(calls=calls))
    async with world.serving(LLM_WINDOW="8000"):
        await world.on_slack("Which venue?", thread=sent[0])

    first = prompts(world, "author")[0]
    assert ("Harbor Hall" in first, "林登" in first, "[Messages 4 to 40 are left out" in first) == (True, False, True)
    found, read, mistaken = results_of(world.drafts[-1])
    assert ("91. [" in found, "林登" in found, "Scrap that" in read.splitlines()[1]) == (True, True, True)
    assert "from 1 to 300" in mistaken
    assert "Scrap that" in "".join(prompts(world, "reader"))


async def test_a_strategy_without_tools_says_that_it_did_not_see_the_whole_thread(world):
    sent = a_thread(world.slack, 100, {})
    async with world.serving(LLM_WINDOW="4000", MULLOVER_STRATEGY="cot"):
        assert "did not see all" in (await world.on_slack("Sum up", thread=sent[0])).text


async def test_a_telegram_supergroup_has_links_too(world):
    world.model.script, chat = scripted("Lunch is on Friday.", reads(claim("Lunch", "said", "on Friday"))), -1001234
    async with world.serving(MULLOVER_ALLOW=f"telegram:{chat}"):
        said = await world.on_telegram("/ask Lunch is on Friday, agreed?", user=7, chat=chat)
        answer = await world.on_telegram("/ask When is lunch?", chat=chat)

    assert [each["url"] for each in answer.entities if "url" in each] == [f"https://t.me/c/1234/{said.reply_to}"]


async def test_a_mention_in_a_channel_sees_what_stands_above_it_there_and_nowhere_else(world_on_each_database, store):
    world = world_on_each_database
    slack = world.slack
    world.model.script = scripted(lambda body: "It means ENOSPC." if "ENOSPC" in prompt_of(body) else "Hello.")
    async with world.serving():
        slack.say("Ancient history", ts=f"{time.time() - 4 * 86400:.6f}")
        slack.say("Another channel", channel="C2")
        error = slack.say("write failed: ENOSPC", user="U2", files={"build.log": b"disk quota exceeded"})
        slack.say("Inside a thread", thread=error)
        await quiet(world)
        assert not slack.calls_to("conversations.history")

        thread = (await world.on_slack("What does the error above mean?")).thread
        assert "User U2 (in the channel): write failed: ENOSPC" in world.last_prompt
        assert "disk quota" in world.last_prompt
        assert not any(words in world.last_prompt for words in ("Ancient", "Another channel", "Inside a thread"))

        slack.say("Later talk")
        await world.on_slack("And the cure?", thread=thread, mention=False)
        assert ("write failed" in world.last_prompt, "Later talk" in world.last_prompt) == (True, False)

        slack.retract("C1", error)
        await quiet(world)
        assert "ENOSPC" not in repr(await store.messages.since([f"slack:C1:{thread}"], 0))
        await world.on_slack("Anything else?", thread=thread)
        assert not any(words in world.last_prompt for words in ("ENOSPC", "disk quota"))


async def test_a_follow_up_is_shown_how_the_answer_was_checked_but_the_checker_is_not(world):
    async with world.serving():
        world.model.script = lambda body: (
            "The final answer is 42." if role_of(body) == "author" else checking(body, "6 * 7 + 0 * 555")
        )
        assert "✅" in (await world.on_telegram("What is 6 times 7?")).text
        await world.on_telegram("How did you check that?")

    assert all(words in world.last_prompt for words in ("Status: ✅ Checked by code", "0 * 555", "How it was checked"))
    assert "0 * 555" not in prompts(world, "checker")[-1]


async def test_a_reply_to_an_old_answer_brings_its_question(world):
    async with world.serving(MULLOVER_STRATEGY="cot"):
        old = await world.on_telegram("A crate holds 18 jars")
        await world.on_telegram("/new")
        await world.on_telegram("Why?", reply_to=old.id)
        assert "18 jars" in world.last_prompt


@pytest.mark.parametrize("by_slash", [False, True])
async def test_an_evals_thread_sees_its_scores_and_items_and_other_threads_do_not(world, by_slash):
    slack, world.model.script = world.slack, Adder()
    async with world.serving(MULLOVER_STRATEGY="cot"):
        if by_slash:
            slack.command("eval", "builtin --limit 3", user="U9")
            thread = (await settled(slack.all_messages)).ts
        else:
            thread = (await world.on_slack("/eval", user="U9", files={"sums.jsonl": sums(3)})).thread
        world.model.script = lambda body: "Hello."
        await world.on_slack("Why did it fail?", thread=thread)
        assert "3 of its 3 results follow" in world.last_prompt
        assert world.last_prompt.count("| expected: ") == 3

        await world.on_slack("Why did it fail?")
        assert "eval run" not in world.last_prompt


async def test_an_offered_instruction_is_stored_only_by_an_admins_press_and_goes_with_its_message(world):
    slack = world.slack
    world.model.script = scripted(f"Understood.\n\n**Standing instruction:** {DEFINITION}")
    async with world.serving():
        offer = await world.on_slack("Remember: active means an order in the last 90 days")
        assert ("not stored yet" in offer.text, DEFINITION in offer.text) == (True, True)
        world.model.script = scripted("Bao is active.", reads(claim("Bao", by=["active customer", "Is Bao"])))

        slack.press(offer, "Remember this")
        assert "Only admins" in (await eventually(lambda: slack.ephemerals))[0].text
        await world.on_slack("Is Bao active?")
        assert DEFINITION not in world.last_prompt

        for _ in range(2):
            slack.press(offer, "Remember this", user="U9")
            await quiet(world)
        share = {"text": "Bao ordered today"}
        world.model.script = scripted("Bao is active.", reads(claim("Bao", by=["active customer", "Bao ordered"])))
        answer = await world.on_slack("Is Bao active?", attachments=[share])
        assert world.last_prompt.count(DEFINITION) == 1
        assert f"Basis: By the standing instruction “{DEFINITION}”" in answer.text

        slack.retract("C1", offer.thread)
        await eventually(lambda: any("I have removed it" in message.text for message in slack.all_messages()))
        await world.on_slack("Is Bao active?")
        assert DEFINITION not in world.last_prompt


async def test_in_a_private_chat_the_asker_may_store_it_beside_what_is_there(world):
    world.model.script = scripted("好的。长期指示：金额一律用人民币。")
    async with world.serving():
        await world.on_telegram("/instructions Be brief")
        offer = await world.on_telegram("记住，金额一律用人民币")
        await world.toast(offer, "记住这条")
        await world.on_telegram("你好")
        assert "Be brief\n金额一律用人民币。" in world.last_prompt

        await world.on_telegram("你好", user=ADMIN)
        assert "人民币" not in world.last_prompt


async def test_a_question_on_a_team_run_sees_its_chats_items_and_goes_with_them(world_on_each_database, store):
    world = world_on_each_database

    def parrot(body):
        return "The final answer is " + " ".join(word for word in ("Oslo", "Lima") if word in prompt_of(body))

    world.model.script, telegram = parrot, world.telegram
    async with world.serving(MULLOVER_STRATEGY="cot", MULLOVER_ALLOW="telegram:-5,telegram:-6"):
        for number, (chat, city) in enumerate(((-5, "Oslo"), (-6, "Lima")), 1):
            await world.toast(await world.on_telegram(f"/ask Where is {city}?", user=7, chat=chat), "👍", user=7)
            await world.on_telegram(f"/team accept {number}", user=ADMIN)
        await world.on_telegram("/eval team", user=ADMIN, chat=-5)
        await world.on_telegram("/ask How did it do?", chat=-5)
        assert ("1 of its 2 results" in world.last_prompt, "Lima" in world.last_prompt) == (True, False)

        await world.on_telegram("/eval team", user=ADMIN)
        await world.on_telegram("How did it do?", user=ADMIN)
        assert "Lima" in repr(await store.messages.since([f"telegram:{ADMIN}"], 0))
        telegram.reword(-6, 1, "Never mind")
        await eventually(lambda: not telegram.unconfirmed)
        assert "Lima" not in repr(await store.messages.since([f"telegram:{ADMIN}"], 0))


async def test_a_question_that_begins_again_days_later_makes_the_same_call(world):
    """It is by its request that a call is found after a crash."""
    world.model.script = lambda body: Failure(401, {"error": {"message": "No."}})
    async with world.serving(MULLOVER_STRATEGY="cot"):
        failed = await world.on_telegram("How long is left?")
        with time_machine.travel(time.time() + 3 * 86400 + 600):
            await world.toast(failed, "Try again")
            await eventually(lambda: len(world.model.requests) == 2)

    assert world.model.requests[0] == world.model.requests[1]
