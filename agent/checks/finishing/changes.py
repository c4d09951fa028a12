"""What a revision changed, for whoever has read the draft and may have acted on it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from agent.checks.findings import Finding
from agent.checks.verdicts import plain
from agent.text.language import Language, Phrase

_WORD = re.compile(r"[-+$€£¥]?\d(?:[\d.,:/]*\d)?%?|[A-Za-z'’]+|\S")
_ALIKE = 0.55  # of the words of two sentences, for one to be the other's revision
_MOST_COMPARED = 200  # sentences, and words of a sentence
_MOST_CHANGES = 3  # in one sentence; more are a new sentence

_LEFT_OUT = Phrase("left out", "已删去")
_REWRITTEN = Phrase("rewritten", "已重写")


def changes(
    faults: Sequence[Finding], draft: Sequence[str], revision: Sequence[str], language: Language
) -> Iterator[tuple[str, str]]:
    """Before and after, for each sentence that was found wrong and is no longer there."""
    new = [plain(each) for each in revision if each not in draft][:_MOST_COMPARED]
    for fault in faults:
        if fault.sentence in revision:
            continue
        old = plain(fault.sentence)
        likeness, successor = max(((_compared(old, each).ratio(), each) for each in new), default=(0, ""))
        if likeness >= _ALIKE:
            yield from _differences(old, successor)
        else:
            is_new = bool(new) or fault.check.about in ("code", "test")
            yield fault.check.claim, (_REWRITTEN if is_new else _LEFT_OUT)(language)


def _compared(old: str, new: str) -> SequenceMatcher[str]:
    return SequenceMatcher(None, _WORD.findall(old)[:_MOST_COMPARED], _WORD.findall(new)[:_MOST_COMPARED], False)


def _differences(old: str, new: str) -> list[tuple[str, str]]:
    edits = [edit for edit in _compared(old, new).get_opcodes() if edit[0] != "equal"]
    if len(edits) > _MOST_CHANGES or any(kind != "replace" for kind, *_ in edits):
        edits = [("replace", max(edits[0][1] - 1, 0), edits[-1][2] + 1, max(edits[0][3] - 1, 0), edits[-1][4] + 1)]
    return [(_words(old, start, end), _words(new, new_start, new_end)) for _, start, end, new_start, new_end in edits]


def _words(sentence: str, start: int, end: int) -> str:
    words = list(_WORD.finditer(sentence))[start:end]
    return sentence[words[0].start() : words[-1].end()]
