"""The `mullover` command. Each subcommand imports its own parts as it runs, so that none pays for the others'."""

import typer

from bots.cli import asking, backups, evals, library, serving

app = typer.Typer(
    help="A bot that checks its answers. Settings come from the environment or .env.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (asking, library, evals, serving, backups):
    app.add_typer(commands.app)
