"""A link to the message behind each point. Code sets it from what the reading cites, and a model's own are removed."""

import re
from collections.abc import Iterable, Sequence

from agent.checks.findings import Finding
from agent.materials.passages.terms import terms_in
from agent.text.escaping import literal
from agent.types import Turn

MOST_FOR_A_SENTENCE = 3

_LINK = re.compile(r" ?\[↗[^\[\]\n]*\]\([^()\s]*\)")


def messages_behind(findings: Sequence[Finding], asker: str) -> dict[str, list[Turn]]:
    """By sentence. What the asker has said needs no link, unless the sentence is a report of it."""
    cited: dict[str, dict[Turn, None]] = {}
    doubted = {finding.sentence for finding in findings if not finding.verdict.confirmed}
    for finding in (each for each in findings if each.sentence not in doubted):
        for said in (line.said for line in finding.lines if line.said and line.said.url):
            if finding.by_source or said.author != asker:
                cited.setdefault(finding.sentence, {})[said] = None
    return {sentence: best for sentence, turns in cited.items() if (best := _closest(list(turns), sentence))}


def with_links(reply: str, behind: dict[str, list[Turn]]) -> str:
    """Each after its sentence. Those whose sentence is in a code block, or has been moved, come last."""
    position, placed = 0, set[Turn]()
    for sentence, turns in behind.items():
        start = reply.find(sentence := without_links(sentence), position)
        if start >= 0 and reply.count("```", 0, start) % 2 == 0:
            end, links = start + len(sentence.rstrip("| ")), f" {links_to(turns)}"  # inside a row's last cell
            reply, position = reply[:end] + links + reply[end:], end + len(links)
            placed.update(turns)
    rest = links_to(turn for turns in behind.values() for turn in turns if turn not in placed)
    return f"{reply}\n\n{rest}" if rest else reply


def links_to(turns: Iterable[Turn]) -> str:
    return " ".join(dict.fromkeys(f"[↗{literal(turn.author)}]({turn.url})" for turn in turns))


def without_links(reply: str) -> str:
    return _LINK.sub("", reply)


def _closest(turns: list[Turn], sentence: str) -> list[Turn]:
    """Of a wide citation, only those with most of the sentence's words."""
    if len(turns) <= MOST_FOR_A_SENTENCE:
        return turns
    words = set(terms_in(sentence))
    shared = {turn: len(words.intersection(terms_in(turn.text))) for turn in turns}
    best = sorted(filter(shared.get, turns), key=shared.__getitem__, reverse=True)[:MOST_FOR_A_SENTENCE]
    return [turn for turn in turns if turn in best]
