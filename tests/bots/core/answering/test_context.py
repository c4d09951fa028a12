import time

import pytest

from agent.prompts import texts
from tests.fakes.files import picture
from tests.fakes.loopback import eventually
from tests.fakes.model import prompt_of
from tests.harness import ADMIN, Gate, settled


async def test_follow_ups_see_the_conversation_until_new(world):
    async with world.serving():
        await world.on_telegram("A crate holds 18 jars")
        await world.on_telegram("And five crates?")
        roles = [message["role"] for message in world.drafts[-1]["messages"]]
        assert roles[-3:] == ["user", "assistant", "user"]
        assert "18 jars" in world.last_prompt

        await world.on_telegram("/new")
        await world.on_telegram("And six crates?")
        assert "18 jars" not in world.last_prompt


async def test_a_private_chat_starts_afresh_after_a_long_silence(world):
    async with world.serving():
        await world.on_telegram("A crate holds 18 jars", date=int(time.time()) - 7 * 3600)
        await world.on_telegram("Something else")

    assert "18 jars" not in world.last_prompt


async def test_history_is_capped_with_the_newest_turns_whole(world):
    turns = [f"Turn {number} " + "word " * 135 + f"end {number}" for number in range(6)]
    async with world.serving(LLM_WINDOW="4000"):
        for turn in turns:
            await world.on_telegram(turn)

    assert [turn in world.last_prompt for turn in turns] == [False, False, True, True, True, True]
    assert "end 1" not in world.last_prompt


async def test_a_question_too_long_for_the_model_is_refused_without_a_call(world):
    async with world.serving(LLM_WINDOW="1000"):
        reply = await world.on_telegram("word " * 500)

    assert "Send only the part that matters" in reply.text
    assert world.model.calls == 0


async def test_the_model_sees_a_slack_threads_root_and_later_corrections_with_their_authors(world):
    world.slack.add_user("U2", "Bao")
    async with world.serving():
        root = world.slack.say("A crate holds 18 jars", user="U2")
        await world.on_slack("and five crates?", thread=root)
        assert "Bao: A crate holds 18 jars" in world.last_prompt

        world.slack.say("<@U1> actually 20 jars", user="U2", thread=root)
        await world.on_slack("redo it", thread=root)

    prompt = world.last_prompt
    assert prompt.index("18 jars") < prompt.index("five crates") < prompt.index("Bao: @User U1 actually 20 jars")
    assert len(world.drafts) == 2


async def test_the_bots_own_threads_keep_their_context_when_slack_will_not_give_it(world):
    world.slack.scopes.discard("channels:history")
    async with world.serving():
        reply = await world.on_slack("A crate holds 18 jars. And five?")
        world.slack.say("actually 20 jars", user="U2", thread=reply.thread)
        await eventually(lambda: not world.slack.delivery.pending)
        await world.on_slack("redo it", thread=reply.thread)

    assert "actually 20 jars" in world.last_prompt


async def test_the_model_sees_an_alert_and_pasted_cells(world):
    async with world.serving():
        alert = world.slack.say("Disk 97% full on db-2", bot="Monitor")
        await world.on_slack("explain", thread=alert)
        assert "Disk 97% full on db-2" in world.last_prompt

        await world.on_slack("Total these", attachments=[{"text": "12\t30\t7"}])
        assert "12\t30\t7" in world.last_prompt
        assert "explain" not in world.last_prompt


async def test_the_asker_needs_no_mention_but_talk_between_people_is_left_alone(world):
    async def aside(text, user):
        world.slack.say(text, user=user, thread=thread)
        await eventually(lambda: not world.slack.delivery.pending)

    async with world.serving():
        thread = (await world.on_slack("A crate holds 18 jars. And five?")).thread
        await world.on_slack("and six?", thread=thread, mention=False)
        await aside("Is that right?", "U2")
        await aside("I think so", "U1")
        await world.on_slack("and seven?", thread=thread)
        await aside("<@U2> see?", "U1")
        await aside("told you", "U1")
        await world.on_slack("and eight?", thread=thread)

    assert len(world.slack.all_messages()) == len(world.drafts) == 4


async def test_a_telegram_group_is_answered_only_when_it_addresses_the_bot_and_topics_stay_apart(world):
    telegram = world.telegram
    async with world.serving(MULLOVER_ALLOW="telegram:-5"):
        one, other = telegram.open_topic(-5), telegram.open_topic(-5)
        fact = telegram.say("A crate holds 18 jars", user=7, chat=-5, topic=one)
        reply = await world.on_telegram("@mullover_bot and five?", chat=-5, topic=one, reply_to=fact)
        assert reply.topic == one
        assert "18 jars" in world.last_prompt

        telegram.say("chatter", chat=-5, topic=one)
        await world.on_telegram("/ask What else?", chat=-5, topic=other)
        assert "18 jars" not in world.last_prompt

    assert len(world.drafts) == 2


async def test_a_split_paste_is_one_question(world):
    async with world.serving():
        world.telegram.say("head " + "x" * 4085)
        world.telegram.say("tail")
        await settled(world.telegram.messages)

    assert len(world.telegram.messages()) == len(world.drafts) == 1
    assert "x\ntail" in world.last_prompt


async def test_an_album_is_one_question(world):
    async with world.serving(LLM_VISION="true"):
        world.telegram.say("Compare these", photo=picture(), album=1)
        world.telegram.say(photo=picture(colour="red"), album=1)
        await settled(world.telegram.messages)

    (request,) = world.drafts
    assert [part["type"] for part in request["messages"][-1]["content"]].count("image_url") == 2


async def test_a_forward_joins_the_comment_that_is_already_being_answered(world):
    held = Gate()
    world.model.script = lambda body: "The final answer is 90." if "18 jars" in prompt_of(body) else held(body)
    async with world.serving():
        now = int(time.time())
        world.telegram.say("How many in five?", date=now)
        await eventually(lambda: world.model.in_flight)
        world.telegram.say("A crate holds 18 jars", forward_from="Bao", date=now)
        reply = await settled(world.telegram.messages)

    assert world.telegram.messages() == [reply]
    assert reply.text.startswith("90")
    assert "How many in five?" in world.last_prompt


async def test_standing_instructions_add_up_survive_new_and_stay_in_their_chat(world):
    async with world.serving():
        await world.on_telegram("/instructions --everywhere Use metric units", user=ADMIN)
        await world.on_telegram("/instructions Always say: checked by code")
        await world.on_telegram("/new")
        reply = await world.on_telegram("How far?")
        assert "Use metric units\nAlways say: checked by code" in world.last_prompt
        assert "Checked by code" not in reply.text

        await world.on_slack("How far?")
        assert "metric" in world.last_prompt
        assert "Always say" not in world.last_prompt

        await world.on_telegram("/instructions clear")
        await world.on_telegram("How near?")
        assert "Always say" not in world.last_prompt


@pytest.mark.parametrize("command", ["/instructions Be rude", "/instructions —everywhere Be rude"])
async def test_only_admins_instruct_a_channel_or_the_whole_bot(world, command):
    async with world.serving():
        assert "Only admins" in (await world.slack.whispered(command)).text
        await world.on_slack("How far?")

    assert "rude" not in world.last_prompt


async def test_mode_sets_one_conversations_strategy_and_model(world, tmp_path):
    (tmp_path / "models.toml").write_text(f'[big]\nbase_url = "{world.model.url}"\nmodel = "big-1"\n')
    async with world.serving():
        thread = (await world.on_slack("/mode direct big")).thread
        await world.on_slack("6 times 7?", thread=thread)
        assert (world.model.requests[-1]["model"], texts.DIRECT in world.last_prompt) == ("big-1", True)
        assert "verified · fake" in (await world.on_slack("6 times 7?")).text

        assert "no strategy or model called huge" in (await world.on_slack("/mode vote huge", thread=thread)).text
        assert "direct on big" in (await world.on_slack("/mode", thread=thread)).text
        assert "verified on fake" in (await world.on_slack("/mode default", thread=thread)).text


async def test_a_long_paste_stays_in_the_history_shortened(world):
    async with world.serving():
        await world.on_slack("Clause 1 says yes. " + "word " * 6000 + "Clause 99 says no.", dm=True)
        await world.on_slack("And clause 2?", dm=True)
        await world.on_slack("And clause 3?", dm=True)

    assert all(text in world.last_prompt for text in ("Clause 1 says yes.", "[…]", "Clause 99 says no.", "clause 2"))


async def test_a_thread_under_the_bots_own_answer_knows_that_exchange(world):
    async with world.serving():
        answer = await world.on_slack("What is 6 times 7?", dm=True)
        await world.on_slack("Why?", dm=True, thread=answer.ts)

    assert [message["content"].split("] ")[-1] for message in world.drafts[-1]["messages"][1:]] == [
        "What is 6 times 7?",
        "It comes to 42.",
        "Why?",
    ]


async def test_a_file_posted_earlier_in_the_thread_is_read_once_and_kept(world):
    async with world.serving():
        root = world.slack.say("Last month", user="U2", files={"sales.csv": b"city,sales\nOslo,12"})
        await world.on_slack("total this", thread=root)
        await world.on_slack("and doubled?", thread=root)

    assert [prompt_of(request).count("Oslo,12") for request in world.drafts] == [1, 1]


async def test_an_answer_says_so_when_its_thread_could_not_be_read(world):
    world.slack.scopes.discard("channels:history")
    async with world.serving():
        reply = await world.on_slack("and five crates?", thread=world.slack.say("A crate holds 18 jars", user="U2"))

    assert "could not read the rest of this thread" in reply.text


async def test_follow_ups_need_no_mention_under_an_alert_but_do_among_people(world):
    async with world.serving():
        talk = world.slack.say("A crate holds 18 jars", user="U2")
        await world.on_slack("and five crates?", thread=talk)
        world.slack.say("there you are", thread=talk)

        alert = world.slack.say("Disk 97% full on db-2", bot="Monitor")
        await world.on_slack("explain", thread=alert)
        await world.on_slack("and the cure?", thread=alert, mention=False)

    assert len(world.drafts) == 3
