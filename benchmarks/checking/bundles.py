"""The files in which requests go out to a model, and its replies come back."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from agent.evals.datasets.sampling import lot
from tests.fakes.model import Call, Reply

INSTRUCTIONS = """\
This file holds {count} request(s) to a language model, and you are that model. Each has the system prompt and tools of
the last SETUP above it. Give the next assistant turn of each, as well as you can, and as if you had seen no other.
Open no other file and run nothing. To use a tool that a request offers, reply with the call: its result will come
in a later request.

Write all the replies to {replies}
Begin each with one of these lines, where ID is the request's. Use no code fence round a program or round JSON.

=== ID
The text of a reply, exactly as the model would send it.
=== ID tool python
The program of a call to the python tool, as it is, with no escaping.
=== ID tool NAME
{{"the arguments": "of a call to any other tool"}}

To make several calls in one turn, repeat the ID.
"""
_HEADING = re.compile(r"^=== ([0-9a-f]{10})(?: tool (\S+))?[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Request:
    id: str
    role: str
    preamble: str  # which many requests share
    conversation: str


def preamble_of(body: dict) -> str:
    system = [_turn(message) for message in body["messages"][:1] if message["role"] == "system"]
    options = [f"[{key}]\n{_json(body[key])}" for key in ("tools", "tool_choice", "response_format") if body.get(key)]
    return "\n\n".join([*system, *options])


def conversation_of(body: dict) -> str:
    messages = body["messages"]
    return "\n\n".join(map(_turn, messages[messages[0]["role"] == "system" :]))


def _turn(message: dict) -> str:
    parts = [f"[{message['role']}]\n{message['content']}"] if message["content"] is not None else []
    for call in (call["function"] for call in message.get("tool_calls", ())):
        code = call["name"] == "python" and json.loads(call["arguments"]).get("code")
        parts.append(f"[assistant calls {call['name']}]\n{code or call['arguments']}")
    return "\n\n".join(parts)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def read_replies(folder: Path) -> dict[str, Reply]:
    """Where two files answer a request the older holds, since later requests were built on it."""
    replies = {}
    for path in sorted(folder.glob("replies/*.txt"), key=lambda path: path.stat().st_mtime, reverse=True):
        replies |= _replies_in(path.read_text("utf-8"))
    return replies


def _replies_in(text: str) -> dict[str, Reply]:
    words, calls = {}, defaultdict(list)
    _, *pieces = _HEADING.split(text)
    for key, tool, content in zip(pieces[::3], pieces[1::3], map(str.strip, pieces[2::3]), strict=True):
        if tool:
            calls[key].append(Call(tool, {"code": content} if tool == "python" else content))
        else:
            words[key] = content
    return {key: Reply(words.get(key, ""), calls=tuple(calls[key])) for key in {*words, *calls}}


def write_bundles(folder: Path, requests: Iterable[tuple[str, Request]], most: int) -> Iterator[tuple[Path, int]]:
    """Each request comes with its row's subject. Yields each bundle with the number of requests in it."""
    for name in ("bundles", "replies"):
        (folder / name).mkdir(exist_ok=True)
    for bundle in _packed(requests, most - len(INSTRUCTIONS)):
        name = f"{bundle[0].role}-{lot(*(request.id for request in bundle)).hex()[:6]}.txt"
        opening = INSTRUCTIONS.format(count=len(bundle), replies=folder.resolve() / "replies" / name)
        (path := folder.resolve() / "bundles" / name).write_text(opening + _laid_out(bundle), "utf-8")
        yield path, len(bundle)


def _packed(requests: Iterable[tuple[str, Request]], most: int) -> list[list[Request]]:
    """A bundle has one role, and one request on any subject, so that no reply is helped by another request."""
    bundles: list[dict[str, Request]] = []
    for subject, request in sorted(requests, key=lambda each: (each[1].role, each[1].id)):
        for bundle in bundles:
            others = list(bundle.values())
            if others[0].role == request.role and subject not in bundle and len(_laid_out([*others, request])) <= most:
                bundle[subject] = request
                break
        else:
            bundles.append({subject: request})
    return [list(bundle.values()) for bundle in bundles]


def _laid_out(requests: Sequence[Request]) -> str:
    parts = []
    for preamble, alike in groupby(sorted(requests, key=lambda each: each.preamble), key=lambda each: each.preamble):
        parts.append(f"\n\n######## SETUP\n{preamble}")
        parts += [f"\n\n######## REQUEST {request.id}\n{request.conversation}" for request in alike]
    return "".join(parts) + "\n"
