"""The models and tools of one process, shared by chat, the terminal and evals."""

import asyncio
import os
from collections.abc import Callable
from functools import cached_property

from agent.answers.compare import Comparer
from agent.errors import MulloverError
from agent.evals.solving import LazyJudge
from agent.materials.files import Folder
from agent.models.catalog import Models
from agent.strategies import Budget, Toolkit
from agent.system.scheduler import SCHEDULER, USUAL_MEGABYTES
from agent.tools.outside import OutsideTools
from agent.tools.sandbox import Sandbox
from bots.service.document_search import DocumentSearch
from bots.service.waiting_line import WaitingLine
from bots.settings import Settings, reveal

QUESTIONS_AT_ONCE = 16
EMBEDDED_SECONDS = 3600
EMBEDDED_MEGABYTES = 8000


class Engine:
    """Cheap to make: each part starts when it is first used."""

    def __init__(self, settings: Settings, announce: Callable[[str], None]) -> None:
        self._settings = settings
        self.models = Models(
            settings.default_model,
            settings.models_file,
            os.environ,
            fallback=settings.mullover_fallback,
            question_seconds=settings.mullover_max_seconds or Budget.seconds,
            announce=announce,
        )
        SCHEDULER.megabytes = settings.mullover_memory or (
            EMBEDDED_MEGABYTES if self.is_embedded() else USUAL_MEGABYTES
        )
        self.comparer = Comparer()
        self.files = Folder()  # for a question that is not stored
        self.document_search = DocumentSearch(settings, self.models, announce)
        self.sandbox = Sandbox(settings.mullover_sandbox)
        self.outside = OutsideTools(settings.mcp_file, os.environ)
        self.search = None
        if settings.mullover_search != "off":
            from agent.tools.search.backends import open_search  # its HTTP client is slow to load

            self.search = open_search(
                settings.mullover_search,
                api_key=reveal(settings.search_api_key),
                url=settings.search_url,
                contact=settings.search_contact,
            )

    async def toolkit(self, model: str | None = None, *, search: bool = True, fallback: bool = True) -> Toolkit:
        if self._settings.mullover_sandbox == "jail":
            await self.sandbox.prove()
        first, *others = await self.models.open_members(model, fallback=fallback)
        checker = self._settings.mullover_checker
        checking = await self.models.described(checker or model)
        return Toolkit(
            model=first,
            panel=tuple(others),
            checker=await self.models.open(checker, fallback=fallback) if checker else first,
            sandbox=self.sandbox,
            comparer=self.comparer,
            search=self.search if search else None,
            budget=self.budget(model),
            files=self.files,
            window=checking.window,
            settles=checking.settles,
        )

    @cached_property
    def line(self) -> WaitingLine:
        return WaitingLine(self.slots())

    @property
    def chat_models(self) -> list[str]:
        """The names in models.toml that can answer a question."""
        for_other_work = (self._settings.mullover_transcriber, self._settings.mullover_embedder)
        return [name for name in self.models.names if name not in for_other_work]

    def require_prices(self, *models: str | None) -> None:
        """A money budget cannot hold where the calls of these models, their checker or their fallback cost nothing."""
        settings = self._settings
        if not settings.has_money_budget:
            return
        names = (*models, *filter(None, (settings.mullover_checker, settings.mullover_fallback)))
        members = [member for name in names for member in self.models.spec(name).members]
        if unpriced := sorted({member.name for member in members if not member.has_known_cost}):
            raise MulloverError(
                f"A daily budget in money is set, but no prices are known for {', '.join(unpriced)}. Give each an "
                "entry in models.toml with `input_price` and `output_price`, which may be 0."
            )

    @property
    def judge(self) -> LazyJudge:
        return LazyJudge(self.models, self.models.spec(self._settings.mullover_judge).name)

    def budget(self, model: str | None = None) -> Budget:
        settings = self._settings
        seconds = settings.mullover_max_seconds or (EMBEDDED_SECONDS if self.is_embedded(model) else Budget.seconds)
        return Budget(
            settings.mullover_max_calls, settings.mullover_max_tokens, seconds, settings.mullover_max_attempts
        )

    def slots(self, model: str | None = None) -> int:
        """How many questions to run at once."""
        usual = self.models.spec(model).concurrency if self.is_embedded(model) else None
        return self._settings.mullover_concurrency or usual or QUESTIONS_AT_ONCE

    def is_embedded(self, model: str | None = None) -> bool:
        return self.models.spec(model).embedded

    async def aclose(self) -> None:
        await self.document_search.aclose()  # first, since it uses the models and files
        parts = (self.models, self.comparer, self.sandbox, self.outside, self.files, self.search)
        await asyncio.gather(*(part.aclose() for part in parts if part))
