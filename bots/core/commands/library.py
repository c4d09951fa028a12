"""/library: the documents that are kept for this chat, and those that everyone sees."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.materials.names import free_name
from agent.materials.reading import MAX_MEGABYTES, NOT_READ
from agent.materials.unreadable import Unreadable
from agent.text.escaping import literal
from agent.text.language import Phrase
from bots.core.commands.command import Command, CommandCall, admins_only, refusal
from bots.core.commands.conversation import EVERYWHERE
from bots.core.delivery.outlet import PlatformError
from bots.core.delivery.reply import Reply
from bots.service.library.adding import FROM_THE_FOLDER, LibraryChange, add, called, described
from bots.service.library.library import Library
from storage.documents import EVERYONE, StoredDocument
from storage.types import Upload

MOST_IN_A_CHAT = 500
LISTED = 60

USAGE = Phrase(
    "Send files with `/library add` to keep them for this chat, and take one out with `/library remove NAME`.",
    "发送文件时写上 `/library add`，即可为本聊天保存；用 `/library remove 名称` 移除。",
)
NOTHING_KEPT = Phrase("The library is empty here.", "这里的资料库是空的。")
HERE = Phrase("For this chat:", "本聊天的文档：")
FOR_EVERYONE = Phrase("For everyone:", "所有人可见的文档：")
MORE = Phrase("and {count:,} more", "以及另外 {count:,} 份")
NO_FILES = Phrase(
    "Attach the files to the same message as `/library add`.", "请把文件和 `/library add` 放在同一条消息中发送。"
)
READING = Phrase("⏳ Reading {name} ({number} of {count})…", "⏳ 正在读取 {name}（{number}/{count}）…")
CHANGES = {
    LibraryChange.ADDED: Phrase("Added {document}", "已添加 {document}"),
    LibraryChange.REPLACED: Phrase("Replaced {document}", "已替换 {document}"),
    LibraryChange.UNCHANGED: Phrase("Already there: {document}", "已存在：{document}"),
}
SEEN_HERE = Phrase("Only questions in this chat are answered from these.", "只有本聊天中的提问会用到这些文档。")
SEEN_EVERYWHERE = Phrase("Questions in every chat are answered from these.", "所有聊天中的提问都会用到这些文档。")
FULL = Phrase(
    f"this chat has {MOST_IN_A_CHAT} documents already. Remove some.",
    f"本聊天已有 {MOST_IN_A_CHAT} 份文档，请先移除一些。",
)
NOT_YOURS = Phrase(
    "Someone else added the document of that name. Only they or an admin can replace or remove it.",
    "同名文档是别人添加的，只有添加者或管理员可以替换或移除。",
)
UNKNOWN = Phrase("There is no {name} here. `/library` lists the names.", "这里没有 {name}。`/library` 可查看名称。")
REMOVED = Phrase("Removed {name}.", "已移除 {name}。")


async def library(call: CommandCall) -> Reply | str:
    everywhere = next((word for word in call.arguments.split() if word in EVERYWHERE), "")
    verb, *name = call.arguments.replace(everywhere, "", 1).split(maxsplit=1) or ["list"]
    if everywhere and not call.admin:
        return admins_only(call.sender, call.language)
    kept = await call.bot.engine.document_search.library()
    match verb.lower():
        case "add":
            return await _add(call, kept, EVERYONE if everywhere else call.place.chat_key)
        case "remove" if name:
            return await _remove(
                call, kept, name[0].strip(), [EVERYONE] if everywhere else [call.place.chat_key, EVERYONE]
            )
        case "list":
            return await _list(call, kept)
    return USAGE(call.language)


async def _seen_in(call: CommandCall, kept: Library, scope: str) -> list[StoredDocument]:
    return await kept.documents.in_scope(scope) if call.audience.may_see(scope) else []


async def _list(call: CommandCall, kept: Library) -> str:
    sections = []
    for title, scope in ((HERE, call.place.chat_key), (FOR_EVERYONE, EVERYONE)):
        if found := sorted(await _seen_in(call, kept, scope), key=lambda each: each.name.casefold()):
            lines = [literal(described(each, kept.embedder_name, call.language)) for each in found[:LISTED]]
            lines += [MORE(call.language, count=len(found) - LISTED)] if len(found) > LISTED else []
            sections.append("\n- ".join([title(call.language), *lines]))
    return "\n\n".join([*(sections or [NOTHING_KEPT(call.language)]), USAGE(call.language)])


async def _add(call: CommandCall, kept: Library, scope: str) -> str:
    uploads, language = call.message.incoming.uploads, call.language
    if not uploads:
        return NO_FILES(language)
    lines, names, any_kept = [], list[str](), False
    for number, upload in enumerate(uploads, 1):
        names.append(name := free_name(upload.name, names))
        progress = Reply(READING(language, name=literal(name), number=number, count=len(uploads)), language=language)
        await (call.response.open if number == 1 else call.response.show_progress)(progress)
        try:
            document, change = await _keep(call, kept, scope, name, upload)
        except (Unreadable, PlatformError) as error:
            lines.append(NOT_READ(language, name=name, reason=error.reason(language)))
        else:
            lines.append(CHANGES[change](language, document=described(document, "", language)))
            any_kept = True
    lines += [(SEEN_EVERYWHERE if scope == EVERYONE else SEEN_HERE)(language)] if any_kept else []
    return "\n\n".join(map(literal, lines))


async def _keep(
    call: CommandCall, kept: Library, scope: str, name: str, upload: Upload
) -> tuple[StoredDocument, LibraryChange]:
    if earlier := await kept.documents.named(scope, name):
        if reason := _why_not_change(call, kept, earlier):
            raise Unreadable(reason)
    elif scope != EVERYONE and len(await kept.documents.in_scope(scope)) >= MOST_IN_A_CHAT:
        raise Unreadable(FULL)
    content = await call.response.courier.download_to_read(upload, MAX_MEGABYTES)
    with TemporaryDirectory(prefix="mullover-") as folder:
        await asyncio.to_thread((path := Path(folder, "upload")).write_bytes, content)
        document, change = await add(kept.documents, scope, name, path, owner=call.sender.id)
    if not await call.bot.store.messages.get(call.message.id):  # its sender was forgotten meanwhile
        await kept.documents.remove(document.id)
    return document, change


async def _remove(call: CommandCall, kept: Library, name: str, scopes: Sequence[str]) -> Reply | str:
    document = called(name, [each for scope in scopes for each in await _seen_in(call, kept, scope)])
    if document is None:
        return UNKNOWN(call.language, name=literal(name[:200]))
    if document.scope == EVERYONE and not call.admin:
        return admins_only(call.sender, call.language)
    if reason := _why_not_change(call, kept, document):
        return refusal(reason(call.language), call.language)
    await kept.documents.remove(document.id)
    return REMOVED(call.language, name=literal(document.name))


def _why_not_change(call: CommandCall, kept: Library, document: StoredDocument) -> Phrase | None:
    if kept.is_mirrored(document):
        return FROM_THE_FOLDER
    return None if call.admin or document.owner == call.sender.id else NOT_YOURS


COMMANDS = (
    Command(
        "library",
        "[add [--everywhere]|remove NAME]",
        Phrase("Show, add or remove the documents of this chat", "查看、添加或移除本聊天的文档"),
        library,
        in_order=True,
    ),
)
