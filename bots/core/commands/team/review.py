"""/team: an admin goes through the candidates, and exports the accepted ones."""

from functools import partial

from agent.text.escaping import fenced
from agent.text.language import Language, Phrase
from bots.core.commands.command import ADMINS_ONLY, ButtonCall, Command, CommandCall
from bots.core.delivery.reply import Button, File, Reply
from bots.service.audience import ADMINS, Audience
from bots.service.evals.planning.datasets import exported, team_dataset
from storage.evals.candidates import Candidates, Stage

LONGEST_SHOWN = 1500  # characters; a question comes after its context, so its end is what is shown

COUNTS = Phrase(
    "**The team's benchmark**: {accepted} accepted, {waiting} to review.",
    "**团队题库**：已收录 {accepted} 题，待审 {waiting} 题。",
)
CANDIDATE = Phrase(
    "Candidate {id}:\n{question}\n{source} `{person}`:\n{answer}",
    "候选 {id}：\n{question}\n`{person}` {source}：\n{answer}",
)
CORRECTED = Phrase("The right answer, according to", "给出的正确答案")
CONFIRMED = Phrase("My answer, with a 👍 from", "点赞的回答")
USAGE = Phrase(
    "`/eval team` runs the accepted ones, `/team export` sends them as a file, and `/team drop ID` takes one out.",
    "`/eval team` 运行已收录的题目，`/team export` 导出为文件，`/team drop 编号` 移除一题。",
)
FROM_ELSEWHERE = Phrase(
    "They come from other chats, so send /team in a private chat with me.",
    "它们来自其他聊天，请在与我的私聊中发送 /team。",
)
EXPORT_IN_PRIVATE = Phrase(
    "The export holds questions from every chat, so ask for it in a private chat with me.",
    "导出文件包含所有聊天中的问题，请在与我的私聊中导出。",
)
REWORD = Phrase(
    "`/team accept {id} ANSWER` accepts it with another answer.", "`/team accept {id} 答案` 可以改用别的答案收录。"
)
NO_SUCH = Phrase(
    "There is no such candidate. `/team export` shows the ids.", "没有这个候选。`/team export` 可查看编号。"
)
EXPORTED = Phrase("Questions exported: {count}.", "已导出 {count} 题。")
ACCEPT = Phrase("Accept", "收录")
DROP = Phrase("Drop", "舍弃")


async def team(call: CommandCall) -> str | None:
    candidates = call.bot.store.candidates
    verb, *rest = call.arguments.split(maxsplit=2) or [""]
    match verb.lower(), rest:
        case "", []:
            pass
        case "export", []:
            return await _export(call)
        case "accept" | "drop" as verb, [number, *answer] if number.isdecimal() and len(number) < 19:
            if not await _decide(candidates, int(number), Stage.ACCEPTED if verb == "accept" else Stage.DROPPED):
                return NO_SUCH(call.language)
            if answer and verb == "accept":
                await candidates.update(int(number), answer=answer[0])
        case _:
            return USAGE(call.language)
    await call.response.show(await _next_to_review(candidates, call.audience, call.language))
    return None


async def _pressed(call: ButtonCall, stage: Stage) -> str | None:
    if not call.admin:
        return ADMINS_ONLY(call.language, id=call.press.sender.id)
    await _decide(call.bot.store.candidates, call.number, stage)
    await call.follow(await _next_to_review(call.bot.store.candidates, call.audience, call.language), in_place=True)
    return None


async def _decide(candidates: Candidates, candidate_id: int, stage: Stage) -> bool:
    candidate = await candidates.get(candidate_id)
    if candidate is None or candidate.stage in (Stage.NEEDS_ANSWER, Stage.NEEDS_CONSENT):
        return False
    if stage == Stage.ACCEPTED:  # a question has one right answer, so this one replaces any that was accepted before
        for rival in await candidates.of_message(candidate.message_id):
            if rival.stage == Stage.ACCEPTED:
                await candidates.update(rival.id, stage=Stage.DROPPED)
    await candidates.update(candidate_id, stage=stage)
    return True


async def _next_to_review(candidates: Candidates, audience: Audience, language: Language) -> Reply:
    waiting = await candidates.in_stage(Stage.PROPOSED)
    counts = COUNTS(language, accepted=len(await candidates.in_stage(Stage.ACCEPTED)), waiting=len(waiting))
    first = next((each for each in waiting if audience.may_see(each.chat, ADMINS)), None)
    if first is None:
        return Reply(f"{counts}\n\n{(FROM_ELSEWHERE if waiting else USAGE)(language)}")
    shown = CANDIDATE(
        language,
        id=first.id,
        question=_end_of("\n".join((first.question, *(f"📎 {file.name}" for file in first.files)))),
        source=(CORRECTED if first.corrected else CONFIRMED)(language),
        person=first.person,
        answer=_end_of(first.answer or ""),
    )
    buttons = (Button(ACCEPT(language), f"accept:{first.id}"), Button(DROP(language), f"drop:{first.id}"))
    return Reply(f"{counts}\n\n{shown}\n\n{REWORD(language, id=first.id)}", buttons=buttons)


def _end_of(text: str) -> str:
    return fenced(text if len(text) <= LONGEST_SHOWN else "…" + text[-LONGEST_SHOWN:])


async def _export(call: CommandCall) -> str:
    if not call.audience.may_see(ADMINS):
        return EXPORT_IN_PRIVATE(call.language)
    items = (await team_dataset(call.bot.store)).items
    await call.response.courier.upload([File(*await exported(call.bot.store, items))])
    return EXPORTED(call.language, count=len(items))


COMMANDS = (
    Command(
        "team",
        "[export|accept ID [ANSWER]|drop ID]",
        Phrase("Review the team's own benchmark", "审核团队题库"),
        team,
        admins_only=True,
    ),
)
ACTIONS = {"accept": partial(_pressed, stage=Stage.ACCEPTED), "drop": partial(_pressed, stage=Stage.DROPPED)}
