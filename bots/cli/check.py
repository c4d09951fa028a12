"""`check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import with_engine

if TYPE_CHECKING:
    from bots.service.engine import Engine
    from bots.settings import Settings

app = typer.Typer()


@app.command()
def check(
    reply: Annotated[
        Path, typer.Argument(metavar="REPLY_FILE", help="The text or document to check, or - for standard input.")
    ],
    question: Annotated[str, typer.Option(metavar="Q", help="The question that it answers.")] = "",
    file: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A table or document that it rests on. Repeat for more.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="A name from models.toml, a model id, or a panel: A+B.")] = None,
    code_only: Annotated[bool, typer.Option("--code-only", help="Call no model: check by code alone.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Check the figures, quotes and Python in anyone's text. It exits with 0 whatever the verdicts."""
    from bots.terminal.check import print_verdicts, text_of

    async def run(settings: "Settings", engine: "Engine") -> None:
        text = await text_of(reply)
        await print_verdicts(
            settings, engine, text, question, model, paths=file or (), code_only=code_only, as_json=as_json
        )

    with_engine(run)
