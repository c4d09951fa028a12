"""Parting a reply from the thinking that a model left in it."""

import re
from dataclasses import dataclass

_NAME = "(?:think|thinking|thought|reasoning)"
_OPENING = rf"<{_NAME}>|(?-i:\[THINK\])"
_CLOSING = rf"</{_NAME}>|(?-i:\[/THINK\])"
_CODE = r"```(?:[^`]|`(?!``))*+```(?!\w)|`[^`\n]+`"
_OUTSIDE = re.compile(f"{_CODE}|(?P<opening>{_OPENING})|(?P<closing>{_CLOSING})", re.IGNORECASE)
# Thinking is too untidy for its backticks to pair up, so there only a tag with one on each side is text.
_INSIDE = re.compile(f"`(?:{_CLOSING})`|(?P<closing>{_CLOSING})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Parts:
    text: str
    thinking: str
    unclosed: bool  # the reply ends in mid-thought


def split_thinking(reply: str) -> Parts:
    """A closing tag with no opening one ends thinking that began with the reply. A tag in code is only text."""
    if "<" not in reply and "THINK]" not in reply:  # only for speed
        return Parts(reply.strip(), "", unclosed=False)
    said: list[str] = []
    thought: list[str] = []
    inside, start, position = False, 0, 0
    while mark := (_INSIDE if inside else _OUTSIDE).search(reply, position):
        position = mark.end()
        if not mark.lastgroup:
            continue
        (thought if inside else said).append(reply[start : mark.start()])
        if mark["closing"] and not inside:
            thought += said
            said.clear()
        inside, start = not mark["closing"], position
    (thought if inside else said).append(reply[start:])
    return Parts("".join(said).strip(), "".join(thought).strip(), unclosed=inside)
