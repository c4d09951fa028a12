"""From a request to its answer. Nothing of either is stored but the count of tokens."""

import asyncio
from base64 import b64decode
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime

from agent.language import Language, language_of
from agent.materials.files import Files, Folder
from agent.materials.names import free_name
from agent.materials.reading import Reading, read_file, share_of
from agent.materials.unreadable import Unreadable
from agent.models.spec import ModelSpec
from agent.tokens import tokens_in
from agent.types import Question, Solution, Turn, Usage
from bots.api.callers import PLATFORM
from bots.api.chat import Chat
from bots.api.refusals import Refusal, invalid
from bots.core.answering.briefing import NO_WORDS
from bots.core.answering.mode import mode_of
from bots.core.bot import Bot
from bots.service.asking import ask
from bots.service.replay import Replay
from bots.service.window import Window, reader_for
from storage.calls import Calls
from storage.types import Place

MOST_FILES = 10


@dataclass(frozen=True, slots=True)
class Answered:
    solution: Solution
    notes: tuple[str, ...]  # on what went unread
    files: dict[str, bytes]  # that programs made, by name


class _CountsOnly(Calls):
    """A request is never resumed, so the results of its calls need not be kept."""

    async def record(self, owner: str, request: str, result: object, person: str | None, usage: Usage) -> None:
        await super().record(owner, request, None, person, usage)


async def answer(bot: Bot, caller: str, chat: Chat) -> Answered:
    mode = await mode_of(bot, Place(PLATFORM, caller, private=True))
    model = await bot.engine.models.described(mode.model)
    *earlier, last = chat.conversation
    async with aclosing(Folder()) as folder:
        language = language_of(last.text)
        reading = await _read_files(chat, folder, model, language)
        question = Question(
            last.text or NO_WORDS(language),
            language,
            history=tuple(
                Turn("user" if said.role == "user" else "assistant", said.text) for said in earlier if said.text
            ),
            attachments=reading.attachments,
            instructions="\n".join(filter(None, (mode.instructions, *chat.instructions))),
            asked_at=datetime.now(bot.settings.timezone),
            incomplete=bool(reading.notes),
        )
        replay = Replay(_CountsOnly(bot.store.database), caller, {}, caller)
        solution = await ask(bot.engine, question, chat.model, mode.model, replay=replay, files=folder)
        made = {
            file.name: await asyncio.to_thread((await folder.path(file.id)).read_bytes)
            for file in solution.answer.files
        }
    return Answered(solution, reading.notes, made)


async def _read_files(chat: Chat, folder: Files, model: ModelSpec, language: Language) -> Reading:
    files = [file for message in chat.messages for file in message.files]
    if len(files) > MOST_FILES:
        raise invalid(f"A request may hold {MOST_FILES} files and images at most.")
    room, reading = _room_for_files(chat, Window(model.window)), Reading()
    for position, file in enumerate(files):
        name = free_name(file.filename, reading.names)
        share = share_of(room - reading.tokens, len(files) - position)
        reader = replace(reader_for(model, chat.model, language), room=share)
        try:
            reading += await read_file(name, await asyncio.to_thread(_decoded, name, file.file_data), folder, reader)
        except Unreadable as refusal:
            raise invalid(f"{name} was not read: {refusal}") from None
    return reading


def _room_for_files(chat: Chat, window: Window) -> int:
    """A client expects all that it sent to be read, so a long conversation is refused rather than cut."""
    size, room = sum(tokens_in(message.text) for message in chat.messages), window.attachments + window.history
    if size > room:
        message = f"The messages are about {size:,} tokens, and this model's context length leaves room for {room:,}."
        raise Refusal(400, "context_length_exceeded", message)
    return min(room - size, window.attachments)


def _decoded(name: str, data: str) -> bytes:
    try:
        return b64decode("".join(data.rpartition(",")[2].split()), validate=True)
    except ValueError:
        raise invalid(f"{name} must be sent in base64, as in data:image/png;base64,…") from None
