"""What is deleted or edited away leaves the disk, and every later prompt."""

import asyncio

import pytest

from tests.fakes.loopback import eventually
from tests.fakes.model import Reply, prompt_of
from tests.fakes.telegram import BLOCKED
from tests.harness import ADMIN, Gate, settled

SECRETS = ("The vault opens with swordfish", "保险柜口令是芝麻开门")


@pytest.fixture
def world(world_on_each_database):
    """Its model repeats every secret that it is shown, so that answers carry them on."""
    world = world_on_each_database
    world.env |= {"MULLOVER_STRATEGY": "cot", "MULLOVER_ALLOW": "telegram:42,telegram:-5"}
    world.model.script = parrot
    return world


def parrot(body):
    said = " ".join(secret for secret in SECRETS if secret in prompt_of(body)) or "Apricots, ninety."
    return Reply(said, thinking=f"Hm. {said}")


async def delivered(world):
    await eventually(lambda: not (world.slack.delivery.pending or world.telegram.unconfirmed))


def is_stored(world, words):
    files = (path for path in (world.folder / "data").rglob("*") if path.is_file())
    return any(words.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize("secret", SECRETS)
async def test_what_is_deleted_in_a_slack_thread_goes_with_the_answers_that_repeat_it(world, secret):
    slack = world.slack
    async with world.serving():
        for how in ("root", "question", "talk"):
            root = slack.say(secret if how == "root" else "Planning")
            await world.on_slack("Which fruit?", thread=root, user="U2")
            said = root if how == "root" else slack.say(f"{slack.mention * (how == 'question')} {secret}", thread=root)
            await eventually(lambda r=root, n=1 + (how == "question"): len(slack.messages("C1", r)) == n)
            await settled(lambda r=root: slack.messages("C1", r)[-1:])
            repeated = await world.on_slack("Sum up", thread=root, user="U2")
            assert secret in repeated.text
            slack.press(repeated, "👍", user="U2")
            await delivered(world)

            slack.retract("C1", said)
            await delivered(world)
            await world.on_slack("Go on", thread=root, user="U2")

            assert secret not in world.last_prompt
            assert "Which fruit?" in world.last_prompt
            assert ("Apricots" in world.last_prompt) == (how != "root")
            assert not is_stored(world, secret)


async def test_a_secret_that_is_edited_out_of_an_earlier_question_is_erased_from_replies_to_it_too(world):
    slack, telegram, secret = world.slack, world.telegram, SECRETS[0]
    async with world.serving():
        thread = (await world.on_slack(f"{secret}. Which fruit?")).thread
        await world.on_slack("Sum up", thread=thread, user="U2")
        asked = await world.on_telegram(f"/ask {secret}. Which fruit?", chat=-5)
        await world.on_telegram("/ask Is that so?", chat=-5, user=7, reply_to=asked.reply_to)
        await world.on_telegram("Sure?", chat=-5, user=7, reply_to=asked.id)
        calls = world.model.calls

        slack.reword("C1", thread, f"{slack.mention} Which fruit?")
        telegram.reword(-5, asked.reply_to, "/ask Which fruit?")
        await delivered(world)

        assert world.model.calls == calls
        for ask in (world.on_slack("Go on", thread=thread, user="U2"), world.on_telegram("/ask Go on", chat=-5)):
            await ask
            assert ("swordfish" in world.last_prompt, "Which fruit?" in world.last_prompt) == (False, True)
        assert not is_stored(world, "swordfish")
        assert "no longer stored" in await world.toast(asked, "Full trace")


async def test_the_old_wording_of_the_latest_question_and_of_a_pasted_part_is_erased(world):
    telegram = world.telegram
    async with world.serving():
        answer = await world.on_telegram(SECRETS[0])
        telegram.reword(42, answer.reply_to, "Which fruit?")
        await eventually(lambda: answer.text.startswith("Apricots"))
        telegram.say("x " * 1800)
        part = telegram.say(SECRETS[1])
        await settled(lambda: telegram.messages()[1:])
        telegram.reword(42, part, "Nothing")
        await delivered(world)
        await world.on_telegram("Go on")

    assert "Apricots" in world.last_prompt
    assert not any(secret in world.last_prompt or is_stored(world, secret) for secret in SECRETS)


async def test_chatter_that_is_deleted_and_words_that_are_added_cost_no_answer(world):
    slack = world.slack
    async with world.serving():
        thread = (await world.on_slack("Which fruit?")).thread
        chatter = slack.say("lunch at the usual place?", thread=thread, user="U2")
        await world.on_slack("How many?", thread=thread)
        slack.retract("C1", chatter)
        slack.reword("C1", thread, f"{slack.mention} Which fruit, in June?")
        await delivered(world)
        await world.on_slack("Go on", thread=thread)

    assert (world.last_prompt.count("Apricots"), "in June" in world.last_prompt) == (2, True)


async def test_an_edit_that_changes_nothing_leaves_what_was_heard_in_a_recording(world):
    world.model.transcripts = ["Which fruit?"]
    async with world.serving(MULLOVER_TRANSCRIBER="a-transcriber"):
        world.telegram.reword(42, (await world.on_telegram(voice=b"OggS")).reply_to, "")
        await world.on_telegram("Go on")

    assert all(words in world.last_prompt for words in ("Which fruit?", "Apricots"))


@pytest.mark.parametrize("how", ["retract", "remove_file"])
async def test_a_deleted_file_goes_though_it_was_a_colleagues_question_that_read_it(world, how):
    async with world.serving():
        root = world.slack.say("Have a look", files={"notes.txt": SECRETS[0].encode()})
        answer = await world.on_slack("Sum up", thread=root, user="U2", files={"own.txt": b"rhubarb"})
        assert "swordfish" in answer.text
        getattr(world.slack, how)("C1", root)
        await delivered(world)
        await world.on_slack("Go on", thread=root, user="U2")

    assert ("swordfish" in world.last_prompt, "rhubarb" in world.last_prompt) == (False, True)
    assert not is_stored(world, "swordfish")


async def test_an_accepted_candidate_and_its_eval_results_go_with_the_question(world):
    async with world.serving():
        answer = await world.on_slack(SECRETS[0])
        world.slack.press(answer, "👎")
        await eventually(lambda: len(world.slack.messages("C1", answer.thread)) == 2)
        await world.on_slack("90", thread=answer.thread)
        await world.on_telegram("/team accept 1", user=ADMIN)
        await world.on_telegram("/eval team", user=ADMIN)
        await eventually(lambda: any(b"swordfish" in file.content for file in world.telegram.files(ADMIN)))
        world.slack.retract("C1", answer.thread)
        await delivered(world)

        assert "0 accepted" in (await world.on_telegram("/team", user=ADMIN)).text
        assert not is_stored(world, "swordfish")


async def test_standing_instructions_follow_the_message_that_set_them(world):
    slack = world.slack
    async with world.serving():
        replaced = slack.say("/instructions Be loud", dm=True)
        said = slack.say(f"/instructions Be brief. {SECRETS[0]}", dm=True)
        await eventually(lambda: len(slack.messages("D1")) == 2)
        slack.retract("D1", replaced)
        slack.reword("D1", said, "/instructions Be brief.")
        await eventually(lambda: len(slack.messages("D1")) == 3)
        await world.on_slack("Which fruit?", dm=True)
        assert ("Be brief." in world.last_prompt, "swordfish" in world.last_prompt) == (True, False)

        slack.retract("D1", said)
        await eventually(lambda: "no standing instructions" in slack.messages("D1")[-1].text)


async def test_an_answer_that_someone_deletes_is_erased(world):
    world.model.script = [SECRETS[0], "Fine."]
    async with world.serving():
        answer = await world.on_slack("What opens it?")
        await world.on_slack("/new", thread=answer.thread)  # which waits for the question's job to end
        world.slack.delete(answer)
        await delivered(world)

        assert not is_stored(world, "swordfish")


async def test_a_deleted_question_stops_and_one_that_waited_or_is_delivered_late_is_never_asked(world):
    slack, world.model.script = world.slack, Gate("Fine.")
    async with world.serving():
        running, waiting = slack.say(SECRETS[0], dm=True), slack.say(SECRETS[1], dm=True)
        await eventually(lambda: world.model.in_flight)
        slack.losing_events = True
        late = slack.say("swordfish", dm=True)
        slack.losing_events = False
        for ts in (late, waiting, running):
            slack.retract("D1", ts)
        await delivered(world)
        slack.event({"type": "message", "channel": "D1", "user": "U1", "ts": late, "text": "swordfish"})
        await eventually(lambda: world.model.cancelled and slack.messages("D1")[0].text.startswith("Stopped."))
        world.model.script.open()
        await world.on_slack("Go on", dm=True)

    assert (world.model.calls, len(slack.messages("D1"))) == (2, 2)
    assert not any(secret in world.last_prompt or is_stored(world, secret) for secret in SECRETS)


async def test_a_colleagues_question_that_is_running_begins_again_without_what_was_deleted(world):
    never = Gate()
    world.model.script = lambda body: never(body) if "swordfish" in prompt_of(body) else "Fine."
    async with world.serving():
        root = world.slack.say(SECRETS[0])
        world.slack.say(f"{world.slack.mention} Sum up", thread=root, user="U2")
        await eventually(lambda: world.model.in_flight)
        world.slack.retract("C1", root)

        assert (await settled(lambda: world.slack.messages("C1", root))).text.startswith("Fine.")


async def test_blocking_the_bot_or_removing_it_stops_the_questions_of_that_chat_alone(world):
    telegram, world.model.script = world.telegram, Gate("Fine.")
    async with world.serving():
        telegram.say("First")
        telegram.say("/ask Second", chat=-5, topic=telegram.open_topic(-5))
        telegram.say("Third", user=ADMIN)
        await eventually(lambda: world.model.in_flight == 3)
        telegram.block(42)
        telegram.block(-5)
        await eventually(lambda: world.model.cancelled == 2)
        world.model.script.open()

        assert (await settled(lambda: telegram.messages(ADMIN))).text.startswith("Fine.")


async def test_a_question_also_stops_when_its_draft_is_refused_and_no_update_says_why(world):
    world.model.script = lambda body: Reply("Once upon a time", hold=asyncio.Event())
    world.slack.fault = lambda method, params: world.slack.not_joined.add("C1") if method == "chat.update" else None
    world.telegram.fault = lambda method, params: BLOCKED if method == "editMessageText" else None
    async with world.serving(MULLOVER_STRATEGY="verified"):
        world.telegram.say("Tell me a story")
        world.slack.say(f"{world.slack.mention} Tell me a story")
        await eventually(lambda: world.model.cancelled == 2)
