"""A line that the model offers for the standing instructions. Nothing here stores it: only a press does."""

import re
from dataclasses import replace

from agent.checks.finishing.message_links import without_links
from agent.prompts import texts
from agent.types import Answer

LONGEST = 500  # characters

_LABELS = "|".join((texts.TO_REMEMBER.en, texts.TO_REMEMBER.zh))
_OFFER = re.compile(rf"(?:^[ >*-]*|(?<=[.。!！]) ?\**)(?:{_LABELS})\**[:：]\** *(?P<line>.+)$", re.MULTILINE)


def with_its_offer(answer: Answer) -> Answer:
    """The line leaves the reply, to be shown under it with a button."""
    offers = [each for each in _OFFER.finditer(answer.text) if answer.text.count("```", 0, each.start()) % 2 == 0]
    line = " ".join(" ".join(without_links(each["line"]).replace("**", "") for each in offers).split())
    if not 0 < len(line) <= LONGEST:
        return answer
    text = answer.text
    for offer in reversed(offers):
        text = text[: offer.start()].rstrip("\n") + text[offer.end() :]
    return replace(answer, text=text.strip(), to_remember=line)
