"""The people's side of the loopback Telegram: what they do, and what they see."""

import itertools
import mimetypes
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field

from tests.fakes.judges import found_by_telegram

ANONYMOUS_ADMIN = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}


def utf16_length(text):
    return len(text.encode("utf-16-le")) // 2


def entity(text, part, kind, **fields):
    """The entity that covers the first occurrence of `part` in `text`."""
    return {"type": kind, "offset": utf16_length(text[: text.index(part)]), "length": utf16_length(part), **fields}


def bot_api_entities(entities):
    """TDLib's entities, which the judges give, as the Bot API words them."""
    converted = []
    for each in entities:
        fields = dict(each["type"])
        name = fields.pop("@type").removeprefix("textEntityType").replace("BlockQuote", "Blockquote")
        kind = re.sub("(?<=.)([A-Z])", r"_\1", name).lower()
        kind = {"text_url": "text_link", "pre_code": "pre", "email_address": "email"}.get(kind, kind)
        converted.append({"type": kind, "offset": each["offset"], "length": each["length"], **fields})
    return converted


@dataclass
class SentFile:
    name: str
    content: bytes
    kind: str  # "photo" or "document"


@dataclass
class BotMessage:
    """A message from the bot, as it looks now. Times are `time.monotonic()`."""

    chat: int
    id: int
    topic: int | None
    reply_to: int | None
    text: str = ""
    entities: list = field(default_factory=list)
    keyboard: list = field(default_factory=list)  # rows of Bot API buttons
    file: SentFile | None = None
    silent: bool = False  # it arrived without a sound
    history: list = field(default_factory=list)  # every text that it has had, the present one last
    times: list = field(default_factory=list)  # when each of them appeared

    @property
    def buttons(self):
        """Each label with its callback data."""
        return {button["text"]: button["callback_data"] for row in self.keyboard for button in row}

    def show(self, text, entities, keyboard):
        self.text, self.entities, self.keyboard = text, entities, keyboard
        self.history.append(text)
        self.times.append(time.monotonic())


class Chats:
    """A positive chat id is that user's private chat, and a negative one a group."""

    def __init__(self, me):
        self.me = me
        self.toasts = {}  # each answered press's id, with the note shown; "" for none
        self._presses = set()
        self._wire = defaultdict(dict)  # by chat and id: every message, as the Bot API gives it
        self._from_bot = defaultdict(dict)
        self._message_ids = defaultdict(lambda: itertools.count(1))
        self._stored_files = {}
        self._shut = set()  # the chats that have blocked or removed the bot
        self._seen_in_groups = set()

    def push(self, **update):
        """Queue an update just as it is given, such as `push(message={...})`."""
        raise NotImplementedError

    def say(
        self,
        text="",
        *,
        user=42,
        chat=None,
        name=None,
        language="en",
        bot=False,
        anonymous=False,
        topic=None,
        reply_to=None,
        quote=None,
        forward_from=None,
        forward_date=1,
        album=None,
        document=None,
        photo=None,
        voice=None,
        entities=(),
        **fields,
    ):
        """Send a message, and return its id.

        `topic` comes from `open_topic`. `reply_to` is a message id and `quote` a part of that message's text.
        `forward_from` is the author's name, `album` any id that its items share, `document` a (name, bytes) pair, and
        `photo` and `voice` bytes. Commands and mentions are found as Telegram finds them. Other fields go in as they
        are.
        """
        chat = chat or user
        sender = ANONYMOUS_ADMIN if anonymous else _user(user, name, language, bot)
        message = self._new_message(chat, sender, topic, reply_to)
        if chat < 0:
            self._seen_in_groups.add(user)
        if anonymous:
            message["sender_chat"] = message["chat"]
        if quote:
            message["quote"] = {"text": quote, "position": 0, "is_manual": True}
        if forward_from:
            message["forward_origin"] = {"type": "user", "date": forward_date, "sender_user": _user(7000, forward_from)}
        if album:
            message["media_group_id"] = str(album)
        if document:
            message["document"] = self._document(*document)
        if photo:
            message["photo"] = self._photo(photo)
        if voice:
            message["voice"] = self._store_file(voice) | {"duration": 3, "mime_type": "audio/ogg"}
        if text:
            _write(message, text, entities)
        message |= fields
        self.push(message=message)
        return message["message_id"]

    def open_topic(self, chat, name="Topic"):
        """Start a forum topic, and return its id."""
        message = self._new_message(chat, _user(1), None, None)
        message |= {"forum_topic_created": {"name": name, "icon_color": 0x6FB9F0}}
        message |= {"message_thread_id": message["message_id"], "is_topic_message": True}
        self.push(message=message)
        return message["message_id"]

    def upgrade(self, group, supergroup):
        """Turn a group into a supergroup. Telegram tells of it in each."""
        old, new = (self._new_message(chat, _user(1), None, None) for chat in (group, supergroup))
        self.push(message=old | {"chat": old["chat"] | {"type": "group"}, "migrate_to_chat_id": supergroup})
        self.push(message=new | {"migrate_from_chat_id": group})

    def reword(self, chat, message_id, text):
        message = self._wire[chat][message_id] = self._wire[chat][message_id] | {"edit_date": int(time.time())}
        _write(message, text)
        self.push(edited_message=message)

    def delete(self, chat, message_id):
        del self._wire[chat][message_id]
        self._from_bot[chat].pop(message_id, None)

    def block(self, chat=42):
        """Block the bot in a private chat, or remove it from a group."""
        self._shut.add(chat)
        was, now = {"user": self.me, "status": "member"}, {"user": self.me, "status": "kicked", "until_date": 0}
        change = {"chat": {"id": chat, "type": "private" if chat > 0 else "supergroup"}, "from": _user(abs(chat))}
        self.push(my_chat_member=change | {"date": int(time.time()), "old_chat_member": was, "new_chat_member": now})

    def press(self, message, label, *, user=42, language="en"):
        """Press the first button whose label holds `label`. Returns the press's id, its key in `toasts`."""
        actions = [action for text, action in message.buttons.items() if label in text]
        assert actions, f"No {label!r} among {list(message.buttons)}"
        press_id = str(len(self._presses) + 1)
        self._presses.add(press_id)
        query = {"id": press_id, "from": _user(user, language=language), "chat_instance": "1", "data": actions[0]}
        self.push(callback_query=query | {"message": self._wire[message.chat][message.id]})
        return press_id

    def messages(self, chat=42):
        """The bot's messages in a chat, files among them, oldest first."""
        return list(self._from_bot[chat].values())

    def files(self, chat=42):
        return [message.file for message in self.messages(chat) if message.file]

    def _new_message(self, chat, sender, topic, reply_to):
        message_id = next(self._message_ids[chat])
        about = (
            {"type": "private", "first_name": f"User {chat}"} if chat > 0 else {"type": "supergroup", "title": "Team"}
        )
        message = {"message_id": message_id, "date": int(time.time()), "from": sender, "chat": {"id": chat, **about}}
        if topic:
            message |= {"message_thread_id": topic, "is_topic_message": True}
        elif reply_to and chat < 0:
            message["message_thread_id"] = reply_to  # a chain of replies, which is no topic
        if replied := self._wire[chat].get(reply_to or topic):
            message["reply_to_message"] = {key: value for key, value in replied.items() if key != "reply_to_message"}
        self._wire[chat][message_id] = message
        return message

    def _store_file(self, content):
        file_id = f"file{len(self._stored_files) + 1}"
        self._stored_files[file_id] = content
        return {"file_id": file_id, "file_unique_id": file_id, "file_size": len(content)}

    def _document(self, name, content):
        media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return self._store_file(content) | {"file_name": name, "mime_type": media_type}

    def _photo(self, content):
        thumbnail = self._store_file(b"thumbnail") | {"width": 90, "height": 60}
        return [thumbnail, self._store_file(content) | {"width": 1280, "height": 853}]


def _write(message, text, entities=()):
    found = sorted([*bot_api_entities(found_by_telegram(text)), *entities], key=lambda each: each["offset"])
    if message.keys().isdisjoint(("document", "photo", "voice")):
        message |= {"text": text, "entities": found}
    else:
        message |= {"caption": text, "caption_entities": found}


def _user(user_id, name=None, language="en", bot=False):
    return {"id": user_id, "is_bot": bot, "first_name": name or f"User {user_id}", "language_code": language}
