"""Messages that change, come in many parts, or cannot be taken in."""

from bots.core import network
from bots.core.intake import reception
from tests.fakes.loopback import eventually
from tests.fakes.model import checking, is_check, prompt_of
from tests.harness import Gate, settled


def times_seven(body):
    factor = int(prompt_of(body).split(" times 7")[-2].split()[-1])
    return checking(body, f"{factor} * 7") if is_check(body) else f"It is {7 * factor}."


async def test_editing_the_latest_question_answers_it_again_in_place(world):
    telegram, slack, world.model.script = world.telegram, world.slack, times_seven
    async with world.serving():
        on_telegram, on_slack = (
            await world.on_telegram("What is 6 times 7?"),
            await world.on_slack("What is 6 times 7?"),
        )
        for factor in (8, 9):
            telegram.reword(42, on_telegram.reply_to, f"/ask What is {factor} times 7?")
            slack.reword("C1", on_slack.thread, f"{slack.mention} What is {factor} times 7?")
            await eventually(lambda n=factor: all(f"is {7 * n}." in reply.text for reply in (on_telegram, on_slack)))
        assert (telegram.messages(), slack.all_messages()) == ([on_telegram], [on_slack])

        await world.on_telegram("And 2 times 7?")
        assert ("9 times" in world.last_prompt, "6 times" in world.last_prompt) == (True, False)
        telegram.reword(42, on_telegram.reply_to, "What is 5 times 7?")
        await world.on_telegram("And 3 times 7?")

    assert (len(world.drafts), "is 63." in on_telegram.text) == (8, True)


async def test_an_edit_while_it_is_being_answered_begins_again(world):
    never = Gate()
    world.model.script = lambda body: never(body) if "6 times" in prompt_of(body) else times_seven(body)
    async with world.serving():
        asked = world.telegram.say("What is 6 times 7?")
        await eventually(lambda: world.model.in_flight == 1)
        world.telegram.reword(42, asked, "What is 8 times 7?")
        reply = await settled(world.telegram.messages)

    assert (world.telegram.messages(), "is 56." in reply.text, world.model.cancelled) == ([reply], True, 1)


async def test_a_shorter_new_answer_leaves_no_page_of_the_old_and_the_limits_still_hold(world):
    world.model.script = ["Long. " * 1200, "Short."]
    async with world.serving(MULLOVER_USER_RATE="2"):
        first = await world.on_telegram("Tell me a lot")
        await eventually(lambda: "👍" in world.telegram.messages()[-1].buttons)
        world.telegram.reword(42, first.reply_to, "Tell me a lot")
        world.telegram.reword(42, first.reply_to, "Tell me a little")
        await eventually(lambda: first.text.startswith("Short."))
        assert world.telegram.messages() == [first]

        world.telegram.reword(42, first.reply_to, "Tell me more")
        await eventually(lambda: "2 questions a minute" in world.telegram.messages()[-1].text)


async def test_a_paste_of_many_parts_is_one_question_and_says_why_it_cannot_be_edited(world):
    parts = [f"part{number} " + "x" * 3600 for number in range(25)] + ["Sum it up"]
    async with world.serving(LLM_WINDOW="200000"):
        sent = [world.telegram.say(part) for part in parts]
        await settled(world.telegram.messages)
        assert all(part in world.last_prompt for part in parts)
        world.telegram.reword(42, sent[0], "Something else")
        await eventually(lambda: "several parts" in world.telegram.messages()[-1].text)

    assert len(world.telegram.messages()) == 2


async def test_an_update_that_always_fails_is_set_aside_and_its_sender_told(world, monkeypatch):
    def choke(text):
        if "poison" in text:
            raise ValueError("An unforeseen fault")

    monkeypatch.setattr(reception, "split_command", choke)
    monkeypatch.setattr(network, "FIRST_PAUSE", 0.01)
    async with world.serving():
        poison = world.telegram.say("poison")
        await world.on_telegram("What is 6 times 7?")
        note = await eventually(lambda: [m for m in world.telegram.messages() if m.reply_to == poison])
        world.slack.say("poison", dm=True)
        await eventually(lambda: world.slack.all_messages())
        await eventually(lambda: not (world.telegram.unconfirmed or world.slack.delivery.pending))

    assert ["set it aside" in message.text for message in (*note, *world.slack.all_messages())] == [True, True]
