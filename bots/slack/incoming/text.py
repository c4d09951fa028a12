"""Slack's encoding of text, read back into what the person wrote."""

import re
from collections.abc import Mapping
from xml.sax.saxutils import unescape

# Slack escapes every bracket that a person types, so what stands between real ones is always its own.
_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_USER = re.compile(r"<@(\w+)[|>]")
_CROWD = re.compile(r"<!(?:here|channel|everyone|subteam)\b")
_BARE_ID = re.compile(r"<[@#](\w+)(?:\|[^<>]*)?>")
_SCHEME = re.compile(r"^\w+:(?://)?")


def readable(text: str, names: Mapping[str, str]) -> str:
    """`names` gives the name of each user id."""

    def spell_out(token: re.Match[str]) -> str:
        target, label = token[1], token[2]
        match target[0]:
            case "@":
                return "@" + (names.get(target[1:]) or label or target[1:])
            case "#":
                return "#" + (label or target[1:])
            case "!":
                return label or "@" + target[1:].removeprefix("subteam^")
        # Slack links whatever looks like an address, even in code: `user.id` arrives as <http://user.id|user.id>.
        if label in (target, _SCHEME.sub("", target)):
            return label
        return f"{label} ({target})" if label else target

    return unescape(_TOKEN.sub(spell_out, text))


def mentioned_users(text: str) -> list[str]:
    return list(dict.fromkeys(_USER.findall(text)))


def mentions_others(text: str, bot_user: str) -> bool:
    return any(user != bot_user for user in mentioned_users(text)) or bool(_CROWD.search(text))


def without_mention(text: str, user: str) -> str:
    mention = rf"<@{user}(?:\|[^<>]*)?>"
    text = re.sub(rf"^\s*{mention}[:,：，]?", "", text)
    return re.sub(rf"[ \xa0]?{mention}", "", text).strip()


def with_ids(text: str) -> str:
    """People and channels as the settings name them: "slack:U123"."""
    return _BARE_ID.sub(r"slack:\1", text)
