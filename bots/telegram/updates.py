"""Telegram's messages and button presses, as the core's."""

import re
from dataclasses import dataclass, replace

from telegram import (
    CallbackQuery,
    ChatMember,
    ChatMemberUpdated,
    ExternalReplyInfo,
    MaybeInaccessibleMessage,
    Message,
    MessageEntity,
    MessageOrigin,
    MessageOriginChannel,
    MessageOriginChat,
    MessageOriginHiddenUser,
    MessageOriginUser,
    User,
)

from agent.text.language import Language
from agent.types import Attachment
from bots.core.delivery.markup.spans import units
from bots.core.platform import Press
from bots.telegram.text import Edit, entities_of, mentions, readable
from storage.types import Incoming, Person, Place, Quoted, Upload

NEARLY_FULL = 3500  # clients split a long paste at a break somewhat before 4,096 UTF-16 units
COMMENT_SECONDS = 2  # a client sends a forward's comment, then at once the forward

_LANGUAGES: dict[str, Language] = {"en": "en", "zh": "zh"}
_MEDIA_TYPES = {
    "animation": "video/mp4",  # before "document", which an animation fills in as well
    "document": "",
    "voice": "audio/ogg",
    "audio": "audio/mpeg",
    "video": "video/mp4",
    "video_note": "video/mp4",
}
_NOT_FILES = ("sticker", "location", "contact", "poll", "checklist", "dice", "story", "game", "paid_media")


@dataclass(frozen=True, slots=True)
class _Words:
    """What the sender wrote, and to whom."""

    text: str = ""
    to_us: bool = False
    to_another_bot: bool = False
    mentions_others: bool = False


@dataclass(frozen=True, slots=True)
class Dismissal:
    """The bot was blocked in a private chat, or removed from a group."""

    place: Place


@dataclass(frozen=True, slots=True)
class Move:
    """A group became a supergroup, which has another id."""

    place: Place
    old: Place


def to_incoming(message: Message, me: User) -> Incoming | None:
    """None for a service message, such as someone joining."""
    content, uploads = readable(message), _uploads(message)
    if not content and not uploads:
        return None
    place, replied = _place(message), _replied_to(message)
    if origin := message.forward_origin:
        name = f"forwarded message from {_author(origin)}"
        words, quotes = _Words(), [Attachment(name, content, written_at=origin.date.timestamp())]
    else:
        words, quotes = _words(message, me), _quotes(message, replied, me)
        if words.text == "/check" and message.quote:  # of a marked passage, only that is checked
            quotes = quotes[-1:]
    if source := replied or message.external_reply:
        uploads += _uploads(source)
    answers_us = replied is not None and replied.from_user == me
    one_of_several = bool(message.media_group_id or message.forward_origin)
    return Incoming(
        place=place,
        id=str(message.id),
        sender=_sender(message),
        text=words.text,
        sent_at=message.date.timestamp(),
        addressed=(place.private or words.to_us or answers_us) and not words.to_another_bot,
        mentions_others=words.mentions_others,
        quotes=tuple(quote for quote in quotes if quote.text),
        uploads=uploads,
        expects_more=one_of_several or units(message.text or "") >= NEARLY_FULL,
        continues=one_of_several,
        quoted=Quoted(str(replied.id), _sender(replied).id, _uploads(replied)) if replied else None,
        link=_link(message),
    )


def to_edit(message: Message, me: User) -> Incoming | None:
    incoming = to_incoming(message, me)
    return replace(incoming, edited_at=(message.edit_date or message.date).timestamp()) if incoming else None


def before_forward(comment: Incoming, forward: Incoming) -> Incoming:
    """Mark a message as expecting more, if it is the comment that was sent with this forward."""
    same_voice = (comment.place, comment.sender) == (forward.place, forward.sender)
    if same_voice and forward.sent_at - comment.sent_at <= COMMENT_SECONDS:
        return replace(comment, expects_more=True)
    return comment


def to_press(query: CallbackQuery) -> Press | None:
    if not query.message or not query.data:
        return None
    message_id = str(query.message.message_id)
    return Press(_place(query.message), _person(query.from_user), query.data, message_id, handle=query.id)


def to_dismissal(change: ChatMemberUpdated) -> Dismissal | None:
    is_out = change.new_chat_member.status in (ChatMember.BANNED, ChatMember.LEFT)
    return Dismissal(Place("telegram", str(change.chat.id))) if is_out else None


def to_move(message: Message) -> Move | None:
    """Telegram tells of it in both chats. In the new one, it comes before anything that is said there."""
    if not (message.migrate_to_chat_id or message.migrate_from_chat_id):
        return None
    new, old = message.migrate_to_chat_id or message.chat.id, message.migrate_from_chat_id or message.chat.id
    return Move(Place("telegram", str(new)), Place("telegram", str(old)))


def _link(message: Message) -> str:
    """Only supergroups have links. Outside a topic, a thread's id would open the chain of replies and not the chat."""
    link = message.link or ""
    return link if message.is_topic_message else link.partition("?")[0]


def _place(message: MaybeInaccessibleMessage) -> Place:
    # Outside forums every chain of replies has a thread id too, which sending refuses.
    topic = message.message_thread_id if isinstance(message, Message) and message.is_topic_message else None
    return Place("telegram", str(message.chat.id), str(topic or ""), private=message.chat.type == "private")


def _person(user: User) -> Person:
    language = _LANGUAGES.get((user.language_code or "").partition("-")[0])
    return Person(f"telegram:{user.id}", user.full_name, language, bot=user.is_bot)


def _sender(message: Message) -> Person:
    if message.from_user and not message.sender_chat:
        return _person(message.from_user)
    # An anonymous admin or a channel: `from_user` is then a stand-in that all of them share.
    chat = message.sender_chat or message.chat
    return Person(f"telegram:{chat.id}", chat.effective_name or "", anonymous=True)


def _words(message: Message, me: User) -> _Words:
    if "rich_message" in message.api_kwargs:
        return _rich_words(readable(message), me)
    cuts: list[Edit] = []
    to_another_bot = mentions_others = is_command = False
    for entity, words in entities_of(message).items():
        end = entity.offset + entity.length
        if entity.type == MessageEntity.BOT_COMMAND and entity.offset == 0:
            command, _, bot = words.partition("@")
            is_command, to_another_bot = True, f"@{bot}".lower() not in ("@", me.name.lower())
            if not to_another_bot:
                cuts.append((0, end, command))
        elif mentions(entity, words, me):
            cuts.append((entity.offset, end + _gap_after_mention(message, end), ""))
        elif entity.type in (MessageEntity.MENTION, MessageEntity.TEXT_MENTION):
            mentions_others = True
    return _Words(readable(message, cuts), is_command or bool(cuts), to_another_bot, mentions_others)


def _gap_after_mention(message: Message, end: int) -> int:
    """The length of the comma or colon, and the space, that go when the mention does."""
    rest = (message.text or message.caption or "").encode("utf-16-le")[2 * end :].decode("utf-16-le")
    gap = re.match("[,:，：]? ?", rest)
    return gap.end() if gap else 0


def _rich_words(text: str, me: User) -> _Words:
    """A rich message has no entities to go by."""
    text, found = re.subn(rf"{me.name}\b", "", text, flags=re.IGNORECASE | re.ASCII)
    command = re.match(r"/\w+(@\w+)?(\s|$)", text, re.ASCII)
    return _Words(text.strip(), to_us=bool(found or command), to_another_bot=bool(command and command[1]))


def _replied_to(message: Message) -> Message | None:
    replied = message.reply_to_message
    # In a topic, a message that replies to nothing arrives as a reply to the topic's creation.
    return None if replied and replied.forum_topic_created else replied


def _quotes(message: Message, replied: Message | None, me: User) -> list[Attachment]:
    quotes, author, written_at = [], "another chat", 0.0
    origin = replied.forward_origin if replied else message.external_reply.origin if message.external_reply else None
    if origin:
        author, written_at = _author(origin), origin.date.timestamp()
    elif replied:
        author, written_at = _sender(replied).name, replied.date.timestamp()
    if replied:
        cuts = _trace_cuts(replied) if replied.from_user == me else []
        quotes.append(Attachment(f"message from {author}", readable(replied, cuts), written_at=written_at))
    if message.quote:
        name = f"quoted part of the message from {author}"
        quotes.append(Attachment(name, message.quote.text, written_at=written_at))
    return quotes


def _trace_cuts(answer: Message) -> list[Edit]:
    """An answer's trace holds discarded attempts, which must not pass for what the bot said."""
    traces = (entity for entity in answer.entities if entity.type == MessageEntity.EXPANDABLE_BLOCKQUOTE)
    return [(trace.offset, trace.offset + trace.length, "") for trace in traces]


def _author(origin: MessageOrigin) -> str:
    match origin:
        case MessageOriginUser():
            return origin.sender_user.full_name
        case MessageOriginHiddenUser():
            return origin.sender_user_name
        case MessageOriginChat(sender_chat=chat) | MessageOriginChannel(chat=chat):
            return chat.effective_name or "a chat"
        case _:
            return "someone"


def _uploads(message: Message | ExternalReplyInfo) -> tuple[Upload, ...]:
    if message.photo:
        photo = max(message.photo, key=lambda size: size.width * size.height)
        return (Upload("photo.jpg", photo.file_id, photo.file_size, "image/jpeg"),)
    for kind, usual_type in _MEDIA_TYPES.items():
        if media := getattr(message, kind):
            name = getattr(media, "file_name", None) or kind.replace("_", " ")
            return (Upload(name, media.file_id, media.file_size, getattr(media, "mime_type", None) or usual_type),)
    for kind in _NOT_FILES:
        if getattr(message, kind):
            return (Upload(kind.replace("_", " "), "", media_type=f"application/x-telegram-{kind}"),)
    return ()
