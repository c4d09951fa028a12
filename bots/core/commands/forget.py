"""/forget: erasing everything that is stored of a person's words."""

from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from bots.core.commands.command import ButtonCall, Command, CommandCall, admins_only, refusal
from bots.core.commands.people import BAD_ID, read_id
from bots.core.delivery.reply import Button, Reply
from bots.core.jobs.backlog import job_for
from bots.service import erasing
from storage.erasure import USAGE_KEPT_SECONDS, Erased

ARE_YOU_SURE = Phrase(
    "This erases all that I have stored from {whom}: questions, answers, traces, files, private instructions, "
    "documents added to the library, and whatever went into the team's benchmark. "
    "It cannot be undone. Messages in the chat itself stay.",
    "这会删除我保存的来自{whom}的全部内容：提问、回答、推理过程、文件、私聊中的长期指示、"
    "添加到资料库的文档，以及提供给团队题库的内容。"
    "删除后无法恢复。聊天里的消息本身不受影响。",
)
YOU = Phrase("you", "你")
ERASE = Phrase("Erase it all", "全部删除")
ERASED = Phrase(
    "Erased. Working copies of the files go within a minute, or when a stopped worker next starts. What remains:",
    "已删除。文件的工作副本会在一分钟内清除；已停止的进程会在下次启动时清除。仍然保留的有：",
)
FILES_LEFT = Phrase(
    "Files that someone else sent too, or that an eval holds, until those are erased: {count:,}.",
    "别人也发送过或评测仍在使用的文件 {count:,} 个，直到那些内容被删除。",
)
RUNS_LEFT = Phrase(
    "The datasets that were uploaded for these eval runs, until the runs are erased by age: {runs}.",
    "为第 {runs} 次评测上传的数据集，直到评测因过期被删除。",
)
ALWAYS_LEFT = (
    Phrase(
        "The messages in the chat itself, mine too. Asked in a Slack thread, I read what still stands in it.",
        "聊天里的消息本身，包括我的回复。有人在 Slack 话题中提问时，我会读取其中仍在的消息。",
    ),
    Phrase(
        "What other people wrote or forwarded, and my answers to them that share no word or file with what was erased.",
        "别人写下或转发的内容，以及我给他们的、与已删除内容没有相同词语或文件的回答。",
    ),
    Phrase(
        "The id, in {days} days of token counts, in the list of who may ask, and in an eval's schedule or history.",
        "ID：见于 {days} 天内的 token 用量、使用名单，以及评测计划和方案更改记录。",
    ),
    Phrase(
        "Instructions for a group or the whole bot, backups, exported reports, and what the model's provider keeps.",
        "为群或整个机器人设置的长期指示、备份、已导出的报告，以及模型服务商保存的内容。",
    ),
)
NOT_YOURS = Phrase("Only the person who sent /forget can confirm it.", "只有发送 /forget 的人可以确认。")
EXPIRED = Phrase("That request is gone. Send /forget again.", "这个请求已失效，请重新发送 /forget。")


async def forget(call: CommandCall) -> Reply:
    person = read_id(call.place, call.arguments) if call.arguments else call.sender.id
    if person is None:
        return refusal(BAD_ID(call.language, word=literal(call.arguments)), call.language)
    if person != call.sender.id and not call.admin:
        return admins_only(call.sender, call.language)
    button = Button(ERASE(call.language), f"forget:{call.message.id}")
    whom = YOU(call.language) if person == call.sender.id else f"`{person}`"
    return Reply(ARE_YOU_SURE(call.language, whom=whom), buttons=(button,), language=call.language)


async def confirm(call: ButtonCall) -> str | None:
    request = await call.bot.store.messages.get(call.number)
    if request is None or request.stopped or not request.incoming.text.startswith("/forget"):
        return EXPIRED(call.language)
    if request.incoming.sender.id != call.press.sender.id:
        return NOT_YOURS(call.language)
    named = request.incoming.text.removeprefix("/forget").strip()
    person = read_id(request.incoming.place, named) if named and call.admin else call.press.sender.id
    erased = await erasing.forget(call.bot.store, person or call.press.sender.id)
    await call.backlog.jobs.erase([job_for(*message) for message in erased.messages])
    await call.follow(Reply(_what_remains(erased, request.language), language=request.language), in_place=True)
    return None


def _what_remains(erased: Erased, language: Language) -> str:
    left = [FILES_LEFT(language, count=erased.files_left)] if erased.files_left else []
    left += [RUNS_LEFT(language, runs=", ".join(map(str, erased.runs_left)))] if erased.runs_left else []
    left += (each(language, days=USAGE_KEPT_SECONDS // 86400) for each in ALWAYS_LEFT)
    return "\n- ".join((ERASED(language), *left))


COMMANDS = (
    Command(
        "forget", "[ID]", Phrase("Erase what is stored from you", "删除已保存的你的内容"), forget, strangers_too=True
    ),
)
