"""Messages and files on their way to Telegram, and files on their way back."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import TypeVar

from rich.cells import cell_len
from telegram import InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, ReplyParameters
from telegram.constants import FileSizeLimit, ParseMode

from bots.core.platform import PlatformError
from bots.core.reply import Button, File
from bots.telegram.api import Api, NotModified, Rejected, translated_errors
from bots.telegram.render import Page
from storage.types import Place, Upload

Sent = TypeVar("Sent")

NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
PHONE_COLUMNS = 36  # what fits across a phone, where a row's buttons share its width equally


async def post(api: Api, place: Place, page: Page, reply_to: str | None) -> str:
    message = await _html_or_plain(
        page,
        lambda text, parse_mode: api.send_message(
            place.chat,
            text,
            parse_mode,
            message_thread_id=_topic(place),
            reply_parameters=_reply(reply_to),
            reply_markup=_keyboard(page.buttons),
            link_preview_options=NO_PREVIEW,
        ),
    )
    return str(message.id)


async def edit(api: Api, place: Place, message_id: str, page: Page) -> None:
    with suppress(NotModified):
        await _html_or_plain(
            page,
            lambda text, parse_mode: api.edit_message_text(
                text,
                place.chat,
                int(message_id),
                parse_mode=parse_mode,
                reply_markup=_keyboard(page.buttons),
                link_preview_options=NO_PREVIEW,
            ),
        )


async def upload(api: Api, place: Place, file: File, reply_to: str | None = None) -> None:
    topic, reply = _topic(place), _reply(reply_to)
    if file.name.lower().endswith(".png"):
        # A picture that is too large or too narrow for a photo still goes as a document.
        with suppress(Rejected), translated_errors():
            await api.send_photo(
                place.chat, file.content, filename=file.name, message_thread_id=topic, reply_parameters=reply
            )
            return
    with translated_errors():
        await api.send_document(
            place.chat, file.content, filename=file.name, message_thread_id=topic, reply_parameters=reply
        )


async def download(api: Api, upload: Upload, limit: int) -> bytes:
    if not upload.handle:
        raise PlatformError(f"A {upload.name} is not a file that can be read.")
    _check_size(upload.size, limit)
    try:
        with translated_errors():
            file = await api.get_file(upload.handle)
            _check_size(file.file_size, limit)
            content = bytes(await file.download_as_bytearray())
    except Rejected:
        _check_size(upload.size, FileSizeLimit.FILESIZE_DOWNLOAD)  # not checked first: a local API server has no limit
        raise
    _check_size(len(content), limit)
    return content


def _check_size(size: int | None, limit: int) -> None:
    if size and size > limit:
        raise PlatformError(f"The file is larger than {limit / 1e6:.3g} MB. Send a smaller one.")


async def _html_or_plain(page: Page, send: Callable[[str, str | None], Awaitable[Sent]]) -> Sent:
    # Telegram has many wordings for markup that it dislikes, so any rejection earns the second try.
    with suppress(Rejected), translated_errors():
        return await send(page.html, ParseMode.HTML)
    with translated_errors():
        return await send(page.plain, None)


def _topic(place: Place) -> int | None:
    return int(place.thread) if place.thread else None


def _reply(message_id: str | None) -> ReplyParameters | None:
    return ReplyParameters(int(message_id), allow_sending_without_reply=True) if message_id else None


def _keyboard(buttons: Sequence[Button]) -> InlineKeyboardMarkup | None:
    """Buttons keep their order; worded ones and icons get separate rows, each no fuller than a phone can show."""
    rows = []
    for _, run in groupby(buttons, key=lambda button: cell_len(button.label) <= 2):
        keys = [InlineKeyboardButton(button.label, callback_data=button.action) for button in run]
        per_row = max(1, PHONE_COLUMNS // (max(cell_len(key.text) for key in keys) + 4))
        rows += [keys[start : start + per_row] for start in range(0, len(keys), per_row)]
    return InlineKeyboardMarkup(rows) if rows else None
