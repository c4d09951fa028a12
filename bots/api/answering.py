"""From a request to its answer. Nothing of either is stored but the count of tokens."""

import asyncio
from base64 import b64decode
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import uuid4

from agent.materials.files import Files, Folder
from agent.materials.names import free_name
from agent.materials.reading import ReadFiles, Recipient, read_file
from agent.materials.unreadable import Unreadable
from agent.text.language import Language, language_of
from agent.text.tokens import tokens_in
from agent.types import Question, Solution, Status, Turn, Usage
from bots.api.callers import PLATFORM, Caller
from bots.api.chat_request import ChatRequest
from bots.api.refusals import Refusal, invalid
from bots.core.answering.briefing import NO_WORDS
from bots.core.answering.budgets import within_budget
from bots.core.answering.mode import mode_of
from bots.core.bot import Bot
from bots.core.delivery.status import status_line
from bots.service.asking import Asker, ask
from bots.service.replay import Replay
from bots.service.window_shares import WindowShares, recipient_for
from storage.calls import Calls
from storage.types import Place

MOST_FILES = 10


@dataclass(frozen=True, slots=True)
class Answered:
    solution: Solution
    language: Language
    notes: tuple[str, ...]  # on what went unread
    files: dict[str, bytes]  # that programs made, by name

    @property
    def text(self) -> str:
        """Most clients show nothing else, so a warning must be here. It goes first: harnesses look at the end."""
        answer = self.solution.answer
        is_disputed = answer.status is Status.DISPUTED
        return f"{status_line(answer, self.language)}\n\n{answer.text}" if is_disputed else answer.text


class _CountsOnly(Calls):
    """A request is never resumed, so the results of its calls need not be kept."""

    async def record(self, owner: str, request: str, result: object, person: str | None, usage: Usage) -> None:
        await super().record(owner, request, None, person, usage)


async def answer(bot: Bot, caller: Caller, chat: ChatRequest) -> Answered:
    mode = await mode_of(bot, Place(PLATFORM, caller.id, private=True))
    bot.engine.require_prices(mode.model)
    model = await bot.engine.models.described(mode.model)
    *earlier, last = chat.conversation
    # First, since it bounds the text that the rest goes through.
    room = _room_for_files(chat, WindowShares(model.window))
    language, owner = language_of(last.text), f"{caller.id}:{uuid4().hex}"
    async with within_budget(bot, caller.id, owner, "en"), aclosing(Folder()) as folder:
        async with caller.unpacking(sum(len(file.file_data) for file in chat.files)):
            read = await _read_files(chat, folder, replace(recipient_for(model, chat.model, language), room=room))
        question = Question(
            last.text or NO_WORDS(language),
            language,
            history=tuple(
                Turn("user" if said.role == "user" else "assistant", said.text) for said in earlier if said.text
            ),
            attachments=read.attachments,
            instructions="\n".join(filter(None, (mode.instructions, *chat.instructions))),
            asked_at=datetime.now(bot.settings.timezone),
            incomplete=bool(read.notes),
        )
        replay = Replay(_CountsOnly(bot.store.database), owner, {}, caller.id)
        asker = Asker(person=caller.id, model=mode.model, files=folder, replay=replay)
        solution = await ask(bot.engine, asker, question, chat.model)
        made = {
            file.name: await asyncio.to_thread((await folder.path(file.id)).read_bytes)
            for file in solution.answer.files
        }
    return Answered(solution, language, read.notes, made)


async def _read_files(chat: ChatRequest, folder: Files, recipient: Recipient) -> ReadFiles:
    files = chat.files
    if len(files) > MOST_FILES:
        raise invalid(f"A request may hold {MOST_FILES} files and images at most.")
    read = ReadFiles()
    for position, file in enumerate(files):
        name = free_name(file.name, read.names)
        share = recipient.share(len(files) - position, read.tokens)
        try:
            content = await asyncio.to_thread(_decoded, name, file.file_data)
            read += await read_file(name, content, folder, share, read.names)
        except Unreadable as refusal:
            raise invalid(f"{name} was not read: {refusal}") from None
    return read


def _room_for_files(chat: ChatRequest, window: WindowShares) -> int:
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
