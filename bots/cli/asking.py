"""`ask`, `check` and `chat`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import AsJson, with_engine

if TYPE_CHECKING:
    from bots.service.engine import Engine
    from bots.settings import Settings

app = typer.Typer()

ModelName = Annotated[str | None, typer.Option(help="A name from models.toml, a model id, or a panel: A+B.")]


@app.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="The question, or - for standard input.")],
    strategy: Annotated[str | None, typer.Option(help="One of direct, cot, reflect, vote, verified.")] = None,
    model: ModelName = None,
    file: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A table, document or image to ask about. Repeat for more."),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to save the charts and tables that are made.")
    ] = Path(),
    as_json: AsJson = False,
) -> None:
    """Answer one question, showing each step."""
    from bots.terminal.ask import print_answer

    text = sys.stdin.read() if question == ["-"] else " ".join(question)

    async def run(settings: "Settings", engine: "Engine") -> None:
        chosen = strategy or settings.mullover_strategy
        await print_answer(settings, engine, text, chosen, model, paths=file or (), out=out, as_json=as_json)

    with_engine(run)


@app.command()
def check(
    reply: Annotated[
        Path, typer.Argument(metavar="REPLY_FILE", help="The text or document to check, or - for standard input.")
    ],
    question: Annotated[str, typer.Option(metavar="Q", help="The question that it answers.")] = "",
    file: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A table or document that it rests on. Repeat for more.")
    ] = None,
    model: ModelName = None,
    code_only: Annotated[bool, typer.Option("--code-only", help="Call no model: check by code alone.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the figures, quotes and Python in anyone's text. It exits with 0 whatever the verdicts."""
    from bots.terminal.check import print_verdicts, text_of

    async def run(settings: "Settings", engine: "Engine") -> None:
        text = await text_of(reply)
        await print_verdicts(
            settings, engine, text, question, model, paths=file or (), code_only=code_only, as_json=as_json
        )

    with_engine(run)


@app.command()
def chat() -> None:
    """Talk with the bot in the terminal. Nothing is kept afterwards."""
    from bots.terminal.chat import chat

    with_engine(chat)
