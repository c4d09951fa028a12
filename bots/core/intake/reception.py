"""Taking messages and presses in. Whatever is accepted is stored before the platform hears that it arrived."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

from agent.text.language import Language, Phrase, language_of
from bots.core.access import Standing, audience_of, how_to_join, standing_of
from bots.core.bot import Bot
from bots.core.commands import ACTIONS, ASK, CHECK, COMMANDS, HELP, split_command
from bots.core.commands.command import ButtonCall, admins_only, refusal
from bots.core.commands.team.feedback import take_correction
from bots.core.delivery.outlet import PlatformError
from bots.core.delivery.reply import Reply, Trace
from bots.core.intake.bursts import hold_until, join_burst, with_its_album
from bots.core.intake.edits import gained_a_mention, take_edit
from bots.core.intake.threads import follows_up, overhear
from bots.core.jobs.backlog import Backlog, job_for
from bots.core.jobs.limits import not_now
from bots.core.platform import Press
from bots.service import metrics
from storage.chat_migration import move_chat
from storage.messages import Arrival, MessageKind, key_of
from storage.sql.database import Disowned, StorageError
from storage.types import Incoming, KnownConversation, Person, Place

RECENT = 20  # of a person's messages are looked at, for their language, bursts and refusals
RECORDING_SECONDS = 1  # a button shows just before its message's id is stored
REFUSALS_A_MINUTE = 10  # after that a stranger gets silence, or they could keep the bot talking

UNKNOWN_COMMAND = Phrase(
    "I know no command `/{name}`. /help lists them; to ask this as a question, put /ask before it.",
    "没有 `/{name}` 这个命令。/help 可查看所有命令；如果这是提问，请在前面加上 /ask。",
)
NOT_ALLOWED = Phrase("You are not on this bot's list. Your id is {id}.", "你不在使用名单中。你的 ID 是 {id}。")
OLD_BUTTON = Phrase(
    "That message is no longer stored, so its buttons do nothing.", "这条消息已不再保存，上面的按钮已失效。"
)
CANNOT_STORE = Phrase(
    "I cannot reach my database just now, so this is delayed. If no answer comes, please send it again later.",
    "我暂时无法访问数据库，回答会有延迟。如果一直没有收到回答，请稍后重新发送。",
)
SET_ASIDE = Phrase(
    "I could not take this message in, and have set it aside. Try sending it in another form; if that fails too, tell "
    "whoever runs this bot.",
    "我无法处理这条消息，已将它搁置。请换一种形式再发；如果仍然不行，请告知运行者。",
)

_ACTION = re.compile(r"([a-z_]+):([0-9]{1,18})")


class Reception:
    def __init__(self, bot: Bot, backlog: Backlog) -> None:
        self._bot = bot
        self._backlog = backlog
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._apologised: deque[str] = deque(maxlen=1000)

    @property
    def menu(self) -> Sequence[tuple[str, Phrase]]:
        return [(command.name, command.summary) for command in COMMANDS.values()]

    async def receive(self, message: Incoming) -> None:
        try:
            # One at a time for each sender too, so that their limits hold and their flood delays only themselves.
            async with self._turn_of(message.place.conversation), self._turn_of(f"from {message.sender.id}"):
                await self._take(replace(message, text=message.text.strip()))
        except StorageError as error:
            if not isinstance(error, Disowned):  # then another process takes it
                await self._apologise(message)
            raise

    async def amend(self, now: Incoming, was: Incoming | None = None) -> None:
        async with self._turn_of(now.place.conversation), self._turn_of(f"from {now.sender.id}"):
            await take_edit(self._bot, self._backlog, now, was, await self._arrivals(now.sender))
            if await gained_a_mention(self._bot, now, was):
                await self._bot.store.messages.drop_overheard(key_of(now))
                await self._take(replace(now, text=now.text.strip(), continues=False, expects_more=False))

    async def leave(self, place: Place) -> None:
        await self._bot.store.messages.stop_chat(place.chat_key)

    async def move(self, old: Place, new: Place) -> None:
        store = self._bot.store
        await move_chat(store.database, old, new)
        if old.chat_key in self._bot.settings.mullover_allow:
            await store.grants.set(new.chat_key, allowed=True)

    async def set_aside(self, message: Incoming) -> None:
        language = _usual_language(message.sender, await self._arrivals(message.sender))
        is_stored = await self._bot.store.messages.find(key_of(message))  # then the sweep will give it a job
        if message.addressed and not (message.sender.bot or is_stored):
            bare = replace(message, sender=Person(message.sender.id))  # in case its name is what fails
            await self._backlog.tell(bare, language, Reply(SET_ASIDE(language)), key=f"aside:{key_of(message)}")

    async def known(self, platform: str, since: float, limit: int) -> Sequence[KnownConversation]:
        return await self._bot.store.messages.known(platform, since, limit)

    async def press(self, press: Press) -> str | Trace | None:
        bot, sender = self._bot, press.sender
        action = _ACTION.fullmatch(press.action)
        if action is None or action[1] not in ACTIONS:
            return None
        language = _usual_language(sender, await self._arrivals(sender))
        standing = await standing_of(bot, sender, press.place)
        if standing == Standing.STRANGER and action[1] != "forget":
            return NOT_ALLOWED(language, id=sender.id)
        if press.message_id and not await self._is_on_record(press):
            return OLD_BUTTON(language)
        call = ButtonCall(
            bot, self._backlog, press, int(action[2]), await audience_of(bot, sender, press.place), language
        )
        return await ACTIONS[action[1]](call)

    async def _is_on_record(self, press: Press) -> bool:
        """A restore gives ids out again, so the number on a button from after the backup may name something else."""
        has_posted = partial(self._bot.store.messages.has_posted, press.place, press.message_id)
        if await has_posted():
            return True
        await asyncio.sleep(RECORDING_SECONDS)
        return await has_posted()

    async def _arrivals(self, sender: Person) -> list[Arrival]:
        return await self._bot.store.messages.arrivals(sender.id, RECENT)

    def _turn_of(self, name: str) -> asyncio.Lock:
        return self._turns.setdefault(name, asyncio.Lock())

    async def _take(self, message: Incoming) -> None:
        bot, messages = self._bot, self._bot.store.messages
        if known := await messages.find(key_of(message)):
            if not known.done:  # the first delivery may have died between storing and queueing
                await self._backlog.jobs.enqueue(job_for(known.id, known.kind, message.place.conversation))
            return
        if message.sender.bot:
            await overhear(bot, message)
            return

        arrivals = await self._arrivals(message.sender)
        usual = _usual_language(message.sender, arrivals)
        message = await with_its_album(bot, message, arrivals)
        command = split_command(message.text) if message.addressed else None
        if command is None and not await self._is_new_question(message, arrivals, usual):
            return

        name, text = command or (ASK.name, message.text)
        language = language_of(text, usual) if name == ASK.name else usual
        if name not in COMMANDS and not (message.place.private or self._has_threads(message)):
            return  # a Telegram group hands a bare command to every bot in it
        standing = await standing_of(bot, message.sender, message.place)
        if standing == Standing.STRANGER:
            await self._meet_stranger(message, name, language, arrivals)
        elif name == CHECK.name and (text or message.quotes or message.uploads):
            written = text or "".join(quote.text for quote in message.quotes[:1])
            await self._take_question(replace(message, text=f"/{name} {text}".strip()), language_of(written, usual))
        elif name != ASK.name:
            await self._take_command(replace(message, text=f"/{name} {text}".strip()), name, standing, language)
        elif text or message.quotes or message.uploads:
            await self._take_question(replace(message, text=text), language)
        else:
            await self._take_command(replace(message, text=HELP.synopsis), HELP.name, standing, language)

    async def _is_new_question(self, message: Incoming, arrivals: Sequence[Arrival], language: Language) -> bool:
        """If not, it has been dealt with: as part of an earlier question, as a correction, or as people's talk."""
        bot = self._bot
        if await join_burst(bot, message, arrivals):
            return False
        may_correct = (message.addressed or self._has_threads(message)) and _may_be_correction(message, arrivals)
        if may_correct and await take_correction(bot, self._backlog, message, language):
            return False
        if message.addressed or await follows_up(bot, message):
            return True
        await overhear(bot, message)
        return False

    def _has_threads(self, message: Incoming) -> bool:
        return self._bot.platforms[message.place.platform].has_threads

    async def _take_question(self, message: Incoming, language: Language) -> None:
        bot = self._bot
        if reason := await not_now(bot, message.sender.id, language):
            metrics.QUESTIONS.labels(message.place.platform, "refused").inc()
            await self._backlog.tell(message, language, Reply(reason))
        else:
            await self._backlog.accept(message, MessageKind.QUESTION, language, hold_until=hold_until(message))

    async def _take_command(self, message: Incoming, name: str, standing: Standing, language: Language) -> None:
        command = COMMANDS.get(name)
        if command is None:
            await self._backlog.tell(message, language, refusal(UNKNOWN_COMMAND(language, name=name), language))
        elif command.admins_only and standing != Standing.ADMIN:
            await self._backlog.tell(message, language, admins_only(message.sender, language))
        else:
            await self._backlog.accept(
                message, MessageKind.SETTING if command.in_order else MessageKind.COMMAND, language
            )

    async def _meet_stranger(
        self, message: Incoming, name: str, language: Language, arrivals: Sequence[Arrival]
    ) -> None:
        if sum(abs(time.time() - arrival.received_at) < 60 for arrival in arrivals) >= REFUSALS_A_MINUTE:
            return
        if name in COMMANDS and COMMANDS[name].strangers_too:
            await self._backlog.accept(
                replace(message.without_content(), text=f"/{name}"), MessageKind.COMMAND, language
            )
        else:
            metrics.QUESTIONS.labels(message.place.platform, "refused").inc()
            await self._backlog.tell(message, language, how_to_join(message.sender, message.place, language))

    async def _apologise(self, message: Incoming) -> None:
        """The platform will deliver again, but not for ever, so the sender should know. Said once, without storage."""
        if not message.addressed or message.sender.bot or key_of(message) in self._apologised:
            return
        self._apologised.append(key_of(message))
        platform = self._bot.platforms[message.place.platform]
        reply = Reply(CANNOT_STORE(language_of(message.text, message.sender.language or "en")))
        with suppress(PlatformError):
            await platform.post(message.place, platform.render(reply)[0], message.id)


def _usual_language(person: Person, arrivals: Sequence[Arrival]) -> Language:
    """That in which they last spoke with the bot, or else that of their client."""
    spoken = (arrival.language for arrival in arrivals if arrival.kind != MessageKind.OVERHEARD)
    return next(spoken, person.language or "en")


def _may_be_correction(message: Incoming, arrivals: Sequence[Arrival]) -> bool:
    just_told_something = bool(arrivals) and arrivals[0].kind == MessageKind.NOTICE
    is_statement = bool(message.text) and not message.text.endswith(("?", "？"))
    return just_told_something and is_statement and not (message.mentions_others or message.uploads)
