"""The links that stand in a text."""

import re

from agent.types import Question

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_LINK = re.compile(r"https?://[^\s<>\"`|\u2018-\u201f\u3000-\u303f\uff00-\uffef]+", re.IGNORECASE)
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")
_LONGEST = 4000


def links_in(text: str) -> list[str]:
    """Each once, without the punctuation of the sentence around it."""
    links = (_trimmed(link) for run in _LINK.findall(text) for link in run.split("](") if len(link) <= _LONGEST)
    return list(dict.fromkeys(filter(_LINK.fullmatch, links)))


def pasted_links(text: str) -> list[str]:
    """Those that are meant to be followed. An address in code is only being talked about."""
    return links_in(_CODE.sub(" ", text))


def links_from_people(question: Question) -> set[str]:
    """In the whole conversation. One that the model wrote first stays its own, even when someone quotes the answer."""
    theirs: set[str] = set()
    models: set[str] = set()
    for turn in question.history:
        if turn.role == "assistant":
            models.update(links_in(turn.text))
        else:
            theirs |= set(links_in(turn.text)) - models
    quoted = {link for each in question.attachments if not each.id for link in links_in(each.text)}
    return theirs | (quoted - models) | set(links_in(question.text))


def without_login(link: str) -> str:
    return _LOGIN.sub("", link, count=1)


def shown(link: str) -> str:
    """Enough to know it by, without what may be a secret."""
    return re.split("[?#]", without_login(link).partition("://")[2])[0][:80].rstrip("/")


def _trimmed(link: str) -> str:
    """It ends at a bracket that it did not open."""
    depth = dict.fromkeys(_CLOSERS.values(), 0)
    for place, character in enumerate(link):
        if character in depth:
            depth[character] += 1
        elif opener := _CLOSERS.get(character):
            if not depth[opener]:
                link = link[:place]
                break
            depth[opener] -= 1
    return link.rstrip(".,;:!?'*")
