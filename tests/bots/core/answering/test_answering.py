import asyncio

from tests.fakes.loopback import eventually
from tests.fakes.model import Failure, Reply, is_check, prompt_of
from tests.harness import MEMBER, Gate, forty_two, settled


async def test_a_telegram_placeholder_becomes_the_answer_with_its_status_and_trace(world_on_each_database):
    world = world_on_each_database
    draft = Reply("Six sevens make 42.\n\nThe final answer is 42.", thinking="perhaps 41")
    world.model.script = lambda body: forty_two(body) if is_check(body) else draft
    async with world.serving():
        reply = await world.on_telegram("What is 6 times 7?")

    assert world.telegram.messages() == [reply]
    assert reply.history[0] == "⏳ Working it out…"
    quote = next(entity for entity in reply.entities if entity["type"] == "expandable_blockquote")
    answer, trace = reply.text[: quote["offset"]], reply.text[quote["offset"] :]
    assert "Six sevens make 42." in answer
    assert "final answer" not in answer
    assert "✅ Checked by code" in answer
    assert "perhaps 41" in trace
    assert "perhaps 41" not in answer
    assert "How it was checked" in trace and "Six sevens" not in trace
    assert trace.endswith("3 calls · 30 tokens in, 15 out")
    assert list(reply.buttons) == ["Think harder", "Full trace", "👍", "👎"]


async def test_a_slack_mention_is_answered_once_in_its_thread_and_a_direct_message_in_place(world):
    async with world.serving():
        in_thread = await world.on_slack("What is 6 times 7?")
        direct = await world.on_slack("And 7 times 6?", dm=True)

    assert world.slack.all_messages() == [in_thread, direct]
    assert len(world.drafts) == 2
    assert in_thread.thread
    assert direct.thread is None
    assert any(block["type"] == "container" and block["default_collapsed"] for block in in_thread.blocks)


async def test_where_slack_rejects_the_container_a_button_opens_the_trace(world):
    world.slack.reject_containers = True
    async with world.serving():
        reply = await world.on_slack("What is 6 times 7?")
        world.slack.press(reply, "Full trace", user="U2")
        (modal,) = await eventually(lambda: world.slack.modals)

    assert "How it was solved" not in reply.text
    assert modal.user == "U2"
    assert "How it was solved" in modal.text


async def test_a_trace_that_does_not_fit_is_shortened_and_stays_available_whole(world):
    thinking = " ".join(f"thought{n}" for n in range(2000))
    world.model.script = lambda body: forty_two(body) if is_check(body) else Reply("It is 42.", thinking=thinking)
    async with world.serving():
        reply = await world.on_telegram("What is 6 times 7?")
        await world.toast(reply, "Full trace")
        (file,) = await eventually(world.telegram.files)

    assert "thought1000 " not in reply.text
    assert thinking in file.content.decode()


async def test_a_long_answer_arrives_whole_and_in_order_with_no_placeholder_left(world):
    lines = [f"Line {n} of a long answer goes here." for n in range(260)]
    world.model.script = ["\n\n".join(lines)]
    async with world.serving():
        await world.on_telegram("Tell me a lot")
        await eventually(lambda: world.telegram.messages()[-1].buttons.get("👍"))

    parts = world.telegram.messages()
    assert len(parts) >= 3
    assert [line for part in parts for line in part.text.splitlines() if line.startswith("Line")][:260] == lines


async def test_the_placeholder_shows_the_current_step(world):
    review = Gate("Verdict: correct")
    world.model.script = lambda body: review(body) if world.model.calls == 3 else "It comes to 42."
    async with world.serving(MULLOVER_STRATEGY="reflect"):
        channel, thread = "D1", "1.1"
        world.slack.say("What is 6 times 7?", dm=True, thread=thread)
        await eventually(lambda: any("Reviewing" in m.text for m in world.slack.messages(channel, thread)))
        await eventually(lambda: world.slack.sessions[channel, thread] == ["processing"])
        review.open()
        reply = await settled(lambda: world.slack.messages(channel, thread))
        await eventually(lambda: world.slack.sessions[channel, thread][-1] == "active")

    assert "Reviewed by the model" in reply.text


async def test_a_failed_model_is_explained_without_its_key_and_can_be_tried_again(world):
    world.model.script = lambda body: Failure(401, {"error": {"message": "Bad key sk-fake-key"}})
    async with world.serving():
        failure = await world.on_telegram("What is 6 times 7?")
        world.model.script = forty_two
        await world.toast(failure, "Try again")
        second = await settled(lambda: world.telegram.messages()[1:])

    assert "LLM_API_KEY" in failure.text
    assert "sk-fake-key" not in failure.text
    assert second.text.startswith("It comes to 42.")


async def test_the_trace_names_the_fallback_model(world):
    world.model.script = lambda body: "It comes to 42." if body["model"] == "spare" else Failure(402)
    async with world.serving(MULLOVER_FALLBACK="spare"):
        reply = await world.on_telegram("What is 6 times 7?")

    assert "The fallback model answered\nspare" in reply.text


async def test_the_bots_own_words_follow_the_user(world):
    async with world.serving():
        answer = await world.on_telegram("6 乘 7 等于多少？", language="en")
        help_text = await world.on_telegram("/help", language="en")
        await world.on_telegram("And in English?")
        afresh = await world.on_telegram("/new", language="zh-hans")

    assert answer.history[0] == "⏳ 正在作答…"
    assert "推理过程" in answer.text
    assert "开始新的对话" in help_text.text
    assert afresh.text.startswith("Starting afresh")


async def test_one_conversation_is_answered_in_order_while_others_go_ahead(world_on_each_database):
    world = world_on_each_database
    first = Gate("This one came first.")
    world.model.script = lambda body: first(body) if prompt_of(body).count("Question") == 1 else "Done."
    async with world.serving():
        for number in range(3):
            world.telegram.say(f"Question {number}")
        await world.on_slack("Elsewhere")
        assert len(world.telegram.messages()) <= 1
        first.open()
        await settled(lambda: world.telegram.messages()[2:])

    assert [message.reply_to for message in world.telegram.messages()] == [1, 2, 3]
    assert "This one came first." in world.last_prompt
    assert "Elsewhere" not in world.last_prompt


async def test_stop_cancels_the_call_and_only_the_asker_or_an_admin_may_press_it(world):
    world.model.script = Gate()
    async with world.serving(MULLOVER_ALLOW="telegram:-5"):
        world.telegram.say("/ask What is 6 times 7?", chat=-5)
        await eventually(lambda: world.model.in_flight == 1)
        (placeholder,) = world.telegram.messages(-5)

        assert "Only the person who asked" in await world.toast(placeholder, "Stop", user=7)
        await asyncio.sleep(0.7)
        assert world.model.in_flight == 1

        await world.toast(placeholder, "Stop", user=MEMBER)
        await eventually(lambda: placeholder.text == "Stopped.")
        await eventually(lambda: world.model.cancelled == 1)


async def test_think_harder_asks_again_under_verified_without_the_first_answer(world):
    world.model.script = lambda body: forty_two(body) if is_check(body) else "First thoughts: it is 42."
    async with world.serving(MULLOVER_ALLOW="telegram:-5"):
        first = await world.on_telegram("/ask What is 6 times 7?", chat=-5)
        world.model.script = forty_two
        world.model.requests.clear()
        assert "Only the person who asked" in await world.toast(first, "Think harder", user=7)
        await world.toast(first, "Think harder")
        assert "already" in await world.toast(first, "Think harder")
        second = await settled(lambda: world.telegram.messages(-5)[1:])
        await world.on_telegram("/ask And doubled?", chat=-5)

    assert "verified" in second.text
    assert "✅" in second.text
    assert not any("First thoughts" in prompt_of(request) for request in world.model.requests)
    assert world.last_prompt.count("User 42: What is 6 times 7?") == 1


async def test_a_button_cannot_reach_a_question_in_another_chat(world):
    async with world.serving(MULLOVER_ALLOW="telegram:42,telegram:43"):
        secret = await world.on_telegram("A private matter: 6 times 7?")
        other = await world.on_telegram("Hello", user=43)
        other.keyboard = secret.keyboard
        assert "no longer stored" in await world.toast(other, "Full trace", user=43)

    assert not world.telegram.files(43)


async def test_in_a_group_a_question_that_waits_its_turn_says_so_and_can_be_stopped(world):
    world.model.script = gate = Gate()
    async with world.serving(MULLOVER_ALLOW="telegram:-5"):
        for user in (7, 8, 9):
            world.telegram.say(f"/ask Question {user}", user=user, chat=-5)
        await eventually(lambda: len(world.telegram.messages(-5)) == 3)
        _, second, third = world.telegram.messages(-5)
        assert second.text == "⏳ Waiting for the question before this one…"
        await world.toast(second, "Stop", user=8)
        gate.open()
        await settled(lambda: [third])

    assert [message.text[:9] for message in world.telegram.messages(-5)] == ["It comes ", "Stopped.", "It comes "]
    assert len(world.drafts) == 2
