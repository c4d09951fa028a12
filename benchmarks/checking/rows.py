"""A row of any set, and the record that a round leaves of it."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from agent.answers.extract import stated_answer
from agent.text.tokens import tokens_in
from benchmarks.checking.judging import found_right
from benchmarks.checking.relay import Log
from tests.fakes.model import Reply

HALVES = ("tune", "report")
Record = dict  # as `record_of` makes it

_PERMALINK = re.compile(r"/archives/\w+/p(\d+)(\d{6})")
_NUMBER = re.compile(r"([-−]?)[$€£]?(\d[\d,]*(?:\.\d+)?|\.\d+)")


@dataclass(frozen=True)
class Post:
    """A message of a Slack thread, at a time of its own."""

    at: float
    author: str
    zone: str
    text: str

    @property
    def ts(self) -> str:
        return f"{self.at:.6f}"


@dataclass(frozen=True)
class Row:
    name: str
    kind: str  # its line of the report
    subject: str  # the same for rows that share their evidence or question
    said: tuple[str, ...]  # the text to check, or the question after any that lead up to it
    gold: str  # for whoever reads a miss
    is_right: Callable[[str, str | None], bool] | None = None  # of a reply and the answer that it states
    judged: bool = False  # by a model, in place of `is_right`
    strategy: str = "verified"
    files: Mapping[str, bytes] = field(default_factory=dict)
    script: Mapping[str, Reply] = field(default_factory=dict)  # by role, its first reply
    instructions: str = ""
    on_slack: bool = False  # in a thread; otherwise in a Telegram private chat, which takes one file
    overheard: tuple[str, ...] = ()  # what colleagues wrote in that thread before, each as "Name: words"
    buried: bool = False
    evidence: tuple[str, ...] = ()  # for each page that holds it, a pattern of how the author would be shown that
    posts: tuple[Post, ...] = ()  # a thread, of which the last is the question
    says: tuple[str, ...] = ()  # the ts of each post that holds the answer
    may_cite: tuple[str, ...] = ()  # those, and the others that bear on it

    @property
    def is_question(self) -> bool:
        return self.judged or self.is_right is not None


def figures_in(text: str) -> list[str]:
    """Read apart from the code under test."""
    return [f"{'-' * bool(sign)}{digits.replace(',', '')}" for sign, digits in _NUMBER.findall(text)]


def record_of(dataset: str, half: str, row: Row, log: Log, result: dict) -> Record:
    """`result` has the fields of `ask --json`, or else an `error`."""
    record = {"set": dataset, "half": half, "name": row.name, "kind": row.kind, "subject": row.subject}
    record |= {"said": row.said, "gold": row.gold, "buried": row.buried, "result": result}
    record["arm"] = row.strategy
    record["open"] = [asdict(request) for request in log.unanswered]
    record["finished"] = not log.unanswered and "error" not in result
    own = [(role, reply) for role, reply in log.answered if role != "judge"]
    record["calls"] = [role for role, _ in own]
    record["tokens"] = {
        "read": sum(reply.input_tokens for _, reply in own),
        "written": sum(reply.output_tokens for _, reply in own),
    }
    record["reading_tokens"] = [tokens_in(reply.text) for role, reply in log.answered if role == "reader"]
    drafts = (reply.text for role, reply in log.answered if role == "author" and not reply.calls)
    record["draft"] = draft = next(drafts, "") if row.is_question else row.said[-1]
    if row.is_right and record["finished"]:
        record["draft_right"] = row.is_right(draft, stated_answer(draft))
        record["final_right"] = row.is_right(result["text"], result["answer"])
    if row.judged and record["finished"]:
        record["judgement"] = next(reply.text for role, reply in log.answered if role == "judge")
        record["final_right"] = found_right(record["judgement"])
        if record["final_right"] is None:
            record |= {"finished": False, "result": {"error": f"The judge gave no verdict: {record['judgement']}"}}
    record["pages_read"] = [bool(re.search(page, log.shown_to_author)) for page in row.evidence]
    if row.posts and record["finished"]:
        linked = {".".join(ts) for ts in _PERMALINK.findall(result["text"])}
        record["stray_links"] = [post.text for post in row.posts if post.ts in linked.difference(row.may_cite)]
        record["missing_links"] = [post.text for post in row.posts if post.ts in set(row.says) - linked]
    return record


def save(folder: Path, record: Record) -> None:
    (folder / "rows").mkdir(parents=True, exist_ok=True)
    (folder / "rows" / f"{record['name']}.json").write_text(json.dumps(record, ensure_ascii=False, indent=1), "utf-8")


def records_in(folder: Path) -> list[Record]:
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob("rows/*.json"))]
