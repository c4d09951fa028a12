from unittest.mock import ANY

import pytest

from agent.types import Attachment
from bots.telegram.render import TelegramPage
from storage.types import Person, Place
from tests.fakes.telegram_chats import entity

GROUP = -1001
FILE = {"file_id": "f", "file_unique_id": "f", "duration": 3}


async def test_a_private_message(telegram, heard):
    message_id = telegram.say("9.8 和 9.11 谁大", name="Ann", language="zh-hans")
    [message] = await heard()
    assert message.place == Place("telegram", "42", private=True)
    assert message.sender == Person("telegram:42", "Ann", "zh")
    assert (message.id, message.text, message.addressed) == (str(message_id), "9.8 和 9.11 谁大", True)
    assert not (message.expects_more or message.continues or message.quotes or message.uploads)


@pytest.mark.parametrize(
    ("said", "text", "addressed"),
    [
        ("lunch?", "lunch?", False),
        ("@mullover_bot what is 2+2?", "what is 2+2?", True),
        ("@Mullover_Bot, what is 2+2?", "what is 2+2?", True),
        ("😀😀 hey @mullover_bot why?", "😀😀 hey why?", True),
        ("谁大？@mullover_bot", "谁大？", True),
        ("@mullover_bot", "", True),
        ("@mullover_bot /mode cot", "/mode cot", True),
        ("@mullover_bot2 hello", "@mullover_bot2 hello", False),
        ("/ask why?", "/ask why?", True),
        ("/ask@Mullover_bot why?", "/ask why?", True),
        ("/ask@other_bot why?", "/ask@other_bot why?", False),
        ("/ban@other_bot @mullover_bot", "/ban@other_bot", False),
        ("try /ask some day", "try /ask some day", False),
        ("/usr/bin is full", "/usr/bin is full", False),
    ],
)
async def test_who_a_group_message_is_for(telegram, heard, said, text, addressed):
    telegram.say(said, chat=GROUP)
    [message] = await heard()
    assert (message.text, message.addressed) == (text, addressed)
    assert message.place == Place("telegram", str(GROUP))


async def test_mentions_by_name_and_of_others(telegram, heard):
    telegram.say(
        "Mullover why?", chat=GROUP, entities=[entity("Mullover", "Mullover", "text_mention", user=telegram.me)]
    )
    telegram.say("@mullover_bot is @alice right?", chat=GROUP)
    by_name, with_other = await heard()
    assert (by_name.text, by_name.addressed, by_name.mentions_others) == ("why?", True, False)
    assert (with_other.text, with_other.mentions_others) == ("is @alice right?", True)


async def test_a_reply_to_the_bot_quotes_its_answer_without_the_trace(telegram, adapter, heard):
    page = TelegramPage("It is 90.\n<blockquote expandable>1. Perhaps 80</blockquote>", "", ())
    answer = await adapter.post(Place("telegram", str(GROUP)), page)
    telegram.say("why?", chat=GROUP, reply_to=int(answer))
    [message] = await heard()
    assert message.addressed
    assert message.quotes == (Attachment("message from Mullover", "It is 90.", written_at=ANY),)
    assert message.place.thread == ""


async def test_a_reply_brings_the_text_the_quoted_part_and_the_file(telegram, adapter, heard):
    root = telegram.say("A crate holds 18 jars", chat=GROUP, user=7, name="Bo", document=("jars.csv", b"a,b"), date=9)
    telegram.say("@mullover_bot and five crates?", chat=GROUP, reply_to=root, quote="18 jars")
    _, message = await heard()
    assert message.quotes == (
        Attachment("message from Bo", "A crate holds 18 jars", written_at=9),
        Attachment("quoted part of the message from Bo", "18 jars", written_at=9),
    )
    assert await adapter.download(message.uploads[0], 100) == b"a,b"


async def test_a_quote_from_another_chat(telegram, heard):
    origin = {"type": "channel", "date": 1, "message_id": 5, "chat": {"id": -9, "type": "channel", "title": "News"}}
    telegram.say("true?", quote="Rates fell", external_reply={"origin": origin})
    [message] = await heard()
    assert message.quotes == (Attachment("quoted part of the message from News", "Rates fell", written_at=1),)


async def test_a_topic_is_a_thread_and_its_root_is_no_reply(telegram, heard):
    topic = telegram.open_topic(GROUP)
    root = {"message_id": topic, "date": 1, "chat": {"id": GROUP, "type": "supergroup"}, "from": telegram.me}
    root["forum_topic_created"] = {"name": "Opened by the bot", "icon_color": 1}
    telegram.say("lunch?", chat=GROUP, topic=topic, reply_to_message=root)
    [message] = await heard()
    assert message.place == Place("telegram", str(GROUP), str(topic))
    assert not message.addressed and not message.quotes


async def test_a_forward_is_a_quote_and_never_a_command(telegram, heard):
    telegram.say("/forget @mullover_bot", forward_from="Eve")
    telegram.say("/forget @mullover_bot", forward_from="Eve", chat=GROUP)
    private, group = sorted(await heard(), key=lambda message: not message.place.private)
    assert private.text == group.text == ""
    assert private.quotes == (Attachment("forwarded message from Eve", "/forget @mullover_bot", written_at=1),)
    assert private.addressed and private.expects_more and private.continues
    assert not group.addressed


async def test_only_a_forwards_own_comment_waits_for_it(telegram, heard):
    telegram.say("Is this right?")
    telegram.say("2+2=5", forward_from="Eve")
    telegram.say("long ago", user=43, date=1)
    telegram.say("2+2=5", user=43, forward_from="Eve")
    telegram.say("someone else", user=44, chat=GROUP)
    telegram.say("2+2=5", user=45, chat=GROUP, forward_from="Eve")
    waiting = {message.text: message.expects_more for message in await heard() if not message.continues}
    assert waiting == {"Is this right?": True, "long ago": False, "someone else": False}


async def test_a_split_paste_expects_more(telegram, heard):
    for text in ("x" * 4096, "😀" * 2000, "x" * 2000):
        telegram.say(text)
    assert [(each.expects_more, each.continues) for each in await heard()] == [(True, False)] * 2 + [(False, False)]


async def test_an_album_gives_each_largest_photo(telegram, adapter, heard):
    telegram.say("Compare these", photo=b"one", album=1)
    telegram.say(photo=b"two", album=1)
    messages = await heard()
    assert [message.text for message in messages] == ["Compare these", ""]
    assert all(message.expects_more and message.continues for message in messages)
    assert [await adapter.download(message.uploads[0], 100) for message in messages] == [b"one", b"two"]


async def test_a_caption_can_be_a_command(telegram, heard):
    telegram.say("/eval@mullover_bot --limit 5", chat=GROUP, document=("题目.csv", b"question,answer"))
    [message] = await heard()
    [upload] = message.uploads
    assert (message.text, message.addressed) == ("/eval --limit 5", True)
    assert (upload.name, upload.size, upload.media_type) == ("题目.csv", 15, "text/csv")


@pytest.mark.parametrize(
    ("fields", "media_type"),
    [
        ({"voice": FILE}, "audio/ogg"),
        ({"video_note": FILE | {"length": 1}}, "video/mp4"),
        ({"audio": FILE | {"mime_type": "audio/flac"}}, "audio/flac"),
        ({"location": {"latitude": 1, "longitude": 2}}, "application/x-telegram-location"),
        (
            {"sticker": FILE | {"type": "regular", "width": 1, "height": 1, "is_animated": False, "is_video": False}},
            "application/x-telegram-sticker",
        ),
    ],
)
async def test_what_cannot_be_read_still_arrives_with_its_type(telegram, heard, fields, media_type):
    telegram.say(**fields)
    [message] = await heard()
    assert [upload.media_type for upload in message.uploads] == [media_type]


async def test_an_edit_is_marked_as_one_and_a_service_message_is_dropped(telegram, heard):
    first = telegram.say("first")
    await heard()
    telegram.reword(42, first, "reworded")
    telegram.say(chat=GROUP, new_chat_members=[telegram.me])
    assert [(message.text, bool(message.edited_at)) for message in await heard()] == [
        ("first", False),
        ("reworded", True),
    ]


async def test_check_as_a_reply_brings_the_message_and_its_file_or_just_the_marked_passage(telegram, heard):
    claim = telegram.say("Net 100, gross 120", chat=GROUP, user=7, name="Ana", document=("costs.csv", b"100"))
    telegram.say("/check@mullover_bot", chat=GROUP, reply_to=claim)
    telegram.say("/check", chat=GROUP, reply_to=claim, quote="gross 120")
    _, whole, passage = await heard()
    assert (whole.text, whole.addressed, whole.uploads[0].name) == ("/check", True, "costs.csv")
    assert [(quote.name, quote.text) for quote in whole.quotes] == [("message from Ana", "Net 100, gross 120")]
    assert [quote.text for quote in passage.quotes] == ["gross 120"]


async def test_formatting_that_carries_meaning_is_written_out(telegram, heard):
    text = "😀 see this, 18 20 jars\nx = 1"
    entities = [
        entity(text, "this", "text_link", url="https://example.org/a"),
        entity(text, "this", "bold"),
        entity(text, "18", "strikethrough"),
        entity(text, "x = 1", "pre"),
    ]
    telegram.say(text, entities=entities)
    [message] = await heard()
    assert message.text == "😀 see this (https://example.org/a), ~~18~~ 20 jars\n```\nx = 1\n```"


async def test_a_rich_message(telegram, heard):
    mention = {"type": "mention", "text": "@mullover_bot", "username": "mullover_bot"}
    item = {
        "label": "1.",
        "blocks": [{"type": "paragraph", "text": {"type": "url", "text": "a", "url": "https://a.b"}}],
    }
    blocks = [
        {"type": "paragraph", "text": [mention, " check 2", {"type": "superscript", "text": "10"}]},
        {"type": "divider"},
        {"type": "table", "cells": [[{"text": "jars"}, {"text": {"type": "bold", "text": "18"}}]]},
        {"type": "details", "summary": "More", "blocks": [{"type": "list", "items": [item]}]},
        {"type": "mathematical_expression", "expression": r"\frac{1}{2}"},
    ]
    telegram.say(chat=GROUP, rich_message={"blocks": blocks})
    [message] = await heard()
    assert message.addressed
    assert message.text == "check 2^(10)\n\njars | 18\n\nMore\n1. a (https://a.b)\n\n$\\frac{1}{2}$"


async def test_bots_anonymous_admins_and_channels_are_flagged(telegram, heard):
    telegram.say("@mullover_bot hi", chat=GROUP, user=9, bot=True, language="de")
    telegram.say("/eval", chat=GROUP, anonymous=True)
    telegram.say("/eval", chat=GROUP, sender_chat={"id": -7, "type": "channel", "title": "News"})
    assert [message.sender for message in await heard()] == [
        Person("telegram:9", "User 9", bot=True),
        Person(f"telegram:{GROUP}", "Team", anonymous=True),
        Person("telegram:-7", "News", anonymous=True),
    ]
