"""`chat`."""

import typer

from bots.cli.running import with_engine

app = typer.Typer()


@app.command()
def chat() -> None:
    """Talk with the bot in the terminal. Nothing is kept afterwards."""
    from bots.terminal.chat import chat

    with_engine(chat)
