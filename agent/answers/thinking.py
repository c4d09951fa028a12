"""Parting a reply from the thinking and the control tokens that a model left in it."""

import re
from dataclasses import dataclass

CODE = r"```(?:[^`]|`(?!``))*+```(?!\w)|`[^`\n]+`"

_NAME = "(?:think|thinking|thought|reasoning)"
_OPENING = rf"<{_NAME}>|(?-i:\[THINK\])|<\|channel\|>analysis<\|message\|>"
_CLOSING = rf"</{_NAME}>|(?-i:\[/THINK\])|<\|channel\|>final<\|message\|>"
_CONTROL = r"<\|(?:im_)?start\|>assistant|<[|｜][a-z][\w▁]{1,30}[|｜]>|<(?:end_of_turn|eos)>"
_OUTSIDE = re.compile(f"{CODE}|(?P<opening>{_OPENING})|(?P<closing>{_CLOSING})|(?P<control>{_CONTROL})", re.IGNORECASE)
# Thinking is too untidy for its backticks to pair up, so there only a tag with one on each side is text.
_INSIDE = re.compile(f"`(?:{_CLOSING})`|(?P<closing>{_CLOSING})|(?P<control>{_CONTROL})", re.IGNORECASE)

_BEFORE_A_WORD = re.compile(r"""(?:[\w,:>] |["'(“‘「（、一-鿿])\Z""")
_AFTER_A_WORD = re.compile(r""" [a-z(<一-鿿]|[.,;:?"')”’」），。、一-鿿]|…|-[a-z]""")


@dataclass(frozen=True, slots=True)
class SplitReply:
    text: str
    thinking: str
    unclosed: bool  # the reply ends in mid-thought
    unopened: bool = False  # its thinking had no opening tag


def split_thinking(reply: str) -> SplitReply:
    """A closing tag with no opening one ends thinking that began with the reply.

    A tag is only text if it stands in code, or as a word of a sentence.
    """
    if "<" not in reply and "THINK]" not in reply:  # only for speed
        return SplitReply(reply.strip(), "", unclosed=False)
    said: list[str] = []
    thought: list[str] = []
    inside, unopened, start, position = False, False, 0, 0
    while mark := (_INSIDE if inside else _OUTSIDE).search(reply, position):
        position = mark.end()
        if not mark.lastgroup or (not inside and "_of_box" not in mark[0] and is_a_word(mark)):
            continue
        (thought if inside else said).append(reply[start : mark.start()])
        start = position
        if mark["closing"] and not inside:
            thought += said
            said.clear()
            unopened = True
        if not mark["control"]:
            inside = not mark["closing"]
    (thought if inside else said).append(reply[start:])
    return SplitReply("".join(said).strip(), "".join(thought).strip(), inside, unopened)


def is_a_word(tag: re.Match[str]) -> bool:
    """Whether a sentence speaks of this tag, as in "Strip the <think> tag first"."""
    before = _BEFORE_A_WORD.search(tag.string, max(tag.start() - 2, 0), tag.start())
    return bool(before and _AFTER_A_WORD.match(tag.string, tag.end()))
