import pytest

from bots.core.commands import split_command
from bots.core.delivery.markup.parse import parse
from bots.core.delivery.markup.spans import text_of
from tests.fakes.loopback import eventually
from tests.harness import ADMIN, settled

GROUP, SUPERGROUP = -5, -1001234
CRATES = [(f"{city}.txt", f"{city} has crates".encode()) for city in ("Oslo", "Lima", "Pune")]


@pytest.mark.parametrize(
    "typed",
    [
        "`/usage`",
        "*/usage*",
        "**`/usage`**",
        "```\n/usage\n```",
        "／usage",
        "、usage",
        "/usage。",
        "／ｕｓａｇｅ",
        "`/usage`.",
    ],
)
def test_a_command_runs_however_it_is_dressed(typed):
    assert split_command(typed) == ("usage", "")


@pytest.mark.parametrize(
    "typed", ["`/usr`", "`/new` returns 404", "`/new` or `/old`", "、然后呢", "/usage.csv is empty"]
)
def test_talk_of_a_path_is_no_command(typed):
    assert split_command(typed) is None


def test_a_full_stop_is_no_argument_but_stays_in_a_text():
    assert split_command("、mode\u3000vote。") == ("mode", "vote")
    assert split_command("／instructions 用公制。") == ("instructions", "用公制。")


def test_the_html_that_models_write_is_shown_as_meant():
    shown = text_of(parse("10<sup>3</sup> of H<sub>2</sub>O<br>a &lt; b, `&lt;<br>` and Map<K, V>"))
    assert shown == "10³ of H₂O\na < b, &lt;<br> and Map<K, V>"


async def test_a_formatted_command_in_slack_keeps_the_id_behind_a_mention(world):
    async with world.serving():
        await world.on_slack("`/remove <@U2>`", user="U9", dm=True)
        assert "not on this bot's list" in (await world.on_slack("Hello", user="U2", dm=True)).text


@pytest.mark.parametrize("mentioned", [0, 1, 2])
async def test_an_album_in_a_group_is_read_whole_whichever_item_has_the_mention(world, mentioned):
    async with world.serving():
        for place, file in enumerate(CRATES):
            world.telegram.say("@mullover_bot compare" * (place == mentioned), chat=GROUP, document=file, album=1)
        await settled(lambda: world.telegram.messages(GROUP))

    assert all(content.decode() in world.last_prompt for _, content in CRATES)
    assert len(world.telegram.messages(GROUP)) == 1


async def test_a_mention_that_is_edited_in_gets_one_answer(world):
    slack, telegram = world.slack, world.telegram
    async with world.serving():
        sent = telegram.say("Good morning", chat=GROUP)
        for _ in range(2):
            telegram.reword(GROUP, sent, "@mullover_bot Good morning")
        await settled(lambda: telegram.messages(GROUP))

        root = slack.say("Good morning")
        slack.reword("C1", root, f"{slack.mention} Good morning")
        await settled(lambda: slack.messages("C1", root))

        overheard = slack.say("And to you", user="U2", thread=root)
        await eventually(lambda: not slack.delivery.pending)
        slack.reword("C1", overheard, f"And to you {slack.mention}")
        await settled(lambda: slack.messages("C1", root)[1:])
        await eventually(lambda: not slack.delivery.pending)

    assert (len(telegram.messages(GROUP)), len(slack.all_messages()), len(world.drafts)) == (1, 2, 3)


@pytest.mark.parametrize("in_settings", [False, True])
async def test_what_a_group_has_set_up_moves_to_its_supergroup(world_on_each_database, store, in_settings):
    world, nightly = world_on_each_database, ("/eval --limit 1 --strategy direct", "/eval schedule daily 1")
    async with world.serving(**{"MULLOVER_ALLOW": f"telegram:{GROUP}"} if in_settings else {}):
        for command in (
            "/instructions Use metric units",
            *nightly,
            *["/allow here"] * (not in_settings),
        ):
            await world.on_telegram(command, user=ADMIN, chat=GROUP)
        await world.on_telegram("/library add", user=ADMIN, chat=GROUP, document=CRATES[0])
        world.telegram.upgrade(GROUP, SUPERGROUP)
        await world.on_telegram("/ask What has Oslo?", user=7, chat=SUPERGROUP)

    assert "Use metric units" in world.last_prompt
    assert "Oslo has crates" in world.last_prompt
    assert [each.asked.place.chat for each in (await store.schedules.all()).values()] == [str(SUPERGROUP)]
