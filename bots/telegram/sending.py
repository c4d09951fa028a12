"""Messages and files on their way to Telegram, and files on their way back."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from rich.cells import cell_len
from telegram import InputFile
from telegram.constants import FileSizeLimit

from bots.core.delivery.outlet import CallKind, Outlet, Pace, PlatformError, TooLarge
from bots.core.delivery.reply import Button, File, Reply
from bots.telegram.api import BotApi, NotModified, Rejected, translated_errors
from bots.telegram.render import TelegramPage, render
from storage.types import Incoming, Place, Upload

WHOLE_BOT = Pace("telegram:all", interval=1 / 25, burst=5)  # 30 in any second
PHOTOS = (".png", ".jpg", ".jpeg")
PHONE_COLUMNS = 36  # what fits across a phone, where a row's buttons share its width equally


class TelegramOutlet(Outlet[TelegramPage]):
    """A bot cannot read a chat's history. Nor does it show "typing…", which would outlast an answer that is an edit."""

    name = "telegram"
    has_threads = False
    progress_interval = 5.0
    draft_interval = 1.2

    def __init__(self, api: BotApi) -> None:
        self._api = api

    def render(self, reply: Reply) -> Sequence[TelegramPage]:
        return render(reply)

    def paces(self, place: Place, call: CallKind) -> Sequence[Pace]:
        if place.private:
            return Pace(place.chat_key, interval=1.0, burst=3), WHOLE_BOT
        return Pace(place.chat_key, interval=3.75, burst=4), WHOLE_BOT  # 20 in any minute, over all of its topics

    async def post(self, place: Place, page: TelegramPage, reply_to: str | None = None) -> str:
        message = await self._show("sendMessage", page, **_target(place, reply_to, page.silent))
        return str(message["message_id"])

    async def edit(self, place: Place, message_id: str, page: TelegramPage) -> None:
        with suppress(NotModified):
            await self._show("editMessageText", page, chat_id=place.chat, message_id=message_id)

    async def delete(self, place: Place, message_id: str) -> None:
        await self._api.call("deleteMessage", chat_id=place.chat, message_id=message_id)

    async def notify(self, question: Incoming, text: str) -> None:
        """A reply reaches its person even in a group that they have muted."""
        await self._api.call("sendMessage", text=text, **_target(question.place, question.id))

    async def whisper(self, request: Incoming, page: TelegramPage) -> None:
        """In their private chat, which Telegram refuses until they have written there."""
        if request.sender.anonymous:
            raise PlatformError("Someone who speaks as a group has no private chat.")
        await self._show("sendMessage", page, chat_id=request.sender.id.removeprefix("telegram:"))

    async def upload(self, place: Place, files: Sequence[File]) -> None:
        for file in files:
            await send_file(self._api, place, file)

    async def download(self, upload: Upload, limit: int) -> bytes:
        if not upload.handle:
            raise PlatformError(f"A {upload.name} is not a file that can be read.")
        _check_size(upload.size, limit)
        try:
            with translated_errors():
                file = await self._api.get_file(upload.handle)
                _check_size(file.file_size, limit)
                content = bytes(await file.download_as_bytearray())
        except Rejected as refusal:
            if "too big" in str(refusal):  # not checked first: a local API server has no limit
                raise TooLarge(FileSizeLimit.FILESIZE_DOWNLOAD) from None
            raise
        _check_size(len(content), limit)
        return content

    async def _show(self, method: str, page: TelegramPage, **fields: Any) -> Any:
        fields |= {"reply_markup": _keyboard(page.buttons), "link_preview_options": {"is_disabled": True}}
        try:
            return await self._api.call(method, text=page.html, parse_mode="HTML", **fields)
        except Rejected:  # Telegram has many wordings for markup that it dislikes, so any rejection earns a second try
            return await self._api.call(method, text=page.plain, **fields)


async def send_file(api: BotApi, place: Place, file: File, reply_to: str | None = None) -> None:
    content, target = InputFile(file.content, file.name), _target(place, reply_to, file.silent)
    if file.name.lower().endswith(PHOTOS) and len(file.content) <= FileSizeLimit.PHOTOSIZE_UPLOAD:
        with suppress(Rejected):  # a picture that is too large or too narrow for a photo still goes as a document
            await api.call("sendPhoto", photo=content, **target)
            return
    await api.call("sendDocument", document=content, **target)


def _check_size(size: int | None, limit: int) -> None:
    if size and size > limit:
        raise TooLarge(limit)


def _target(place: Place, reply_to: str | None, silent: bool = False) -> dict[str, Any]:
    reply = {"message_id": int(reply_to), "allow_sending_without_reply": True} if reply_to else None
    target = {"chat_id": place.chat, "message_thread_id": place.thread or None, "reply_parameters": reply}
    return target | {"disable_notification": silent or None}


def _keyboard(buttons: Sequence[Button]) -> dict[str, Any] | None:
    """Buttons keep their order; worded ones and icons get separate rows, each no fuller than a phone can show."""
    rows = []
    for _, run in groupby(buttons, key=lambda button: cell_len(button.label) <= 2):
        keys = [{"text": button.label, "callback_data": button.action} for button in run]
        per_row = max(1, PHONE_COLUMNS // (max(cell_len(key["text"]) for key in keys) + 4))
        rows += [keys[start : start + per_row] for start in range(0, len(keys), per_row)]
    return {"inline_keyboard": rows} if rows else None
