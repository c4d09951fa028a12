import pytest

from agent.types import Attachment
from bots.core.delivery.reply import Reply
from bots.slack.incoming.checking import SHORTCUT
from storage.types import Place
from tests.fakes.loopback import eventually
from tests.fakes.slack import Fault
from tests.fakes.texts import trace_of


@pytest.mark.parametrize("transport", ["socket", "http"])
async def test_the_shortcut_brings_the_message_and_its_files_into_its_thread(slack, bot, heard):
    slack.add_user("U2", "Ana")
    claim = slack.say("Net &lt; 100, gross 120", user="U2", files={"costs.csv": b"100"})
    slack.shortcut(SHORTCUT, "C1", claim)
    [request] = await heard()
    assert (request.text, request.addressed, request.sender.id) == ("/check", True, "slack:U1")
    assert (request.place, request.uploads[0].name) == (Place("slack", "C1", claim), "costs.csv")
    assert request.quotes == (Attachment("message from Ana", "Net < 100, gross 120"),)
    assert [earlier.id for earlier in await bot.thread(request)] == [claim]


async def test_another_assistants_blocks_are_checked_and_not_its_preview(slack, heard):
    blocks = [{"type": "markdown", "text": "The total is **120**, with VAT of 20."}]
    root = slack.say("Costs?")
    claim = slack.say("The total is 120…", bot="Helper", blocks=blocks, thread=root)
    await heard()
    slack.shortcut(SHORTCUT, "C1", claim)
    [request] = await heard()
    assert (request.place.thread, request.quotes[0].text) == (root, blocks[0]["text"])


async def test_the_shortcut_where_the_bot_is_absent_says_what_to_do(slack, heard):
    slack.not_joined = {"C1"}
    slack.shortcut(SHORTCUT, "C1", slack.say("Gross 120"))
    assert await heard() == []
    assert "/invite" in (await eventually(lambda: slack.ephemerals))[0].text


@pytest.mark.parametrize("words", ["/check", "check", "Check this!"])
async def test_a_bare_check_in_a_thread_means_the_message_before_it(slack, bot, heard, words):
    root = slack.say("What do we owe?")
    slack.say("Gross 120", user="U2", thread=root, files={"costs.csv": b"100"})
    slack.say(f"{slack.mention} check", user="U3", thread=root)
    await bot.post(Place("slack", "C1", root), bot.render(Reply("⏳ Working"))[0])
    slack.say(f"{slack.mention} {words}", thread=root)
    request = (await heard())[-1]
    assert (request.text, request.quotes[0].text, request.uploads[0].name) == ("/check", "Gross 120", "costs.csv")


async def test_the_bots_own_answer_is_checked_without_its_trace(slack, bot, heard):
    root = slack.say("What do we owe?")
    await bot.post(Place("slack", "C1", root), bot.render(Reply("120", "Checked", trace_of("Perhaps 119")))[0])
    slack.say(f"{slack.mention} check", thread=root)
    assert [quote.text for quote in (await heard())[-1].quotes] == ["120"]


async def test_other_words_and_an_unreadable_thread_bring_no_quote(slack, heard):
    root = slack.say("Gross 120")
    slack.fault = lambda method, params: Fault(status=500) if method == "conversations.replies" else None
    for words in ("check the total", "/check 2 + 2 = 5", "check"):
        slack.say(f"{slack.mention} {words}", thread=root)
    requests = {(message.text, message.quotes) for message in await heard()}
    assert requests == {("check the total", ()), ("/check 2 + 2 = 5", ()), ("/check", ())}
