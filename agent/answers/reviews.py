"""Reading what a reviewer or a judge says of an answer."""

import json
import re
from dataclasses import dataclass

from agent.answers.thinking import split_thinking

_LABELS = {
    "verdict": "(?:final |overall |my )?verdict|(?:最终)?(?:结论|判定|判断|裁决)",
    "reason": "reason|check|理由|原因|检查|核查",
    "hint": "hint|提示",
}
_LABEL = "|".join(f"(?P<{field}>{labels})" for field, labels in _LABELS.items())
_FIELD = re.compile(
    rf"(?:^|(?<=[.,;。，；{{])|(?<=^check:))[-•#>*_` \t]{{0,9}}(?:\d[.)] [*_]{{0,2}})?(?:{_LABEL})"
    r"[*_` ]{0,4}(?:[:：]|\r?$)(?:[*_]{1,2}(?=\s))?",
    re.IGNORECASE | re.MULTILINE,
)
_TAGGED = re.compile(r"<(verdict|reason|check|hint)>([^<]*)(?:</\1>)?", re.IGNORECASE)
_JSON = re.compile(r"(?:check:)?\s*(?:```\w*\s*)?(\{.*\})\s*(?:```)?", re.IGNORECASE | re.DOTALL)

_RIGHT = "right|correct|true|yes|正确|对"
_WRONG = "wrong|incorrect|not correct|not right|false|no|错误|不正确|不对|错|有误"
_SUBJECT = r"(?:(?:the|this) )?(?:proposed |final )?(?:answer|solution) is |it is |(?:该|这个)?(?:答案|回答)是?"
_VERDICT = re.compile(
    rf"\W*(?:{_SUBJECT})?(?:(?P<right>{_RIGHT})|{_WRONG})的?(?:\W*|\s?(?:[.,;:!(—–。，；：！（]|- )(?P<rest>.*))"
)
_DECORATION = re.compile(r"[*_`\"'“”「」]")
_ALTERNATIVE = re.compile(rf"\W*(?:or\b|或|(?:{_RIGHT})(?:$|,| or\b|或|还是))")
_RESERVATION = re.compile(r"\b(?:but|not|wrong|incorrect|false|or|if|unclear)\b|[但不错或?？❌✗]")


@dataclass(frozen=True, slots=True)
class Review:
    verdict: bool | None  # None where it is missing, unclear or at odds with itself
    reason: str = ""
    hint: str = ""


def read_review(text: str) -> Review:
    """Only the verdict's own field counts, whatever words the rest may hold."""
    fields = _fields(split_thinking(text).text)
    verdicts = {_read_verdict(value) for field, value in fields if field == "verdict"}
    reason, hint = (
        next((value for field, value in fields if field == name and value), "") for name in ("reason", "hint")
    )
    return Review(verdicts.pop() if len(verdicts) == 1 else None, reason, hint)


def _fields(text: str) -> list[tuple[str | None, str]]:
    """Each field's name in English, and its value."""
    if members := _json_members(text):
        labelled = [(_FIELD.fullmatch(f"{name}:"), value) for name, value in members]
        return [(label.lastgroup, str(value)) for label, value in labelled if label and value is not None]
    text = _TAGGED.sub(r"\n\1: \2\n", text)
    labels = [label for label in _FIELD.finditer(text) if not _is_in_passing(label)]
    ends = [label.start() for label in labels[1:]] + [len(text)]
    values = [text[label.end() : end].strip().removesuffix("\n```") for label, end in zip(labels, ends, strict=False)]
    return [(label.lastgroup, value) for label, value in zip(labels, values, strict=True)]


def _is_in_passing(label: re.Match[str]) -> bool:
    """Within a line, "check:" is as likely a word of the hint as a label."""
    return label.lastgroup == "reason" and label.string[label.start() - 1 : label.start()] not in ("", "\n")


def _json_members(text: str) -> list[tuple[str, object]]:
    """As pairs, so that a verdict given twice is seen twice."""
    match = _JSON.fullmatch(text)
    try:
        return list(json.loads(match[1], object_pairs_hook=list)) if match else []
    except (ValueError, RecursionError):
        return []


def _read_verdict(value: str) -> bool | None:
    line = _DECORATION.sub("", value).strip().partition("\n")[0].lower()
    match = _VERDICT.fullmatch(line)
    if not match or _ALTERNATIVE.match(match["rest"] or ""):
        return None
    if match["right"]:
        return None if _RESERVATION.search(line) else True
    return False
