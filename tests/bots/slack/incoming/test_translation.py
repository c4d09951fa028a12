from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.types import Attachment
from bots.core.delivery.outlet import PlatformError
from bots.core.delivery.reply import Reply
from bots.slack import people
from bots.slack.incoming.text import readable
from storage.types import Person, Place
from tests.fakes.slack import Fault


def section(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


def rich_text(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}


async def test_both_events_of_a_mention_translate_alike(slack, heard):
    slack.add_user("U1", "Mei", locale="zh-CN")
    ts = slack.say(f"{slack.mention} total these", files={"sales.csv": b"1,2"})
    first, second = await heard()
    assert first == second
    assert (first.id, first.place, first.text, first.addressed) == (ts, Place("slack", "C1", ts), "total these", True)
    assert (first.sender, first.sent_at) == (Person("slack:U1", "Mei", "zh"), float(ts))
    assert [(file.name, file.size, file.media_type) for file in first.uploads] == [("sales.csv", 3, "text/csv")]


@pytest.mark.parametrize(
    ("where", "place"),
    [
        ({"dm": True}, Place("slack", "D1", private=True)),
        ({"dm": True, "thread": "1.1"}, Place("slack", "D1", "1.1", private=True)),
        ({"thread": "1.1"}, Place("slack", "C1", "1.1")),
        ({"thread": "1.1", "subtype": "thread_broadcast"}, Place("slack", "C1", "1.1")),
        ({"channel": "G1", "thread": "1.1"}, Place("slack", "G1", "1.1")),
    ],
)
async def test_places(slack, heard, where, place):
    slack.say(f"{slack.mention} hello", **where)
    assert {message.place for message in await heard()} == {place}


async def test_talk_in_a_thread_is_passed_on_as_unaddressed(slack, heard):
    for text in ("and five?", "<@U2> is that right?", "<!here> look", "<!subteam^S1|@ops> look"):
        slack.say(text, thread="1.1")
    flags = [(message.addressed, message.mentions_others) for message in await heard()]
    assert flags == [(False, False), (False, True), (False, True), (False, True)]


async def test_text_is_made_readable(slack, heard):
    slack.add_user("U2", "Ana")
    cases = {
        "<@UBOT> /eval x": "/eval x",
        "<@UBOT>:\xa0/new": "/new",
        " /new": "/new",
        "is it, <@UBOT|mullover> or not?": "is it, or not?",
        "<@UBOT>": "",
        "ask <@U2> in <#C2|ops> or <#C3|>": "ask @Ana in #ops or #C3",
        "<!channel> <!subteam^S1|@ops> <!date^1^{date}|1 May>": "@channel @ops 1 May",
        "<https://a.test/?x=1&amp;y=2> <https://a.test|docs>": "https://a.test/?x=1&y=2 docs (https://a.test)",
        "<mailto:a@b.test|a@b.test>": "a@b.test",
        "```if a&lt;b &amp;&amp; <http://user.id|user.id>:\n    x  = 1```": "```if a<b && user.id:\n    x  = 1```",
        "&lt;@U2&gt; &amp;lt; &copy": "<@U2> &lt; &copy",
        "/allow <@U2> <#C2|ops>": "/allow slack:U2 slack:C2",
        "/ask is <@U2> right?": "/ask is @Ana right?",
    }
    for encoded in cases:
        slack.say(encoded, dm=True)
    assert [message.text for message in await heard()] == list(cases.values())


@given(st.lists(st.sampled_from(["<", ">", "&", "amp;", "lt;", "@U1", "|", "`", " ", "\n", "字"])).map("".join))
def test_whatever_a_person_types_comes_back(typed):
    assert readable(escape(typed), {}) == typed


async def test_forwards_pasted_cells_and_alerts_become_quotes(slack, heard):
    rows = [
        [{"type": "raw_text", "text": "a<b"}, rich_text({"type": "text", "text": "Jars"})],
        [{"type": "raw_text", "text": "May"}, {"type": "raw_number", "value": 18}],
    ]
    attachments = [
        {"blocks": [{"type": "table", "rows": rows}], "fallback": "[no preview available]"},
        {"is_share": True, "author_name": "Ana", "text": "<@U3> sold 4", "files": [slack.store_file("a.txt", b"")]},
        {"title": "Disk", "fields": [{"title": "Used", "value": "97%"}]},
        {"fallback": "Build 7 failed"},
    ]
    own_text = [rich_text({"type": "text", "text": "Total these"})]
    slack.say("Total these", dm=True, attachments=attachments, blocks=own_text)
    [message] = await heard()
    assert message.quotes == (
        Attachment("Attachment", "a<b | Jars\nMay | 18"),
        Attachment("Forwarded message from Ana", "@User U3 sold 4"),
        Attachment("Attachment", "Disk\nUsed: 97%"),
        Attachment("Attachment", "Build 7 failed"),
    )
    assert [file.name for file in message.uploads] == ["a.txt"]


async def test_rich_text_that_says_more_than_the_text_is_kept(slack, heard):
    slack.say(
        "Disk alert", thread="1.1", bot="Monitor", blocks=[rich_text({"type": "text", "text": "db-3: disk 97% full"})]
    )
    [alert] = await heard()
    assert (alert.text, alert.quotes[0].text) == ("Disk alert", "db-3: disk 97% full")


async def test_rich_text_that_only_styles_the_text_is_not_repeated(slack, heard):
    words = [{"type": "text", "text": text} for text in ("这是", "重点", " a<b, see user.id and ")]
    words += [{"type": "link", "url": "https://a.test/?x=1&y=2"}, {"type": "user", "user_id": "U2"}]
    listing = {
        "type": "rich_text_list",
        "style": "ordered",
        "elements": rich_text({"type": "text", "text": "one"})["elements"],
    }
    block = rich_text(*words)
    block["elements"].append(listing)
    text = "这是*重点* a&lt;b, see <http://user.id|user.id> and <https://a.test/?x=1&amp;y=2><@U2>\n1. one"
    slack.say(text, dm=True, blocks=[block])
    assert [message.quotes for message in await heard()] == [()]


@pytest.mark.parametrize(
    ("element", "shown"),
    [
        ({"type": "date", "timestamp": 1, "format": "{date}", "fallback": "3 May"}, "3 May"),
        ({"type": "color", "value": "#F405B3"}, "#F405B3"),
        ({"type": "canvas", "file_id": "F1", "label": "Q3 plan"}, "Q3 plan"),
        ({"type": "message_mention", "url": "https://a.test/p1"}, "https://a.test/p1"),
        ({"type": "work_object_mention", "text": "OPS-7", "url": "https://a.test/7"}, "OPS-7 (https://a.test/7)"),
        ({"type": "not_yet_invented", "text": "<5 left>"}, "<5 left>"),
    ],
)
async def test_an_element_with_no_case_of_its_own_gives_its_fallback(slack, heard, element, shown):
    slack.say("", dm=True, blocks=[rich_text({"type": "text", "text": "Due: "}, element)])
    assert (await heard())[0].quotes[0].text == f"Due: {shown}"


async def test_a_canvas_is_a_web_page_and_a_clip_is_audio(slack, bot, heard):
    slack.say("", dm=True, files=[slack.store_canvas("Q3 plan", "<p>18 jars</p>"), slack.store_clip(b"sound")])
    canvas, clip = (await heard())[0].uploads
    assert (canvas.name, canvas.media_type, clip.media_type) == ("Q3 plan.html", "text/html", "audio/mp4")
    assert b"<p>18 jars</p>" in await bot.download(canvas, 1000)
    slack.scopes.remove("files:read")
    with pytest.raises(PlatformError, match="files:read"):
        await bot.download(canvas, 1000)


async def test_a_person_may_ask_through_an_app_but_a_bot_or_an_automatic_reply_may_not(slack, heard):
    slack.add_user("U7", is_bot=True)
    for text, user in ((f"{slack.mention} hello", "U1"), (f"{slack.mention} hello", "U7"), ("I am away", "U2")):
        slack.say(text, user=user, thread="1.1", bot_id="BAPP")
    senders = {message.sender.id: message.sender.bot for message in await heard()}
    assert senders == {"slack:U1": False, "slack:U7": True, "slack:U2": True}


async def test_an_edit_keeps_its_place_and_an_unfurl_is_none(slack, heard):
    ts = slack.say("6 times 7?", dm=True)
    slack.say("aside", dm=True, thread=ts)
    asked, _ = await heard()
    slack.reword("D1", ts, "6 times 8?")
    slack.reword("D1", ts, "6 times 8?", attachments=[{"title": "A page"}])
    [edit] = await heard()
    assert (edit.id, edit.place, edit.text, edit.edited_at > edit.sent_at) == (ts, asked.place, "6 times 8?", True)


async def test_a_file_from_a_shared_channel_is_looked_up(slack, bot, heard):
    file = slack.store_file("notes.txt", b"18 jars")
    event = {"type": "message", "channel": "D1", "user": "U1", "ts": "1.1"}
    slack.event(event | {"files": [{"id": file["id"], "file_access": "check_file_info"}]})
    [message] = await heard()
    assert (message.uploads[0].name, await bot.download(message.uploads[0], 100)) == ("notes.txt", b"18 jars")


async def test_another_bot_is_flagged(slack, heard):
    slack.say(f"{slack.mention} ping", bot="Pager")
    assert {message.sender for message in await heard()} == {Person("slack:BPager", "Pager", bot=True)}


async def test_only_another_organisation_is_external_on_enterprise_grid(slack, heard):
    slack.enterprise = "E1"
    slack.add_user("U2", team="T2", enterprise="E1")
    slack.add_user("U3", team="T3", enterprise="E9")
    for user in ("U1", "U2", "U3"):
        slack.say("hello", user=user, thread="1.1")
        slack.command("eval", user=user)
    flags = {(message.sender.id, message.sender.external) for message in await heard()}
    assert flags == {("slack:U1", False), ("slack:U2", False), ("slack:U3", True)}


async def test_without_profiles_people_go_by_id_and_outsiders_stay_outside(slack, heard):
    slack.scopes.remove("users:read")
    slack.say("ask <@U1>", thread="1.1")
    slack.say("hello", user="U2", team="T2", thread="1.1")
    teamless = {"type": "message", "channel": "C1", "user": "U3", "ts": "1.2", "thread_ts": "1.1"}
    slack.event(teamless, is_ext_shared_channel=True)
    member, *outsiders = await heard()
    assert (member.sender, member.text) == (Person("slack:U1", "U1", unidentified=True), "ask @U1")
    assert [message.sender.external for message in outsiders] == [True, True]
    assert len(slack.calls_to("users.info")) == 3


async def test_without_a_profile_nobody_is_external_in_a_channel_that_is_not_shared(slack, heard):
    slack.scopes.remove("users:read")
    colleague = {"type": "message", "channel": "C1", "user": "U2", "team": "T2", "ts": "1.2", "thread_ts": "1.1"}
    slack.event(colleague, is_ext_shared_channel=False)
    assert [message.sender.external for message in await heard()] == [False]


async def test_a_hanging_look_up_does_not_hold_the_message(slack, heard, monkeypatch):
    monkeypatch.setattr(people, "INTAKE_DEADLINE", 0.05)
    slack.fault = lambda method, params: Fault(hang=600) if method == "users.info" else None
    slack.say("hello", dm=True)
    assert [message.sender.name for message in await heard()] == ["U1"]


async def test_the_least_recently_seen_person_leaves_the_cache(slack, heard, monkeypatch):
    monkeypatch.setattr(people, "CACHE_SIZE", 2)
    for user in ("U1", "U2", "U1", "U3", "U1", "U2"):
        slack.say("hello", user=user, thread="1.1")
    await heard()
    assert [call.params["user"] for call in slack.calls_to("users.info")] == ["U1", "U2", "U3", "U2"]


@pytest.mark.parametrize("transport", ["socket", "http"])
async def test_slash_commands(slack, heard):
    cases = {
        ("eval", "gsm8k --limit 5"): "/eval gsm8k --limit 5",
        ("mullover", ""): "/help",
        ("mullover", "Mode  vote"): "/mode vote",
        ("mullover", "/new"): "/new",
        ("mullover", "allow <@U2|ana>"): "/allow slack:U2",
        ("mullover", "is 3 &lt; 4?"): "/ask is 3 < 4?",
    }
    for command, text in cases.items():
        slack.command(*command)
        assert [(message.text, message.place) for message in await heard()] == [(text, Place("slack", "C1"))]
    assert slack.ephemerals == []


@pytest.mark.parametrize("transport", ["socket", "http"])
async def test_a_command_where_the_bot_is_absent_says_what_to_do(slack, heard):
    slack.add_user("U1", locale="zh-CN")
    slack.not_joined = {"C1", "D9"}
    slack.command("eval", channel="C1")
    slack.command("eval", channel="D9")
    assert await heard() == []
    assert ["请用 `/invite <@UBOT>`" in note.text for note in slack.ephemerals] == [True, True]


async def test_a_command_goes_ahead_with_a_hint_when_membership_is_unknown(slack, heard):
    slack.scopes.remove("channels:history")
    slack.command("eval")
    assert len(await heard()) == 1
    assert "If no reply appears" in slack.ephemerals[0].text


async def test_a_thread_holds_the_alert_and_the_correction_but_not_the_bot(slack, bot, heard):
    root = slack.say("", bot="Monitor", blocks=[section("Disk at 97%")])
    await bot.post(Place("slack", "C1", root), bot.render(Reply("My answer"))[0])
    slack.say("actually 79%", user="U2", thread=root, edited={"user": "U2"})
    question = slack.say(f"{slack.mention} explain", thread=root)
    slack.say("later", thread=root)
    message = next(message for message in await heard() if message.id == question)

    alert, correction = await bot.thread(message)
    assert (alert.sender.name, alert.sender.bot, alert.quotes[0].text) == ("Monitor", True, "Disk at 97%")
    assert (correction.sender.name, correction.text) == ("User U2", "actually 79%")


async def test_a_long_thread_is_read_whole_with_a_link_to_each_message(slack, bot, heard, monkeypatch):
    slack.page_size = 4
    root = slack.say("A crate holds 18 jars")
    for number in range(10):
        slack.say(str(number), thread=root)
    slack.say(f"{slack.mention} and five crates?", thread=root)
    earlier = await bot.thread(question := (await heard())[-1])
    assert [message.text for message in earlier] == ["A crate holds 18 jars", *"0123456789"]
    assert [message.link for message in earlier] == [slack.permalink("C1", message.id, root) for message in earlier]

    monkeypatch.setattr("bots.slack.incoming.threads.MOST_PAGES", 2)
    with pytest.raises(PlatformError, match="too long"):
        await bot.thread(question)


@pytest.mark.parametrize("fault", [Fault(error="missing_scope"), Fault(status=500), Fault(retry_after=60)])
async def test_a_thread_that_cannot_be_read_is_an_error(slack, bot, heard, fault):
    slack.say(f"{slack.mention} explain", thread=slack.say("root"))
    slack.fault = lambda method, params: fault if method == "conversations.replies" else None
    message = (await heard())[0]
    with pytest.raises(PlatformError):
        await bot.thread(message)
    assert len(slack.calls_to("conversations.replies")) == 1


async def test_a_top_level_message_has_no_thread_to_read(slack, bot, heard):
    slack.say(f"{slack.mention} hello")
    slack.say("hello", dm=True)
    assert [await bot.thread(message) for message in await heard()] == [[], [], []]
    assert slack.calls_to("conversations.replies") == []
