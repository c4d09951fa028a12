"""What most subcommands begin with."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from bots.service.engine import Engine
    from bots.settings import Settings

T = TypeVar("T")
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def with_engine(work: "Callable[[Settings, Engine], Awaitable[T]]") -> T:
    from bots.settings import load_settings
    from bots.wiring import open_engine

    settings = load_settings()

    async def run() -> T:
        async with open_engine(settings) as engine:
            return await work(settings, engine)

    return asyncio.run(run())
