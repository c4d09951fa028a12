"""Taking back what someone said: from their message, from replies that quote it, and from what the bot made of it."""

import asyncio
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace

from agent.materials.passages.terms import terms_in
from agent.types import Answer, Solution, Status
from storage import erasure
from storage.erasure import Erased, Rewrite
from storage.evals.candidates import Candidate
from storage.messages import Conclusion, MessageKind, StoredMessage, key_of
from storage.store import Store
from storage.types import Incoming

CLOCKS_DIFFER_BY = 86400  # at most: the platform's, which dates a message, and ours, which dates its row
CHANNEL_READ_FOR = 3 * 86400  # seconds, in which a message outside threads may be shown with a question below it

_COMMANDS = (MessageKind.COMMAND, MessageKind.SETTING)


async def amend(store: Store, now: Incoming, was: Incoming | None) -> None:
    """A message reads as `now`, which is empty if it was deleted. `was` is its last wording, where that is known."""
    stored = await store.messages.since([now.place.conversation], now.sent_at - CLOCKS_DIFFER_BY)
    stored = await _with_threads(store, stored, [row for row in stored if row.incoming.id == now.id], now)
    if was and was.is_in_channel and not was.addressed:
        stored = await _with_questions_below(store, stored, was)
    reworded = {row.id: _reworded(row, now, in_parts) for row, in_parts in _wordings_of(now, stored)}
    reworded |= {row.id: _requoted(row.incoming, now) for row in stored if _quotes(row.incoming, [now.id])}
    changes = [(was or now, now), *((row.incoming, reworded[row.id]) for row in stored if row.id in reworded)]
    has_lost_a_file = now.is_empty or not all(new.has(upload) for old, new in changes for upload in old.uploads)

    loss = _Loss(await store.files.brought_by(source=key_of(now)) if has_lost_a_file else set())
    if was and (words := _words_of(was) - _words_of(now)):
        loss.note(words, now.sent_at)
        loss.said = was.text
    if now.is_empty:
        loss.messages.add(now.id)
    if not loss.files:  # a question that was just asked again in its new wording has nothing to lose
        stored = [row for row in stored if row.incoming.id != now.id or reworded.get(row.id) != row.incoming]
    await _apply(store, *await _plan(store, stored, reworded, loss))


def takes_from(text: str, was: Incoming, now: Incoming) -> bool:
    """Whether the text holds a word that the message has lost."""
    return bool(_words_in(text) & (_words_of(was) - _words_of(now)))


async def forget(store: Store, person: str) -> Erased:
    """Other people's messages go first, while the person's are still there to say what to look for."""
    files = await store.files.brought_by(sender=person)
    rewrites, candidates = list[Rewrite](), list[int]()
    for conversation, since in await erasure.conversations_shared_by(store.database, person):
        stored = await store.messages.since([conversation], since)
        theirs = [row for row in stored if row.incoming.sender.id == person]
        stored = await _with_threads(store, stored, theirs)
        replies = (row for row in stored if row.incoming.quoted and row.incoming.quoted.sender == person)
        reworded = {row.id: _unquoted(row.incoming) for row in replies}
        reworded |= {row.id: _reworded(row, row.incoming.without_content()) for row in theirs}
        ids = {row.id for row in stored}
        planned = await _plan(store, stored, reworded, _Loss({held for held in files if held[0] in ids}))
        rewrites += planned[0]
        candidates += planned[1]
    await _apply(store, rewrites, candidates)
    erased = await erasure.erase_person(store.database, person)
    await store.files.drop_copies()
    return replace(erased, files_left=len(await store.files.still_held({file for _, file in files})))


async def _with_threads(
    store: Store, stored: list[StoredMessage], roots: Sequence[StoredMessage], *unstored: Incoming
) -> list[StoredMessage]:
    """A thread that hangs from a message outside threads, or from the answer to it, has read it too."""
    hung_from = [*((said, ()) for said in unstored), *((row.incoming, row.posted) for row in roots)]
    threads = {
        replace(said.place, thread=root).conversation
        for said, posted in hung_from
        if not said.place.thread
        for root in (said.id, *posted)
    }
    return sorted([*stored, *await store.messages.since(threads, 0)], key=lambda row: row.id) if threads else stored


async def _with_questions_below(store: Store, stored: list[StoredMessage], said: Incoming) -> list[StoredMessage]:
    since, until = said.sent_at - CLOCKS_DIFFER_BY, said.sent_at + CHANNEL_READ_FOR + CLOCKS_DIFFER_BY
    below = await store.messages.since(await store.messages.begun_in_channel(said.place, since, until), since)
    by_id = {row.id: row for row in (*stored, *await _with_threads(store, below, below))}
    return [by_id[number] for number in sorted(by_id)]


def _wordings_of(message: Incoming, stored: Sequence[StoredMessage]) -> Iterator[tuple[StoredMessage, bool]]:
    """The rows that hold its words, and for each whether other messages were joined to it."""
    heads: dict[str, str] = {}  # each sender's latest question
    joined: dict[str, str] = {}  # the question that each part belongs to
    for row in stored:
        if row.kind == MessageKind.QUESTION and not row.reruns:
            heads[row.incoming.sender.id] = row.incoming.id
        elif row.kind == MessageKind.PART:
            joined[row.incoming.id] = heads.get(row.incoming.sender.id, "")
    whole = joined.get(message.id, message.id)
    for row in stored:
        if row.incoming.id == whole and row.incoming.edited_at <= message.edited_at:
            yield row, whole in joined.values()


def _reworded(row: StoredMessage, now: Incoming, in_parts: bool = False) -> Incoming:
    old = row.incoming
    if old.is_empty or (row.kind in _COMMANDS and not row.done):  # one that is running would become another command
        return old
    if row.kind in _COMMANDS:
        return old if old.text == now.text else replace(old.without_content(), text=old.text.split()[0])
    if old.heard and now.text == old.typed and now.uploads:  # the recording is what it was
        return old
    if in_parts and not now.is_empty:  # nothing tells where the old wording of one part ends, so the others go too
        return replace(old, text=now.text, edited_at=now.edited_at)
    new = replace(old, text=now.text, quotes=now.quotes, uploads=now.uploads, quoted=now.quoted, heard="")
    return old if new == old else replace(new, edited_at=now.edited_at)


def _quotes(reply: Incoming, ids: Collection[str]) -> bool:
    return reply.quoted is not None and reply.quoted.id in ids


def _requoted(reply: Incoming, now: Incoming) -> Incoming:
    """With no more of the message that it quotes than that still has."""
    gone = [upload for upload in (reply.quoted.uploads if reply.quoted else ()) if not now.has(upload)]
    if not gone and not now.is_empty and _words_in([quote.text for quote in reply.quotes]) <= _words_of(now):
        return reply
    quotes = tuple(replace(quote, text=now.text) for quote in reply.quotes[:1] if now.text)
    uploads = tuple(upload for upload in reply.uploads if upload not in gone)
    quoted = reply.quoted and replace(reply.quoted, uploads=tuple(filter(now.has, reply.quoted.uploads)))
    return replace(reply, quotes=quotes, uploads=uploads, quoted=quoted, heard="")


def _unquoted(reply: Incoming) -> Incoming:
    return _requoted(reply, reply.without_content())


@dataclass
class _Loss:
    """What a conversation has lost, as far as it has been gone through."""

    files: set[tuple[int, str]]  # each with the message that holds it
    words: set[str] = field(default_factory=set)
    messages: set[str] = field(default_factory=set)  # the platform's ids of deleted ones, and of erased answers
    said: str = ""  # the old wording, which may have been a correction
    first_at: float = math.inf  # nothing that was asked before this can have read any of it
    last_at: float = -math.inf  # of the latest message or answer that held some

    def note(self, words: set[str], at: float) -> None:
        self.words |= words
        self.first_at, self.last_at = min(self.first_at, at), max(self.last_at, at)

    def has_reached(self, row: StoredMessage) -> bool:
        """Words can be looked for in an answer. What was made of a file cannot, nor can an answer still to come."""
        if row.kind != MessageKind.QUESTION or row.incoming.sent_at < self.first_at:
            return False
        if row.outcome is None:
            return bool(self.files) or not row.done
        had_it = row.outcome.read_from <= self.last_at
        return had_it and bool(self.files or self.words & _words_in(astuple(row.outcome.solution)))


async def _plan(
    store: Store, stored: Sequence[StoredMessage], reworded: Mapping[int, Incoming], loss: _Loss
) -> tuple[list[Rewrite], list[int]]:
    """How the messages are to change, and which candidates for the team's benchmark are to go."""
    if not stored:
        return [], []
    rewrites = await asyncio.to_thread(list, _rewrites(stored, reworded, loss))
    later = {row.id for row in stored if row.incoming.sent_at >= loss.first_at}
    unanswered = {rewrite.id for rewrite in rewrites if "outcome" in rewrite.changes}

    def holds_some(candidate: Candidate) -> bool:
        repeats = candidate.message_id in later and loss.words & _words_in(candidate.question)
        is_its_correction = candidate.corrected and candidate.answer == loss.said
        return bool(repeats or is_its_correction or candidate.message_id in unanswered)

    nominated = await store.candidates.of_conversations({row.incoming.place.conversation for row in stored})
    return rewrites, [candidate.id for candidate in nominated if holds_some(candidate)]


async def _apply(store: Store, rewrites: Sequence[Rewrite], candidates: Collection[int]) -> None:
    if rewrites or candidates:
        await erasure.rewrite(store.database, rewrites, candidates)
        await store.files.drop_copies()


def _rewrites(stored: Sequence[StoredMessage], reworded: Mapping[int, Incoming], loss: _Loss) -> Iterator[Rewrite]:
    """In order, since an answer that repeats what was lost hands it on to those that follow."""
    holders, deleted = {holder for holder, _ in loss.files}, set(loss.messages)
    for row in stored:
        old, new = row.incoming, reworded.get(row.id, row.incoming)
        if _quotes(new, loss.messages):
            new = _unquoted(new)
        words = _words_of(old) - _words_of(new) if new != old else set()
        had_some = words or row.id in holders or new.is_empty != old.is_empty or loss.has_reached(row)
        if had_some:
            loss.note(words, old.sent_at)

        changes: dict[str, object] = {"incoming": new} if new != old else {}
        if changes and (row.kind in _COMMANDS or new.is_empty or (new.is_check and old.quotes and not new.quotes)):
            changes["stopped"] = True  # it no longer says what to do
        # The bot deletes pages of its own as it delivers, so only those of a delivered answer count.
        if row.kind == MessageKind.QUESTION and (had_some or (row.done and not deleted.isdisjoint(row.posted))):
            outcome = None if new.is_empty else _emptied(row, loss)
            loss.messages.update(row.posted)
            yield Rewrite(row.id, changes | {"outcome": outcome}, outcome.files if outcome else ())
        elif changes:
            yield Rewrite(row.id, changes, None)


def _emptied(row: StoredMessage, loss: _Loss) -> Conclusion | None:
    """A delivered answer leaves its question's files for the follow-ups. Any other is worked out afresh."""
    if not (row.done and row.outcome):
        return None
    files = tuple(
        file for file in row.outcome.files if file.id and not file.url and (row.id, file.id) not in loss.files
    )
    nothing = Solution(Answer("", None, Status.UNCHECKED), confined=row.outcome.solution.confined)
    return replace(row.outcome, solution=nothing, files=files, notes=(), erased=True)


def _words_of(message: Incoming) -> set[str]:
    return _words_in([message.text, *(each.text for each in message.quotes), *(each.name for each in message.uploads)])


def _words_in(value: object) -> set[str]:
    """Of every text in it, without the words that any text has."""
    if isinstance(value, list | tuple):
        return set().union(*map(_words_in, value))
    return set(terms_in(value)) if type(value) is str else set()
