import asyncio
import inspect
from contextlib import AsyncExitStack, closing
from threading import Thread

import pytest

from agent.answers.compare import Comparer
from agent.materials.files import Folder
from agent.materials.reading import Recipient, read_file
from agent.models.catalog import Models
from agent.models.spec import ModelSpec
from agent.models.wire.client import Client
from agent.prompts import texts
from agent.strategies import Budget, Toolkit, solve
from agent.text.language import language_of
from agent.tools.sandbox import Sandbox
from agent.tools.search.backends import open_search
from agent.types import Question
from bots.core.delivery.status import status_line
from tests.fakes.model import Failure, FakeModel, prompt_of
from tests.fakes.search import FakeSearch

TASKS = {
    "first": texts.AUTHOR,
    "checker": texts.CHECKER,
    "reader": (texts.READER, texts.READER_BRIEFLY),
    "settler": texts.SETTLER,
    "attempt": texts.REASON,
    "direct": (texts.DIRECT, texts.DIRECT_CHOICE),
    "plan": texts.PLAN,
    "review": texts.REVIEW,
    "polish": texts.POLISH,
    "program": texts.PROGRAM,
    "tests": texts.TESTS,
    "same": texts.SAME_MEANING,
}
LATER_TASKS = {"revise": texts.REVISE[:40], "program": texts.PROGRAM_ON_TABLES}


def task_of(body):
    asked = [str(message["content"]) for message in body["messages"] if message["role"] == "user"][-1]
    later = (task for task, text in LATER_TASKS.items() if text in asked)
    return next(later, None) or next(
        task for task, text in TASKS.items() if body["messages"][0]["content"].startswith(text)
    )


class Desk:
    """The real strategies, client, sandbox and comparer, over a model whose replies are scripted by task."""

    def __init__(self, stack, sandbox):
        self.sandbox, self.offered, self.window = sandbox, (), 32_768
        self._stack = stack
        self._scripts, self._small = {}, None

    async def open(self):
        self.model = await self._stack.enter_async_context(FakeModel(self._reply))
        self.models = Models(self.model.settings, None, {})
        self.comparer, self.search, self.files = Comparer(), None, Folder()
        for resource in (self.models, self.comparer, self.files):
            self._stack.push_async_callback(resource.aclose)
        return self

    def script(self, **replies):
        """For each task: a reply, a function of the prompt, or a list of replies whose last one repeats."""
        self._scripts = {task: list(reply) if isinstance(reply, list) else [reply] for task, reply in replies.items()}

    async def finds(self, *sources, status=200):
        self.web = await self._stack.enter_async_context(FakeSearch(sources, status=status))
        self.search = open_search("searxng", api_key=None, url=self.web.url, contact=None)
        self._stack.push_async_callback(self.search.aclose)

    def use_a_small_model(self):
        """With the embedded model's profile: it calls no tools, needs a schema, and cannot settle a dispute."""
        profile = {"tools": False, "prefills": True, "constrained_json": True}
        self._small = Client(ModelSpec(name="small", model="small", base_url=self.model.url, **profile))
        self._stack.push_async_callback(self._small.aclose)

    async def toolkit(self, checker=None, panel=(), **budget):
        model, checker, *panel = [self._small or await self.models.open(name) for name in (None, checker, *panel)]
        tools = {"panel": tuple(panel), "offered": self.offered, "files": self.files}
        tools |= {"window": self.window, "settles": not self._small}
        return Toolkit(model, checker, self.sandbox, self.comparer, self.search, Budget(**budget), **tools)

    async def attach(self, name, content):
        return (await read_file(name, content.encode(), self.files, Recipient(room=8000))).attachments

    async def ask(self, question, strategy="verified", *, observer=None, harder=False, **toolkit):
        if isinstance(question, str):
            question = Question(question, language_of(question))
        self.solution = await solve(strategy, question, await self.toolkit(**toolkit), observer, harder=harder)
        self.line = status_line(self.solution.answer, question.language)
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
        replies = self._scripts.get(task_of(body), [Failure(400)])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(prompt_of(body)) if callable(reply) else reply
        return await reply if inspect.isawaitable(reply) else reply


class SharedSandbox:
    """One jail for all tests, each of which has an event loop of its own."""

    def __init__(self):
        self._loop, self._sandbox = asyncio.new_event_loop(), Sandbox()
        Thread(target=self._loop.run_forever, daemon=True).start()

    async def run(self, *arguments):
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._sandbox.run(*arguments), self._loop))

    def close(self):
        asyncio.run_coroutine_threadsafe(self._sandbox.aclose(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)


@pytest.fixture(scope="session")
def shared_sandbox():
    with closing(SharedSandbox()) as sandbox:
        yield sandbox


@pytest.fixture
async def desk(shared_sandbox):
    async with AsyncExitStack() as stack:
        yield await Desk(stack, shared_sandbox).open()
