import inspect
from contextlib import AsyncExitStack

import pytest

from agent.answers.compare import Comparer
from agent.language import language_of
from agent.models.catalog import Models
from agent.prompts import texts
from agent.strategies import Budget, Toolkit, solve
from agent.tools.sandbox import Sandbox
from agent.tools.search import open_search
from agent.types import Question
from tests.fakes.model import FakeModel, prompt_of
from tests.fakes.search import FakeSearch

TASKS = {
    "first": texts.TRIAGE,
    "attempt": texts.REASON,
    "direct": (texts.DIRECT, texts.DIRECT_CHOICE),
    "casual": texts.CASUAL,
    "plan": texts.PLAN,
    "review": texts.REVIEW,
    "polish": texts.POLISH,
    "program": texts.PROGRAM,
    "explain": texts.EXPLAIN,
    "cite": texts.CITE,
    "support": texts.SUPPORT,
    "split": texts.SPLIT,
}


def task_of(body):
    return next(task for task, text in TASKS.items() if body["messages"][0]["content"].startswith(text))


class Desk:
    """The real strategies, client, sandbox and comparer, over a model whose replies are scripted by task."""

    def __init__(self, stack):
        self._stack = stack
        self._scripts = {}

    async def open(self):
        self.model = await self._stack.enter_async_context(FakeModel(self._reply))
        self.models = Models(self.model.settings, None, {})
        self.sandbox, self.comparer, self.search = Sandbox(), Comparer(), None
        for resource in (self.models, self.sandbox, self.comparer):
            self._stack.push_async_callback(resource.aclose)
        return self

    def script(self, **replies):
        """For each task: a reply, a function of the prompt, or a list of replies whose last one repeats."""
        self._scripts = {task: list(reply) if isinstance(reply, list) else [reply] for task, reply in replies.items()}

    async def finds(self, *sources, status=200):
        self.web = await self._stack.enter_async_context(FakeSearch(sources, status=status))
        self.search = open_search("searxng", api_key=None, url=self.web.url, contact=None)
        self._stack.push_async_callback(self.search.aclose)

    async def ask(self, question, strategy="verified", *, observer=None, harder=False, checker=None, **budget):
        if isinstance(question, str):
            question = Question(question, language_of(question))
        model, checker = await self.models.open(), await self.models.open(checker)
        toolkit = Toolkit(model, checker, self.sandbox, self.comparer, self.search, Budget(**budget))
        self.solution = await solve(strategy, question, toolkit, observer, harder=harder)
        return self.solution.answer

    @property
    def tasks(self):
        return [task_of(body) for body in self.model.requests]

    def requests(self, task):
        return [body for body in self.model.requests if task_of(body) == task]

    def prompts(self, task):
        return [prompt_of(body) for body in self.requests(task)]

    def steps(self, kind):
        return [step.text for step in self.solution.steps if step.kind is kind]

    async def _reply(self, body):
        replies = self._scripts[task_of(body)]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(prompt_of(body)) if callable(reply) else reply
        return await reply if inspect.isawaitable(reply) else reply


@pytest.fixture
async def desk():
    async with AsyncExitStack() as stack:
        yield await Desk(stack).open()
