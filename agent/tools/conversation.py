"""`read_conversation`: the messages of a conversation that is too long to be shown whole."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from agent.materials.passages.contents import Contents, Part
from agent.materials.passages.index import index_of
from agent.materials.passages.ranking import rank
from agent.models.protocol import ToolSpec
from agent.prompts.layout import enclosed
from agent.steps import StepKind
from agent.tools.protocol import ToolResult
from agent.types import Attachment, Turn

MOST_MATCHES = 30


@dataclass(frozen=True)
class ReadConversation:
    transcript: Sequence[Turn]
    room: int  # tokens, for one result

    step: ClassVar = StepKind.READ
    spec: ClassVar = ToolSpec(
        "read_conversation",
        "See the messages that were left out of this conversation. Give `query`, in the words and language that the "
        "messages would use, or else `start`, the number of a message to read on from. Read them all for a summary.",
        {"type": "object", "properties": {"query": {"type": "string"}, "start": {"type": "integer"}}},
    )

    async def __call__(self, arguments: Mapping[str, Any]) -> ToolResult:
        turns, query, start = self.transcript, arguments.get("query"), arguments.get("start")
        if isinstance(query, str) and query.strip():
            wanted: Iterable[int] = await asyncio.to_thread(matches, turns, query)
        elif isinstance(start, int) and 0 <= start <= len(turns):
            wanted = range(max(start - 1, 0), len(turns))
        else:
            return ToolResult(f"Give `query`, or `start` from 1 to {len(turns)}.", failed=True)
        lines = [_numbered(place, turns[place]) for place in fitting(turns, wanted, self.room)]
        found = enclosed(Attachment(f"{len(lines)} of the {len(turns)} messages", "\n".join(lines)))
        return ToolResult(found if lines else "No message has those words.")


def matches(turns: Sequence[Turn], query: str) -> list[int]:
    """Their places, best first. Each is followed by the next message, which may be the answer to it."""
    index = index_of(0, "", Contents(tuple(Part(None, f"{turn.author} {turn.text}") for turn in turns), ()))
    hits = rank([index], query, None, MOST_MATCHES).hits
    return [place for hit in hits for place in (hit.place, hit.place + 1) if place < len(turns)]


def fitting(turns: Sequence[Turn], wanted: Iterable[int], room: int) -> list[int]:
    """As many of the first places as there is room for, in the order in which they were said."""
    places = []
    for place in dict.fromkeys(wanted):
        if (room := room - turns[place].tokens) < 0:
            break
        places.append(place)
    return sorted(places)


def _numbered(place: int, turn: Turn) -> str:
    """Further lines are indented, so that none can pass for another message."""
    return f"{place + 1}. {'You: ' * (turn.role == 'assistant')}{turn.signed}".replace("\n", "\n  ")
