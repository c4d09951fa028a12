"""Commands as people type them: with formatting around them, or the marks of a Chinese keyboard."""

import re
import unicodedata
from collections.abc import Collection

PROSE_COMMANDS = ("ask", "check", "instructions")  # what follows them is a text, and is left as it is

_WORK_WITHOUT_SLASH = ("help", "new", "usage", "mode", "instructions")
_COMMAND = re.compile(r"/([a-z_]+)(?:\s+(.*))?", re.ASCII | re.DOTALL | re.IGNORECASE)
_FORMATTED = re.compile(r"(`{1,3}|\*{1,2}|_)\s?(?P<inner>(?:(?!\1).)+?)\s?\1[.。!！]?", re.DOTALL)
_OPENING = re.compile(r"[/／、](?P<name>[a-zａ-ｚ]+)(?:[.。!！]\Z|\Z|\s)", re.IGNORECASE)


def command_in(text: str, known: Collection[str]) -> tuple[str, str] | None:
    """Its name and arguments. Only a plain one may be unknown: `/usr` in backticks is a path."""
    if text.lower() in _WORK_WITHOUT_SLASH:
        return text.lower(), ""
    text = bare = text.replace("\u3000", " ").replace("\xa0", " ")
    while formatted := _FORMATTED.fullmatch(bare):
        bare = formatted["inner"]
    if (opening := _OPENING.match(bare)) and (name := unicodedata.normalize("NFKC", opening["name"]).lower()) in known:
        arguments = bare[opening.end() :].lstrip()
        return name, arguments if name in PROSE_COMMANDS else arguments.removesuffix("。")
    plain = _COMMAND.fullmatch(text)
    return (plain[1].lower(), plain[2] or "") if plain else None
