import traceback
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from bots.core.delivery.outlet import MessageGone, PlatformError, RateLimited, TooLarge, Unreachable
from bots.core.delivery.reply import Button, File, Reply, Trace, TraceStep
from bots.slack import api, diagnosis, transfers
from bots.slack.adapter import Slack
from bots.slack.incoming.checking import SHORTCUT
from bots.slack.transfers import is_slacks
from storage.types import Incoming, Person, Place, Upload
from tests.fakes.loopback import eventually
from tests.fakes.slack import BOT_TOKEN, Ephemeral, FakeSlack, Fault, SharedFile

THREAD = Place("slack", "C1", "1.1")
QUESTION = Incoming(THREAD, "1.1", Person("slack:U1"), "What is\n6 times 7?", 1.1)
FULL_TRACE = Button("Full trace", "trace:7")
TRACE = Trace("How it was solved", (TraceStep("1. Attempt", "Six sevens"),), "2 s", FULL_TRACE)
ANSWER = Reply("It is 42, as a<b & <!channel> know", "Checked by code", TRACE, (FULL_TRACE,))


async def post(bot, reply=ANSWER, place=THREAD):
    [page] = bot.render(reply)
    return await bot.post(place, page)


def upload_of(file):
    return Upload(file["name"], file["url_private_download"], file["size"], file["mimetype"])


async def test_a_placeholder_becomes_the_answer(slack, bot):
    ts = await post(bot, Reply("Thinking"))
    await bot.edit(THREAD, ts, bot.render(ANSWER)[0])
    [message] = slack.messages("C1", "1.1")
    assert message.history[0].text == "Thinking"
    assert ANSWER.text in message.text
    assert "Six sevens" in message.text

    posted, updated = (call.params for call in slack.calls)
    assert (posted["unfurl_links"], posted["unfurl_media"]) == (False, False)
    assert (posted["parse"], posted["link_names"]) == (updated["parse"], updated["link_names"]) == ("none", False)


async def test_without_containers_the_trace_is_behind_its_button(slack, bot):
    slack.reject_containers = True
    await post(bot)
    [message] = slack.messages("C1", "1.1")
    assert "Six sevens" not in message.text
    assert "Full trace" in message.buttons


async def test_rejected_blocks_give_way_to_plain_text_and_the_old_ones_go(slack, bot):
    ts = await post(bot, Reply("Thinking"))
    slack.fault = lambda method, params: Fault(error="invalid_blocks") if params["blocks"] else None
    await bot.edit(THREAD, ts, bot.render(ANSWER)[0])
    [message] = slack.messages("C1", "1.1")
    assert message.blocks == []
    assert ANSWER.text in message.text
    assert "<!channel>" not in message.history[-1].fallback


@pytest.mark.parametrize(
    ("fault", "kind", "advice"),
    [
        (Fault(retry_after=28), RateLimited, "28 s"),
        (Fault(status=500), Unreachable, "Try again"),
        (Fault(error="internal_error"), Unreachable, "Try again"),
        (Fault(drop=True), Unreachable, "network"),
        (Fault(status=404), PlatformError, "SLACK_API_URL"),
        (Fault(error="not_in_channel"), PlatformError, "/invite"),
        (Fault(error="token_revoked"), PlatformError, "SLACK_BOT_TOKEN"),
        (Fault(error="is_archived"), PlatformError, "is_archived"),
    ],
)
async def test_a_failure_is_translated_and_not_retried(slack, bot, fault, kind, advice):
    slack.fault = lambda method, params: fault
    with pytest.raises(kind, match=advice) as failure:
        await post(bot)
    assert isinstance(failure.value, Unreachable) == issubclass(kind, Unreachable)
    assert BOT_TOKEN not in "".join(traceback.format_exception(failure.value))
    assert len(slack.calls) == 1


async def test_a_post_whose_reply_was_lost_is_not_repeated(slack, bot):
    await post(bot, Reply("Warms the connection"), Place("slack", "C2"))
    slack.fault = lambda method, params: Fault(drop=True, after=True)
    with pytest.raises(Unreachable):
        await post(bot)
    assert len(slack.messages("C1", "1.1")) == 1


async def test_a_call_that_hangs_has_a_deadline(slack, bot, monkeypatch):
    monkeypatch.setattr(api, "DEADLINE", 0.05)
    slack.fault = lambda method, params: Fault(hang=600)
    with pytest.raises(Unreachable, match="TimeoutError"):
        await post(bot)


async def test_editing_a_deleted_message(slack, bot):
    ts = await post(bot)
    slack.delete(slack.messages("C1", "1.1")[0])
    with pytest.raises(MessageGone):
        await bot.edit(THREAD, ts, bot.render(ANSWER)[0])


@pytest.mark.parametrize("call", ["post", "edit", "upload"])
def test_a_429_pauses_one_chat_and_the_workspace_shares_a_limit(bot, call):
    here, there = bot.paces(THREAD, call), bot.paces(Place("slack", "C2"), call)
    assert (here[0].key, there[0].key) == ("slack:C1", "slack:C2")
    assert here[1] == there[1]


async def test_uploads_arrive_together(slack, bot):
    await bot.upload(THREAD, [File("chart.png", b"\x89PNG"), File("results.json", b"[]")])
    assert slack.files == [
        SharedFile("C1", "1.1", "chart.png", b"\x89PNG"),
        SharedFile("C1", "1.1", "results.json", b"[]"),
    ]
    assert len(slack.calls_to("files.completeUploadExternal")) == 1


async def test_a_download_that_stalls_is_given_up_as_soon_as_a_call(slack, bot, monkeypatch):
    monkeypatch.setattr(transfers, "DEADLINE", 0.2)
    slack.fault = lambda method, params: Fault(hang=60) if method == "download" else None
    with pytest.raises(Unreachable, match="SocketTimeoutError"):
        await bot.download(upload_of(slack.store_file("notes.txt", b"text")), 1000)


async def test_a_download_stops_at_the_limit(slack, bot):
    file = upload_of(slack.store_file("page.html", b"<html>0123"))
    with pytest.raises(TooLarge):
        await bot.download(file, 9)
    assert slack.calls == []
    with pytest.raises(TooLarge):
        await bot.download(replace(file, size=None), 9)
    assert await bot.download(file, 10) == b"<html>0123"


@pytest.mark.parametrize("name", ["notes.txt", "page.html"])
async def test_the_login_page_is_not_the_file(slack, bot, name):
    slack.scopes.remove("files:read")
    with pytest.raises(PlatformError, match="files:read"):
        await bot.download(upload_of(slack.store_file(name, b"text")), 1000)


async def test_a_file_that_is_kept_elsewhere_is_not_fetched(slack, bot):
    async with FakeSlack() as elsewhere:
        with pytest.raises(PlatformError, match="not stored in Slack"):
            await bot.download(upload_of(elsewhere.store_file("sheet.csv", b"1")), 1000)
    assert elsewhere.calls == []


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.txt", True),
        ("http://files.slack.com/a.txt", False),
        ("https://files.slack.com.example.test/a.txt", False),
        ("https://files.slack.com@example.test/a.txt", False),
        ("https://notslack.com/a.txt", False),
        ("https://[broken", False),
        ("", False),
    ],
)
def test_which_addresses_may_see_the_token(url, trusted):
    assert is_slacks(url, "https://slack.com/api/") == trusted


@pytest.mark.parametrize("place", [THREAD, Place("slack", "C1"), Place("slack", "D1", private=True)])
async def test_a_press_is_in_the_place_of_its_question_and_a_note_is_private(slack, bot, reception, heard, place):
    ts = await post(bot, place=place)
    slack.say("people talk under the answer", channel=place.chat, thread=place.thread or ts)
    slack.add_user("U2", team="T2")
    reception.outcome = "Only the asker <may>"
    slack.press(slack.messages(place.chat, place.thread)[0], "Full trace", user="U2")

    notes = await eventually(lambda: slack.ephemerals)
    assert notes == [Ephemeral(place.chat, place.thread or None, "U2", "Only the asker <may>")]
    [press] = reception.presses
    assert (press.place, press.action, press.message_id) == (place, "trace:7", ts)
    assert (press.sender.id, press.sender.external) == ("slack:U2", True)


async def press_for(trace, slack, bot, reception):
    await post(bot)
    reception.outcome = trace
    slack.press(slack.messages("C1", "1.1")[0], "Full trace")


async def test_a_trace_opens_in_a_modal(slack, bot, reception, heard):
    await press_for(TRACE, slack, bot, reception)
    [modal] = await eventually(lambda: slack.modals)
    assert (modal.user, "Six sevens" in modal.text, slack.files) == ("U1", True, [])


async def test_a_trace_too_long_for_its_modal_is_also_a_file(slack, bot, reception, heard):
    long = replace(TRACE, steps=tuple(TraceStep(f"{number}. Attempt", "word " * 500) for number in range(110)))
    await press_for(long, slack, bot, reception)
    [file] = await eventually(lambda: slack.files)
    assert (file.content.decode(), len(slack.modals)) == (long.as_markdown(), 1)


async def test_a_trace_whose_modal_fails_is_a_file(slack, bot, reception, heard):
    slack.fault = lambda method, params: Fault(error="expired_trigger_id") if method == "views.open" else None
    await press_for(TRACE, slack, bot, reception)
    assert await eventually(lambda: slack.files) == [SharedFile("C1", "1.1", "trace.md", TRACE.as_markdown().encode())]


async def test_prompts_are_suggested_in_the_language_of_whoever_opens_the_messages_tab(slack, heard):
    slack.add_user("U2", locale="zh-CN")
    slack.event({"type": "app_home_opened", "tab": "messages", "user": "U2", "channel": "D2"})
    slack.event({"type": "app_home_opened", "tab": "messages", "user": "U1", "channel": "D1"})
    await eventually(lambda: len(slack.prompts) == 2)
    assert slack.prompts["D2", None][0] == "9.8 和 9.11 哪个大？"
    assert slack.prompts["D1", None][0] == "Which is larger, 9.8 or 9.11?"


async def test_a_thread_becomes_a_session_named_for_its_question(slack, bot):
    at_top_level = replace(QUESTION, place=Place("slack", "D1", private=True))
    for question, busy in ((QUESTION, True), (QUESTION, False), (at_top_level, True)):
        await bot.set_activity(question, busy=busy)
    assert slack.sessions == {("C1", "1.1"): ["processing", "active"]}
    assert slack.titles == {("C1", "1.1"): "What is 6 times 7?"}


async def test_an_app_that_is_no_agent_goes_without_sessions(slack, bot):
    slack.is_agent = False
    for busy in (True, False):
        await bot.set_activity(QUESTION, busy=busy)
    assert len(slack.calls) == len(slack.calls_to("agents.sessions.setStatus")) == 1


@pytest.mark.parametrize("fault", [Fault(status=500), Fault(retry_after=0)])
async def test_a_session_is_ended_through_a_passing_failure(slack, bot, fault):
    slack.fault = lambda method, params: None if slack.calls else fault
    await bot.set_activity(QUESTION, busy=False)
    assert slack.sessions["C1", "1.1"] == ["active"]


@pytest.mark.parametrize(
    ("fault", "calls"),
    [(Fault(error="missing_scope"), 1), (Fault(error="invalid_thread_ts"), 3), (Fault(status=500), 3)],
)
async def test_activity_fails_quietly_and_rests_where_the_workspace_lacks_it(slack, bot, fault, calls):
    slack.fault = lambda method, params: fault
    for _ in range(3):
        await bot.set_activity(QUESTION, busy=True)
    assert len(slack.calls) == calls


@pytest.mark.parametrize(
    "fault",
    [*(Fault(error=code) for code in ("not_authorized", "no_permission", "user_not_found")), Fault(retry_after=60)],
)
async def test_one_threads_refusal_costs_no_other_its_session(slack, bot, fault):
    refused, later = (replace(QUESTION, place=Place("slack", "C2", thread)) for thread in ("2.1", "3.1"))
    slack.fault = lambda method, params: fault if params["thread_ts"] == "2.1" else None
    for question, busy in ((QUESTION, True), (refused, True), (later, True), (QUESTION, False)):
        await bot.set_activity(question, busy=busy)
    assert slack.sessions == {("C1", "1.1"): ["processing", "active"], ("C2", "3.1"): ["processing"]}


async def test_a_running_session_is_ended_though_sessions_have_been_turned_off_since(slack, bot):
    await bot.set_activity(QUESTION, busy=True)
    slack.fault = lambda method, params: Fault(error="feature_disabled") if params["status"] == "processing" else None
    await bot.set_activity(replace(QUESTION, place=Place("slack", "C2", "2.1")), busy=True)
    await bot.set_activity(QUESTION, busy=False)
    assert slack.sessions["C1", "1.1"] == ["processing", "active"]


async def test_a_session_is_ended_after_the_pause_that_slack_asks_for_and_nobody_waits(slack, bot, monkeypatch):
    monkeypatch.setattr("bots.slack.assistant.PATIENCE_TO_END", 0)
    slack.fault = lambda method, params: None if slack.calls else Fault(retry_after=0.3)
    await bot.set_activity(QUESTION, busy=False)
    assert not slack.sessions
    await eventually(lambda: slack.sessions["C1", "1.1"] == ["active"])
    assert slack.calls[1].at - slack.calls[0].at >= 0.3


async def test_a_page_with_only_the_status_may_replace_a_blank(slack, bot):
    _, last = bot.render(replace(ANSWER, text="word " * 798))
    await bot.edit(THREAD, await post(bot, Reply("…")), last)
    [message] = slack.messages("C1", "1.1")
    assert (message.text.splitlines()[0], list(message.buttons)) == ("Checked by code", ["Full trace"])


async def test_an_edit_refused_for_its_kind_of_blocks_keeps_its_status(slack, bot):
    ts = await post(bot, Reply("Thinking"))
    slack.fault = lambda method, params: Fault(error="block_mismatch") if params["blocks"] else None
    await bot.edit(THREAD, ts, bot.render(ANSWER)[0])
    assert "Checked by code" in slack.messages("C1", "1.1")[0].text


async def test_diagnosis_names_a_missing_scope(slack, bot):
    assert [finding.ok for finding in await bot.diagnose()] == [True] * 3
    slack.scopes.remove("files:read")
    [problem] = [finding for finding in await bot.diagnose() if not finding.ok]
    assert "Add files:read (for reading attachments) under" in problem.detail


async def test_diagnosis_names_each_bad_token(slack):
    bot = Slack("xoxb-wrong", app_token="xapp-wrong", api_url=slack.url)
    bot_token, app_token = await bot.diagnose()
    await bot.aclose()
    assert (bot_token.ok, "SLACK_BOT_TOKEN" in bot_token.detail) == (False, True)
    assert (app_token.ok, "SLACK_APP_TOKEN" in app_token.detail) == (False, True)


def test_the_manifest_asks_for_the_scopes_that_diagnosis_checks():
    manifest = yaml.safe_load((Path(__file__).parents[3] / "docs/slack-manifest.yaml").read_text())
    assert manifest["oauth_config"]["scopes"]["bot"] == list(diagnosis.SCOPES)
    assert "agent_session_stopped" in manifest["settings"]["event_subscriptions"]["bot_events"]
    assert [shortcut["callback_id"] for shortcut in manifest["features"]["shortcuts"]] == [SHORTCUT]
