import re

from tests.fakes.loopback import eventually
from tests.fakes.model import Reply
from tests.harness import ADMIN, Gate, settled


async def test_telegram_is_closed_and_a_stranger_is_told_their_id_at_no_cost(world):
    async with world.serving(MULLOVER_ALLOW="", MULLOVER_ADMINS=""):
        in_group = await world.on_telegram("/ask 你好", user=7, chat=-5)
        start = await world.on_telegram("/start", user=7)

    assert "telegram:7" in start.text
    assert "MULLOVER_ALLOW" in start.text
    assert "名单" in in_group.text
    assert "telegram:-5" in in_group.text
    assert "telegram:7" not in in_group.text
    assert world.model.calls == 0


async def test_a_member_of_an_allowed_group_may_ask_there_and_nothing_more(world):
    async with world.serving(MULLOVER_ALLOW="telegram:-5"):
        assert "42" in (await world.on_telegram("/ask 6 times 7?", user=7, chat=-5)).text
        assert "Only admins" in (await world.on_telegram("/eval", user=7, chat=-5)).text
        assert "not on this bot's list" in (await world.on_telegram("6 times 7?", user=7)).text
        assert "Only admins" in (await world.on_telegram("/allow 7", chat=-5, anonymous=True)).text

    assert len(world.drafts) == 1


async def test_admins_allow_and_remove_from_chat(world_on_each_database):
    world = world_on_each_database

    async def may_ask(**who):
        return "comes to 42" in (await world.on_telegram("/ask 6 times 7?", **who)).text

    async with world.serving():
        assert "telegram:7" in (await world.on_telegram("/allow 7", user=ADMIN)).text
        assert await may_ask(user=7)

        await world.on_telegram("/allow here", user=ADMIN, chat=-5)
        await world.on_telegram("/remove telegram:7", user=ADMIN)
        assert await may_ask(user=8, chat=-5)
        world.telegram.say("/ask 6 times 7?", user=7, chat=-5)
        await eventually(lambda: "not on this bot's list" in world.telegram.messages(7)[-1].text)

        assert "listed in the settings" in (await world.on_telegram("/remove 42", user=ADMIN)).text
        assert "is not an id" in (await world.on_telegram("/allow @bao", user=ADMIN)).text


async def test_slack_is_open_to_its_workspace_and_not_to_other_organisations(world):
    async with world.serving():
        assert "slack:U5" in (await world.slack.whispered("6 times 7?", user="U5", team="T_OTHER")).text
        assert world.model.calls == 0

        await world.on_slack("/allow <@U5>", user="U9")
        assert "comes to 42" in (await world.on_slack("6 times 7?", user="U5")).text


async def test_other_bots_get_no_answer(world):
    async with world.serving():
        world.slack.say(f"{world.slack.mention} ping", bot="Echo")
        world.telegram.say("ping", bot=True)
        on_slack, on_telegram = await world.on_slack("a person"), await world.on_telegram("a person")

    assert world.slack.all_messages() == [on_slack]
    assert world.telegram.messages() == [on_telegram]


async def test_a_persons_rate_is_limited_and_the_refusal_says_for_how_long(world):
    async with world.serving(MULLOVER_USER_RATE="2"):
        replies = [await world.on_telegram(f"Question {number}") for number in range(3)]
        await world.on_slack("Someone else")

    assert re.fullmatch(r"The limit is 2 questions a minute\. Ask again in \d+ s\.", replies[2].text)
    assert len(world.drafts) == 3


async def test_daily_budgets_hold_for_a_person_and_for_the_whole_bot(world_on_each_database):
    world = world_on_each_database
    async with world.serving(
        MULLOVER_USER_DAILY_TOKENS="15", MULLOVER_DAILY_TOKENS="30", MULLOVER_TIMEZONE="Asia/Shanghai"
    ):
        await world.on_telegram("First")
        own = await world.on_telegram("Second")
        await world.on_slack("Third")
        shared = await world.on_slack("Fourth", user="U2")

    assert own.text.startswith("Your budget for today is used up. It renews at 00:00 Asia/Shanghai, in ")
    assert shared.text.startswith("This bot's budget for today is used up.")
    assert len(world.drafts) == 2


async def test_usage_shows_ones_own_and_everyones_to_an_admin_at_cached_prices(world, tmp_path):
    prices = "input_price = 100\ncached_price = 10\noutput_price = 200"
    (tmp_path / "models.toml").write_text(f'[paid]\nbase_url = "{world.model.url}"\nmodel = "m"\n{prices}\n')
    world.model.script = lambda body: Reply("42", input_tokens=1000, cached_tokens=900, output_tokens=5)
    async with world.serving(LLM_MODEL="paid", MULLOVER_USER_DAILY_COST="0.015"):
        await world.on_telegram("First")
        await world.on_slack("Second")
        refusal = await world.on_telegram("Third")
        own, everyones = await world.on_telegram("/usage"), await world.on_telegram("/usage", user=ADMIN)

    assert "used up" in refusal.text
    assert "Today: 1 call · 1,000 tokens in, 5 out · $0.02" in own.text
    assert "slack:U1" not in own.text
    assert "Today: 2 calls · 2,000 tokens in, 10 out · $0.04" in everyones.text
    assert "slack:U1" in everyones.text


async def test_past_the_queue_limit_a_question_gets_a_quick_busy(world):
    world.model.script = gate = Gate()
    async with world.serving(MULLOVER_QUEUE_LIMIT="2", MULLOVER_CONCURRENCY="1"):
        world.telegram.say("First")
        world.telegram.say("Second")
        busy = await world.on_telegram("Third")
        await eventually(lambda: world.model.in_flight)
        gate.open()
        await settled(lambda: [message for message in world.telegram.messages() if message.reply_to == 2])

    assert busy.text.startswith("I am busy")
    assert len(world.drafts) == 2


async def test_an_unknown_command_is_pointed_to_help_and_a_path_is_a_question(world):
    async with world.serving():
        assert "no command /frobnicate" in (await world.on_telegram("/frobnicate now")).text
        assert "comes to 42" in (await world.on_slack("/etc/hosts is for what?")).text
        assert "/mode" in (await world.on_slack("")).text


async def test_a_stranger_cannot_keep_the_bot_talking_and_other_bots_commands_are_ignored(world):
    async with world.serving(MULLOVER_ALLOW="telegram:42"):
        world.telegram.say("/roll", chat=-5)
        for _ in range(15):
            world.telegram.say("/forget", user=7, chat=-5)
        await world.on_telegram("/ask What is 6 times 7?", chat=-5)
        await eventually(lambda: len(world.telegram.messages(-5)) >= 11)

    assert len(world.telegram.messages(-5)) == 11


async def test_a_slash_question_that_begins_like_a_command_is_a_question(world):
    async with world.serving():
        world.slack.command("mullover", "new york's population?")
        await settled(lambda: world.slack.messages("C1"))

    assert "new york's population?" in world.last_prompt
