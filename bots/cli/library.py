"""`library`."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import AsJson, with_engine

if TYPE_CHECKING:
    from bots.service.engine import Engine
    from bots.settings import Settings
    from bots.terminal.library import LibraryCommands

app = typer.Typer(
    name="library", help="The documents that every chat's questions are answered from.", no_args_is_help=True
)


@app.command()
def add(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files, or folders of them.")],
    as_json: AsJson = False,
) -> None:
    """Keep files for everyone. Each takes the place of any that has its name."""
    _run(lambda commands: commands.add(paths), as_json)


@app.command("list")
def list_documents(as_json: AsJson = False) -> None:
    """List the documents that everyone sees."""
    _run(lambda commands: commands.show(), as_json)


@app.command()
def remove(name: Annotated[str, typer.Argument(help="As `library list` shows it.")], as_json: AsJson = False) -> None:
    """Take a document out."""
    _run(lambda commands: commands.remove(name), as_json)


@app.command()
def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words, or a question.")],
    limit: Annotated[int, typer.Option(min=1, max=200, help="How many pages to show.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Show the pages that best match, without calling a chat model."""
    _run(lambda commands: commands.search(" ".join(query), limit), as_json)


def _run(work: "Callable[[LibraryCommands], Awaitable[None]]", as_json: bool) -> None:
    from bots.terminal.library import LibraryCommands

    async def run(settings: "Settings", engine: "Engine") -> None:
        search = engine.document_search
        await work(LibraryCommands(await search.library(), search.embedder, as_json))

    with_engine(run)
