"""Reading the files that come with a question, and those that came before it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from agent.materials.files import id_of
from agent.materials.images import data_url
from agent.materials.names import free_name
from agent.materials.reading import MAX_MEGABYTES, NOT_READ, ReadFiles, Recipient, read_file, unread_pages
from agent.materials.unreadable import Unreadable
from agent.text.language import Phrase
from agent.text.tokens import tokens_in
from agent.types import Attachment
from bots.core.answering.voice_messages import NO_TRANSCRIBER, is_recording
from bots.core.delivery.courier import Courier
from bots.core.delivery.outlet import PlatformError
from storage.files import HeldFiles
from storage.messages import key_of
from storage.types import Incoming, Upload

MAX_FILES = 10
LEAST_ROOM = 200  # tokens, in which a profile or an outline still says something

TOO_MANY = Phrase(f"I read {MAX_FILES} files at most.", f"一次最多读取 {MAX_FILES} 个文件。")
LEFT_OUT = Phrase(
    "📎 Sent earlier, but not seen for this answer: {names}. Use /new, and send what matters again.",
    "📎 此前发送的这些文件未用于本次回答：{names}。请使用 /new，并重新发送需要的文件。",
)


class Attachments:
    """Gathers a question's files, each under a name of its own, for as long as there is room."""

    def __init__(
        self, courier: Courier[Any], files: HeldFiles, recipient: Recipient, earlier: Sequence[Attachment]
    ) -> None:
        self._courier = courier
        self._files = files
        self._recipient = recipient
        self._earlier = list(earlier)
        self._names = {file.name for file in earlier}

    async def read(self, message: Incoming) -> ReadFiles:
        """With a note for each file that could not be read."""
        read, uploads = ReadFiles(), message.uploads
        for count, upload in enumerate(uploads):
            try:
                if count >= MAX_FILES:
                    raise Unreadable(TOO_MANY)
                waiting = min(len(uploads), MAX_FILES) - count + bool(self._earlier)
                files = self._files_for(message, upload)
                read += self._counted(await self._read(upload, files, self._recipient.share(waiting)))
            except (Unreadable, PlatformError) as error:
                language, name = self._recipient.language, " ".join(upload.name.split())
                read += ReadFiles(notes=(NOT_READ(language, name=name, reason=error.reason(language)),))
        return read

    async def recall(self) -> ReadFiles:
        """The earlier files. The newest have the first claim to the room that is left."""
        read = ReadFiles()
        left_out: list[str] = []
        for older, file in reversed(list(enumerate(self._earlier))):
            if recalled := await self._recall(file, self._recipient.share(older + 1)):
                read = self._counted(recalled) + read
            else:
                left_out.insert(0, file.name)
        notes = (LEFT_OUT(self._recipient.language, names=", ".join(left_out)),) if left_out else ()
        return read + ReadFiles(notes=notes)

    def _files_for(self, message: Incoming, upload: Upload) -> HeldFiles:
        if (quoted := message.quoted) and upload in quoted.uploads:
            return self._files.brought_by(key_of(replace(message, id=quoted.id)), quoted.sender)
        return self._files.brought_by(key_of(message), message.sender.id)

    def _counted(self, read: ReadFiles) -> ReadFiles:
        self._recipient = replace(self._recipient, room=self._recipient.room - read.tokens)
        self._names.update(read.names)
        return read

    async def _read(self, upload: Upload, files: HeldFiles, recipient: Recipient) -> ReadFiles:
        if is_recording(upload):
            raise Unreadable(NO_TRANSCRIBER)
        content = await self._courier.download_to_read(upload, MAX_MEGABYTES)
        file_id = await asyncio.to_thread(id_of, content)
        same = next((file for file in self._earlier if file.id == file_id), None)  # it was sent again
        name = same.name if same else free_name(upload.name, self._names)
        read = await read_file(name, content, files, recipient, self._names)
        again = {file_id, *(file.id for file in read.attachments)}  # or it came again in an archive
        self._earlier = [file for file in self._earlier if file.id not in again]
        return read

    async def _is_ready(self, file: Attachment) -> bool:
        """A table is not if its rows were erased with an answer, or an earlier release stored it without them."""
        with suppress(FileNotFoundError):
            return file.form != "table" or bool(file.tables and await self._files.path(file.tables[0].bundle))
        return False

    async def _recall(self, file: Attachment, recipient: Recipient) -> ReadFiles | None:
        """As it was shown before, or else read again for this model and this room."""
        with suppress(FileNotFoundError, Unreadable):
            path = await self._files.path(file.id) if file.id else None
            if path and file.form == "image":
                image = data_url(await asyncio.to_thread(path.read_bytes))
                return ReadFiles((replace(file, image=image),)) if recipient.vision else None
            if (
                tokens_in(file.text) <= recipient.room
                and (file.whole or recipient.tools)
                and await self._is_ready(file)
            ):
                return ReadFiles((file,), unread_pages(file, recipient.language))
            if path and recipient.room >= LEAST_ROOM:
                content = await asyncio.to_thread(path.read_bytes)
                again = await read_file(file.name, content, self._files, replace(recipient, vision=False))
                return replace(again, attachments=again.attachments[:1])  # an email's files are recalled by themselves
        return None
