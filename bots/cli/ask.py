"""`ask`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bots.cli.running import with_engine

app = typer.Typer()


@app.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="The question, or - for standard input.")],
    strategy: Annotated[str | None, typer.Option(help="One of direct, cot, reflect, vote, verified.")] = None,
    model: Annotated[str | None, typer.Option(help="A name from models.toml, a model id, or a panel: A+B.")] = None,
    file: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A table, document or image to ask about. Repeat for more."),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to save the charts and tables that are made.")
    ] = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Answer one question, showing each step."""
    from bots.terminal.ask import print_answer

    text = sys.stdin.read() if question == ["-"] else " ".join(question)
    with_engine(
        lambda settings, engine: print_answer(
            settings,
            engine,
            text,
            strategy or settings.mullover_strategy,
            model,
            paths=file or (),
            out=out,
            as_json=as_json,
        )
    )
