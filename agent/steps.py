"""The typed steps that a strategy emits. Progress, the trace, history and reports all read these."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from agent.text.language import Language, Phrase


class StepKind(StrEnum):
    SEARCH = "search"
    SEARCH_FAILED = "search_failed"
    PLAN = "plan"
    THINKING = "thinking"
    ATTEMPT = "attempt"
    REVIEW = "review"
    PROGRAM = "program"
    FALLBACK = "fallback"
    SOURCES_REFUSED = "sources_refused"
    QUOTES = "quotes"
    PART = "part"
    NO_VERDICT = "no_verdict"
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    TALLY = "tally"
    REPLY = "reply"
    CALL_FAILED = "call_failed"
    LIMIT = "limit"
    PYTHON = "python"
    DOCUMENTS = "documents"
    READ = "read"
    TOOL = "tool"
    CLAIMS = "claims"
    MEND = "mend"
    DIFFERS = "differs"
    SETTLING = "settling"
    NO_CLAIM = "no_claim"
    SOLVED = "solved"
    CHECKED = "checked"
    IN_DOUBT = "in_doubt"
    ROUND = "round"


ACCOUNT = (StepKind.SOLVED, StepKind.CHECKED, StepKind.IN_DOUBT)

_TITLES = {
    StepKind.SEARCH: Phrase("Search", "搜索"),
    StepKind.SEARCH_FAILED: Phrase("Search failed, so the answer goes without it", "搜索失败，回答未使用搜索结果"),
    StepKind.PLAN: Phrase("Plan", "计划"),
    StepKind.THINKING: Phrase("The model's thinking", "模型的思考"),
    StepKind.ATTEMPT: Phrase("Attempt", "作答"),
    StepKind.REVIEW: Phrase("Review", "复核"),
    StepKind.PROGRAM: Phrase("The checker's program", "核对程序"),
    StepKind.FALLBACK: Phrase("The fallback model answered", "改由备用模型作答"),
    StepKind.SOURCES_REFUSED: Phrase("The provider refused the search results", "模型服务商拒绝了搜索结果"),
    StepKind.QUOTES: Phrase("Quotes looked up in the sources", "在来源中核对引文"),
    StepKind.PART: Phrase("Next part", "下一部分"),
    StepKind.NO_VERDICT: Phrase("The review gave no clear verdict", "复核没有给出明确结论"),
    StepKind.CONFIRMED: Phrase("The program reached the same answer", "程序算出了相同的答案"),
    StepKind.CORRECTED: Phrase("Changed from the draft", "对草稿的修改"),
    StepKind.TALLY: Phrase("Count of the answers", "答案统计"),
    StepKind.REPLY: Phrase("Reply", "回复"),
    StepKind.CALL_FAILED: Phrase("A model call failed", "一次模型调用失败"),
    StepKind.LIMIT: Phrase("Stopped at the budget, with the best answer so far", "预算用尽，给出目前最好的答案"),
    StepKind.PYTHON: Phrase("Python", "运行 Python"),
    StepKind.DOCUMENTS: Phrase("Search of the documents", "检索文档"),
    StepKind.READ: Phrase("Reading", "阅读"),
    StepKind.TOOL: Phrase("Outside tool", "外部工具"),
    StepKind.CLAIMS: Phrase("Each claim, with its evidence", "逐项核对"),
    StepKind.MEND: Phrase("Correction", "更正"),
    StepKind.DIFFERS: Phrase("The program reached another answer", "程序算出了不同的答案"),
    StepKind.SETTLING: Phrase("A second look at the doubts", "再次审视疑点"),
    StepKind.SOLVED: Phrase("How it was solved", "如何求解"),
    StepKind.CHECKED: Phrase("How it was checked", "如何核对"),
    StepKind.IN_DOUBT: Phrase("Still in doubt", "尚存的疑点"),
    StepKind.ROUND: Phrase("Another round, after what the last one broke", "针对上一轮的问题再来一轮"),
    StepKind.NO_CLAIM: Phrase("Read as claiming nothing", "不含待核事实的内容"),
}

_ACTIVITIES = {
    StepKind.SEARCH: Phrase("Searching", "正在搜索"),
    StepKind.PLAN: Phrase("Planning", "正在制定计划"),
    StepKind.ATTEMPT: Phrase("Working it out", "正在作答"),
    StepKind.REVIEW: Phrase("Reviewing the attempt", "正在复核"),
    StepKind.PROGRAM: Phrase("Checking by code", "正在用代码验证"),
    StepKind.REPLY: Phrase("Writing the reply", "正在撰写回复"),
    StepKind.PYTHON: Phrase("Running Python", "正在运行 Python"),
    StepKind.DOCUMENTS: Phrase("Searching the documents", "正在检索文档"),
    StepKind.READ: Phrase("Reading", "正在阅读"),
    StepKind.TOOL: Phrase("Asking an outside tool", "正在调用外部工具"),
    StepKind.MEND: Phrase("Correcting the reply", "正在更正回复"),
    StepKind.CLAIMS: Phrase("Checking each claim", "正在逐项核对"),
    StepKind.SETTLING: Phrase("Taking a second look", "正在再次审视"),
}


def activity(kind: StepKind, language: Language) -> str:
    """What to show while a step of this kind is under way."""
    return _ACTIVITIES.get(kind, _TITLES[kind])(language)


@dataclass(frozen=True, slots=True)
class Step:
    kind: StepKind
    text: str = ""  # Markdown from the model or a tool; a program is in a fence
    is_reply: bool = False  # its text went out as the reply

    def title(self, language: Language) -> str:
        return _TITLES[self.kind](language)


def as_shown(steps: Sequence[Step]) -> list[Step]:
    """What a trace holds: the account first, then the work behind it, and never the reply again."""
    account = [step for step in steps if step.kind in ACCOUNT]
    told = (*ACCOUNT, StepKind.PLAN, StepKind.CONFIRMED, StepKind.DIFFERS) if account else ()
    return [*account, *(step for step in steps if step.kind not in told and not step.is_reply)]


class Observer(Protocol):
    """Watches a strategy work. No method may block."""

    def began(self, kind: StepKind) -> None: ...

    def finished(self, step: Step) -> None: ...

    def drafted(self, text: str) -> None:
        """The reply as far as it is written, unchecked and free of thinking. Each call replaces the last."""
