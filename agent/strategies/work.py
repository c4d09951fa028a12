"""The work on one question: every call of a model or a tool passes through here, to be budgeted, counted and traced."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import cycle
from typing import Any

from agent.errors import Fault, ModelError, MulloverError
from agent.models.protocol import Completion, Model, Request
from agent.models.usage_count import UsageCount
from agent.steps import Observer, Step, StepKind
from agent.strategies.tool_steps import step_for
from agent.strategies.toolkit import Toolkit
from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from agent.tools.protocol import Tool, ToolResult
from agent.types import Question, Usage

_CALLS = Phrase("The limit of {calls} model calls was reached.", "已达到 {calls} 次模型调用的上限。")
_TOOL_CALLS = Phrase("The limit of {calls} tool calls was reached.", "已达到 {calls} 次工具调用的上限。")
_TOKENS = Phrase("The limit of {tokens:,} tokens was reached.", "已达到 {tokens:,} 个 token 的上限。")
_SECONDS = Phrase("The limit of {seconds:g} seconds was reached.", "已达到 {seconds:g} 秒的时间上限。")
_NO_ANSWER = Phrase(
    "{limit} There was no answer yet. Ask a narrower question, or raise {setting}.",
    "{limit}此时还没有得出答案。请把问题问得更具体，或调高 {setting}。",
)

_CHECKERS_STEPS = (StepKind.PROGRAM, StepKind.REVIEW, StepKind.CLAIMS, StepKind.SETTLING)
_CALLS_KEPT_BACK = 3
_KEPT_BACK = 0.25  # of the tokens and the time


class OutOfBudget(MulloverError):
    """The question has spent all that it may."""

    def __init__(self, message: str, usage: Usage) -> None:
        super().__init__(message)
        self.usage = usage


class Work:
    def __init__(self, toolkit: Toolkit, language: Language, observer: Observer | None, harder: bool) -> None:
        self.tools = toolkit
        self.language = language
        self.harder = harder
        self.steps: list[Step] = []
        self.usage = Usage()
        self.calls_left = toolkit.budget.calls
        self.out_of_budget = False
        self.failure: MulloverError | None = None  # the last one that `try_ask` let pass
        self._observer = observer
        self._deadline = asyncio.get_running_loop().time() + toolkit.budget.seconds
        self._tool_calls_left = toolkit.budget.calls
        # A panel's members take turns, and its second makes the first check of its first.
        has_checker = toolkit.checker.name != toolkit.model.name
        self._solvers = cycle((toolkit.model, *toolkit.panel))
        self._checkers = cycle((toolkit.checker,) if has_checker else (*toolkit.panel, toolkit.checker))

    def next_model(self, kind: StepKind) -> Model:
        if kind in _CHECKERS_STEPS:
            return next(self._checkers)
        return next(self._solvers) if kind is StepKind.ATTEMPT else self.tools.model

    def begin(self, kind: StepKind) -> None:
        if self._observer:
            self._observer.began(kind)

    def note(self, kind: StepKind, text: str = "") -> None:
        step = Step(kind, text)
        self.steps.append(step)
        if self._observer:
            self._observer.finished(step)

    def mark_as_reply(self, text: str) -> None:
        """So that a trace need not repeat it."""
        self.steps[:] = (
            replace(step, is_reply=True) if step.text.strip() == text.strip() else step for step in self.steps
        )

    def show_draft(self, text: str) -> None:
        if self._observer:
            self._observer.drafted(text)

    async def complete(self, model: Model, request: Request) -> Completion:
        """Raises ModelError or OutOfBudget."""
        if self.calls_left <= 0:
            raise self._reached(_CALLS, "MULLOVER_MAX_CALLS")
        if self.usage.tokens >= self.tools.budget.tokens:
            raise self._reached(_TOKENS, "MULLOVER_MAX_TOKENS")

        async with self.in_time():
            self.calls_left -= 1
            try:
                with UsageCount() as served:
                    completion = await model.complete(request)
            except asyncio.CancelledError:
                self.usage += served.usage
                raise
            except ModelError as error:
                self.usage += error.usage
                self.calls_left += error.fault is Fault.NO_TOOLS
                raise

        self.usage += completion.usage
        if completion.fallback:
            self.note(StepKind.FALLBACK, literal(completion.fallback))
        if completion.thinking:
            self.note(StepKind.THINKING, completion.thinking)
        return completion

    async def ask(self, kind: StepKind, request: Request, model: Model | None = None) -> str:
        """Make a call that the answer cannot do without. Raises ModelError or OutOfBudget."""
        self.begin(kind)
        return (await self.complete(model or self.next_model(kind), request)).text

    async def try_ask(self, kind: StepKind, request: Request, model: Model | None = None) -> str | None:
        """Make a call that the answer can do without. If there is no reply, the trace says why."""
        try:
            return await self.ask(kind, request, model)
        except (ModelError, OutOfBudget) as error:
            self.excuse(error)
            return None

    async def call(self, tool: Tool, arguments: Mapping[str, Any], *, traced: bool = True) -> ToolResult:
        """Raises OutOfBudget. A tool that fails says so in its result."""
        if self._tool_calls_left <= 0:
            raise self._reached(_TOOL_CALLS, "MULLOVER_MAX_CALLS")
        self._tool_calls_left -= 1
        if traced:
            self.begin(tool.step)
        async with self.in_time():
            result = await self.tools.call(tool, arguments)
        if traced:
            self.note(*step_for(tool, arguments, result, self.language))
        return result

    async def same(self, a: str, b: str, question: Question) -> bool:
        return await self.tools.comparer.same(a, b, question.options, question.text)

    def excuse(self, error: ModelError | OutOfBudget) -> None:
        """Go on despite a failure, unless it is one that someone has to mend."""
        if isinstance(error, ModelError):
            if error.fatal:
                raise error
            self.note(StepKind.CALL_FAILED, literal(str(error)))
        self.failure = error

    @property
    def runs_low(self) -> bool:
        """Whether a tool loop must end, so that enough is left for a reply and its reading."""
        budget = self.tools.budget
        seconds_left = self._deadline - asyncio.get_running_loop().time()
        is_spent = self.usage.tokens > budget.tokens * (1 - _KEPT_BACK) or seconds_left < budget.seconds * _KEPT_BACK
        return self.calls_left < _CALLS_KEPT_BACK or is_spent

    @property
    def halted(self) -> bool:
        """Whether asking the same again is pointless. Only an empty or cut-off reply may go better next time."""
        hopeless = isinstance(self.failure, ModelError) and self.failure.fault is not Fault.NO_REPLY
        return self.out_of_budget or hopeless

    @asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        """Refuse to start after the deadline, and end whatever is still under way at it."""
        if asyncio.get_running_loop().time() >= self._deadline:
            raise self._reached(_SECONDS, "MULLOVER_MAX_SECONDS")
        try:
            async with asyncio.timeout_at(self._deadline):
                yield
        except TimeoutError:
            raise self._reached(_SECONDS, "MULLOVER_MAX_SECONDS") from None

    def _reached(self, phrase: Phrase, setting: str) -> OutOfBudget:
        limit = phrase(self.language, **vars(self.tools.budget))
        if not self.out_of_budget:
            self.out_of_budget = True
            self.note(StepKind.LIMIT, limit)
        return OutOfBudget(_NO_ANSWER(self.language, limit=limit, setting=setting), self.usage)
