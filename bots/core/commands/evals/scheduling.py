"""/eval schedule: running a baseline again every day or week.

A schedule that falls due sends the bot `/eval schedule now ID`, keyed by that moment. A message is stored only once
under a key, so it runs once however many workers notice, and then lasts as any command does.
"""

import re
import time
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from functools import partial

from agent.evals.report import figures
from agent.evals.types import Terms
from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.text.money import money
from bots.core.bot import Bot
from bots.core.commands.command import CommandCall
from bots.core.commands.evals.services import planner_for, runs_for
from bots.core.jobs.backlog import Backlog
from bots.core.jobs.queue import Job, Queue
from bots.service.evals.command.arguments import Arguments
from bots.service.evals.wording import EvalError, Wording
from storage.evals.runs import StoredRun
from storage.evals.schedules import Schedule, Timetable
from storage.messages import MessageKind

SCHEDULES = "schedules"
USUAL_TIME = "09:00"
ROOM = 2  # the usual cap is this many times what the baseline cost
LEAST_CAP = 0.01
DAYS = (
    Phrase("Monday", "周一"),
    Phrase("Tuesday", "周二"),
    Phrase("Wednesday", "周三"),
    Phrase("Thursday", "周四"),
    Phrase("Friday", "周五"),
    Phrase("Saturday", "周六"),
    Phrase("Sunday", "周日"),
)

HOW = Phrase(
    "{command} schedule daily RUN repeats a finished run and reports a fall. It also takes weekly, a day, "
    "a time such as 07:30, --max-cost and --fail-under. {command} schedule off ID ends one.",
    "{command} schedule daily RUN 会定期重跑一次已完成的评测，并在退步时提醒。也可以写 weekly、星期几、"
    "时间（如 07:30）、--max-cost 和 --fail-under。{command} schedule off ID 可取消计划。",
)
NO_SCHEDULES = Phrase("Nothing is scheduled.", "还没有定期评测。")
NO_SUCH = Phrase(
    "There is no such schedule. {command} schedule lists them.", "没有这个计划。{command} schedule 可查看。"
)
LINE = Phrase(
    "**Schedule {id}** · {dataset} against run {run} · {day} at {time} · {cap} · next on {due:%Y-%m-%d}",
    "**计划 {id}** · {dataset}，基线为第 {run} 次评测 · {day} {time} · {cap} · 下次：{due:%Y-%m-%d}",
)
EVERY_DAY = Phrase("daily", "每天")
CAP = Phrase("at most {cap} a run", "每次最多 {cap}")
NO_CAP = Phrase("no cost cap, since a model has no prices", "模型没有价格，无法设定费用上限")
QUIET = Phrase(
    "Each run posts one line here, unless the score falls by more than noise.",
    "每次只在这里发一行结果；得分下降超出随机波动时才发详细报告。",
)
ENDED = Phrase("Schedule {id} is off.", "计划 {id} 已取消。")
NO_LONGER_ADMIN = Phrase(
    "Schedule {id} is off, because whoever set it is no longer an admin.",
    "设定计划 {id} 的人已不是管理员，该计划已取消。",
)

_TIME = re.compile(r"([01]?\d|2[0-3])[:：]([0-5]\d)", re.ASCII)
_WEEKDAYS = {name: place for place, day in enumerate(DAYS) for name in (day.en.lower(), day.en[:3].lower(), day.zh)}


def runs_now(arguments: Arguments) -> bool:
    return arguments.verb == "schedule" and arguments.words == ("now",)


async def schedule(call: CommandCall, arguments: Arguments) -> str:
    say = Wording(call.language).say
    match [word.lower() for word in arguments.words]:
        case [] if not arguments.runs:
            lines = [await _line(call, each) for each in (await _schedules(call)).values()]
            return "\n\n".join((*(lines or [say(NO_SCHEDULES)]), literal(say(HOW))))
        case ["off" | "stop" | "cancel" | "remove"]:
            ended = await _named(call, arguments)
            await call.bot.store.schedules.remove(ended)
            return say(ENDED, id=ended.id)
        case ["daily" | "weekly" as every, *words]:
            return await _set(call, arguments, every, words)
    raise EvalError(HOW)


async def _set(call: CommandCall, arguments: Arguments, every: str, words: list[str]) -> str:
    runs, planner = runs_for(call), planner_for(call)
    pinned = {name.lower(): run.id for name, run in (await runs.pinned()).items()}
    timetable = _timetable(every, [word for word in words if word not in pinned])
    named = arguments.runs or [pinned[word] for word in words if word in pinned] or list(pinned.values())
    if len(named) != 1:
        raise EvalError(HOW)
    run = await runs.get(named[0])
    terms = await planner.checked(arguments.terms, run.record.arms, ())
    await runs.pin(run)
    if terms.max_cost is None and not planner.unpriced(run.record.arms):
        cost = sum(arm.usage.cost or 0 for arm in (await runs.summary(run)).arms)
        terms = replace(terms, max_cost=max(ROOM * cost, LEAST_CAP))
    due = next_time(timetable, time.time(), call.bot.settings.timezone)
    made = await call.bot.store.schedules.set(
        run.record.dataset, call.message.incoming, timetable=timetable, terms=terms, language=call.language, due=due
    )
    return f"{await _line(call, made)}\n\n{QUIET(call.language)}"


def _timetable(every: str, words: list[str]) -> Timetable:
    days = [_WEEKDAYS[word] for word in words if word in _WEEKDAYS]
    clock, *others = [word for word in words if word not in (*_WEEKDAYS, "at", "on")] or [USUAL_TIME]
    if not (match := _TIME.fullmatch(clock)) or others or len(days) > (every == "weekly"):
        raise EvalError(HOW)
    return Timetable(int(match[1]), int(match[2]), next(iter(days), 0) if every == "weekly" else None)


def next_time(timetable: Timetable, after: float, zone: tzinfo | None) -> int:
    """By the clock on the wall, so it keeps its hour when daylight saving begins or ends."""
    moment = datetime.fromtimestamp(after, zone)
    moment = moment.replace(hour=timetable.hour, minute=timetable.minute, second=0, microsecond=0, fold=0)
    while moment.timestamp() <= after or timetable.weekday not in (None, moment.weekday()):
        moment += timedelta(days=1)
    return int(moment.timestamp())


async def _line(call: CommandCall, schedule: Schedule) -> str:
    say, timetable, cap = Wording(call.language).say, schedule.timetable, schedule.terms.max_cost
    return say(
        LINE,
        id=schedule.id,
        dataset=literal(figures.one_line(schedule.dataset)),
        run=(await call.bot.store.baselines.all())[schedule.dataset],
        day=EVERY_DAY if timetable.weekday is None else DAYS[timetable.weekday],
        time=f"{timetable.hour:02}:{timetable.minute:02}",
        cap=literal(say(CAP, cap=money(cap))) if cap else NO_CAP,
        due=datetime.fromtimestamp(schedule.due, call.bot.settings.timezone),
    )


async def _schedules(call: CommandCall) -> dict[int, Schedule]:
    """Those that post here, and those of any run that may be mentioned here."""
    pinned = await runs_for(call).pinned()
    return {
        number: each
        for number, each in (await call.bot.store.schedules.all()).items()
        if each.dataset in pinned or call.audience.may_see(each.asked.place.chat_key)
    }


async def _named(call: CommandCall, arguments: Arguments) -> Schedule:
    """The id may be left out where there is only one."""
    schedules = await _schedules(call)
    named = arguments.runs or list(schedules)
    if len(named) != 1 or named[0] not in schedules:
        raise EvalError(NO_SUCH)
    return schedules[named[0]]


async def repeat_baseline(call: CommandCall, arguments: Arguments) -> StoredRun:
    """A new run of the baseline's own items and arms, on the models and prompts as they are today."""
    schedule = await _named(call, arguments)
    if not call.admin:
        await call.bot.store.schedules.remove(schedule)
        raise EvalError(NO_LONGER_ADMIN, id=schedule.id)
    baseline = await runs_for(call).get((await call.bot.store.baselines.all())[schedule.dataset])
    terms = Terms(str(baseline.id), schedule.terms.fail_under, schedule.terms.max_cost, scheduled=True)
    planner = planner_for(call)
    return await planner.create(await planner.plan_again(baseline, terms), baseline.concurrency, call.message.id)


def queue(bot: Bot, backlog: Backlog) -> Queue:
    return Queue(SCHEDULES, 1, partial(_send, bot, backlog), partial(_due, bot))


async def _due(bot: Bot) -> list[Job]:
    """Also moves those still to come whose time was worked out in another time zone."""
    jobs, now = [], time.time()
    for schedule in (await bot.store.schedules.all()).values():
        if schedule.due <= now:
            jobs.append(_job(schedule))
        elif schedule.due != (due := next_time(schedule.timetable, now, bot.settings.timezone)):
            await bot.store.schedules.advance(schedule, due)
    return jobs


def _job(schedule: Schedule) -> Job:
    return Job(SCHEDULES, f"{schedule.id}:{schedule.due}")


async def _send(bot: Bot, backlog: Backlog, key: str) -> None:
    """Times that were missed while the bot was down make one run, not one each."""
    for schedule in (await bot.store.schedules.all()).values():
        if _job(schedule).key == key:
            command = replace(schedule.asked, text=f"/eval schedule now {schedule.id}", sent_at=time.time())
            await backlog.accept(command, MessageKind.COMMAND, schedule.language, key=_job(schedule).id)
            await bot.store.schedules.advance(
                schedule, next_time(schedule.timetable, time.time(), bot.settings.timezone)
            )
