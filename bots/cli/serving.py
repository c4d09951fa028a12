"""`serve`, `worker` and `doctor`."""

import asyncio
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def serve(
    no_jobs: Annotated[bool, typer.Option("--no-jobs", help="Only take messages in; workers answer them.")] = False,
) -> None:
    """Run the bot on whichever platforms are configured."""
    from bots.serve import run_until_signalled
    from bots.settings import load_settings

    asyncio.run(run_until_signalled(load_settings(), listen=True, work=not no_jobs))


@app.command()
def worker() -> None:
    """Answer questions and run evals that a `serve` process took in."""
    from bots.serve import run_until_signalled
    from bots.settings import load_settings

    asyncio.run(run_until_signalled(load_settings(), listen=False, work=True))


@app.command()
def doctor() -> None:
    """Try each configured piece, and say how to mend what fails."""
    from bots.doctor import doctor
    from bots.settings import load_settings

    asyncio.run(doctor(load_settings()))
