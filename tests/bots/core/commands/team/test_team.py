import json

from tests.fakes.loopback import eventually
from tests.harness import ADMIN, settled


async def exported(world):
    count = len(world.telegram.files(ADMIN))
    await world.on_telegram("/team export", user=ADMIN)
    return [json.loads(line) for line in world.telegram.files(ADMIN)[count].content.splitlines()]


async def test_a_correction_becomes_a_benchmark_question_with_its_context(world_on_each_database):
    world = world_on_each_database
    async with world.serving():
        root = world.slack.say("A crate holds 18 jars", user="U2")
        answer = await world.on_slack("and five crates?", thread=root)
        world.slack.press(answer, "👎", user="U2")
        await eventually(lambda: "What is the right answer?" in world.slack.messages("C1", root)[-1].text)
        noted = await world.on_slack("90", thread=root, user="U2", mention=False)
        assert "the right answer is: 90" in noted.text

        review = await world.on_telegram("/team", user=ADMIN)
        assert "1 to review" in review.text
        await world.toast(review, "Accept", user=ADMIN)
        await eventually(lambda: "1 accepted, 0 to review" in review.text)
        (row,) = await exported(world)
        assert len(world.drafts) == 1

        world.model.script = lambda body: "The final answer is 90."
        await world.on_telegram("/eval team", user=ADMIN)
        await eventually(lambda: any("1/1" in message.text for message in world.telegram.messages(ADMIN)))

    assert row["answer"] == "90"
    assert row["question"].index("A crate holds 18 jars") < row["question"].index("and five crates?")
    assert "A crate holds 18 jars" in world.last_prompt


async def test_thumbs_up_makes_one_candidate_that_only_an_admin_decides_on(world):
    async with world.serving(MULLOVER_ALLOW="telegram:-5"):
        answer = await world.on_telegram("/ask What is 6 times 7?", chat=-5)
        await world.toast(answer, "👍")
        await world.toast(answer, "👍", user=7)
        review = await world.on_telegram("/team", user=ADMIN, chat=-5)
        assert "1 to review" in review.text
        assert "Only admins" in await world.toast(review, "Accept", user=7)

        await world.toast(review, "Drop", user=ADMIN)
        await eventually(lambda: "0 accepted, 0 to review" in review.text)
        assert "is empty" in (await world.on_telegram("/eval team", user=ADMIN)).text


async def test_a_private_question_joins_only_if_its_asker_agrees(world):
    async def asked_for_consent(question):
        await world.toast(await world.on_telegram(question), "👍")
        return await eventually(lambda: next((m for m in world.telegram.messages() if "Share it" in m.buttons), None))

    async with world.serving():
        consent = await asked_for_consent("A secret: what is 6 times 7?")
        assert "0 to review" in (await world.on_telegram("/team", user=ADMIN)).text
        assert "no such candidate" in (await world.on_telegram("/team accept 1", user=ADMIN)).text
        await world.toast(consent, "Keep it private")
        await eventually(lambda: not consent.buttons)

        await world.on_telegram("/new")
        await world.toast(await asked_for_consent("What is 6 times 7?"), "Share it")
        review = await world.on_telegram("/team", user=ADMIN)

    assert "1 to review" in review.text
    assert "A secret" not in review.text


async def test_a_question_that_was_taken_for_a_correction_is_not_lost(world):
    async with world.serving():
        await world.toast(await world.on_telegram("What is 6 times 7?"), "👎")
        noted = await world.on_telegram("Now do 8 times 9")
        await world.toast(noted, "That was a question")
        answer = await settled(lambda: [m for m in world.telegram.messages() if m.reply_to == noted.id])

    assert "comes to 42" in answer.text
    assert "Now do 8 times 9" in world.last_prompt


async def test_a_group_is_not_shown_another_chats_candidates_and_its_chatter_is_no_correction(world):
    async with world.serving(MULLOVER_ALLOW="telegram:-5"):
        await world.toast(await world.on_telegram("/ask A matter for this group", chat=-5), "👎")
        prompt = await eventually(lambda: world.telegram.messages(-5)[1:])
        world.telegram.say("lunch?", chat=-5)
        noted = await world.on_telegram("90", chat=-5, reply_to=prompt[0].id)
        review = await world.on_slack("/team", user="U9")

    assert "the right answer is: 90" in noted.text
    assert "1 to review" in review.text
    assert "A matter" not in review.text


async def test_a_slash_questions_correction_comes_in_a_thread_and_an_admin_can_reword_it(world):
    async with world.serving():
        world.slack.command("mullover", "mode of 1, 2, 2 and 3?")
        world.slack.press(await settled(lambda: world.slack.messages("C1")), "👎")
        prompt = await settled(lambda: world.slack.messages("C1")[1:])
        await world.on_slack("No, it is 2", thread=prompt.ts, mention=False)
        await world.on_telegram("/team accept 1 2", user=ADMIN)
        (row,) = await exported(world)

    assert (row["question"], row["answer"]) == ("mode of 1, 2, 2 and 3?", "2")


async def test_a_question_after_a_thumbs_down_is_answered(world):
    async with world.serving():
        await world.toast(await world.on_telegram("What is 6 times 7?"), "👎")
        assert "comes to 42" in (await world.on_telegram("那 8 乘 9 呢？")).text
