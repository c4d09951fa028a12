"""`eval`, `dataset` and `grade`."""

import asyncio
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.running import with_engine

if TYPE_CHECKING:
    from agent.evals.types import Dataset
    from bots.service.engine import Engine
    from bots.settings import Settings

app = typer.Typer()

DatasetName = Annotated[str, typer.Argument(metavar="DATASET", help="A known name, a file or a folder.")]
QuestionColumn = Annotated[str | None, typer.Option(metavar="NAME", help="Where the file has its questions.")]
AnswerColumn = Annotated[str | None, typer.Option(metavar="NAME", help="Where the file has its answers.")]
CategoryColumn = Annotated[str | None, typer.Option(metavar="NAME", help="Where the file has its categories.")]


# Its arguments are also those of /eval in chat, so one parser of our own reads them.
@app.command("eval", add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def evaluate(context: typer.Context) -> None:
    """Measure the accuracy and cost of strategies and models."""
    from bots.terminal.evals import evaluate, read_arguments, show_help
    from bots.wiring import open_database

    arguments = read_arguments(context.args)
    if arguments.verb == "help":
        show_help()
        return

    async def run(settings: "Settings", engine: "Engine") -> int:
        async with open_database(settings) as store:
            return await evaluate(settings, engine, store, arguments)

    raise typer.Exit(with_engine(run))


@app.command()
def dataset(
    name: DatasetName,
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    category_column: CategoryColumn = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every item as JSON.")] = False,
) -> None:
    """Show what is read from a dataset."""
    from bots.settings import load_settings
    from bots.terminal.dataset import preview

    columns = (question_column, answer_column, category_column)
    preview(asyncio.run(_read_dataset(load_settings(), name, *columns)), as_json=as_json)


@app.command()
def grade(
    name: DatasetName,
    responses: Annotated[Path, typer.Argument(help="JSON Lines of question_id and model_response.")],
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every verdict as JSON.")] = False,
) -> None:
    """Score saved replies, without solving anything."""
    from agent.evals.grading import read_responses
    from bots.terminal.grade import grade_replies

    replies = read_responses(responses)

    async def run(settings: "Settings", engine: "Engine") -> None:
        dataset = await _read_dataset(settings, name, question_column, answer_column)
        await grade_replies(engine, dataset, replies, as_json=as_json)

    with_engine(run)


async def _read_dataset(settings: "Settings", name: str, *columns: str | None) -> "Dataset":
    from agent.evals.datasets import Columns
    from bots.service.evals.planning.datasets import find_dataset, is_team
    from bots.wiring import open_database

    async with open_database(settings) if is_team(name) else nullcontext() as store:
        return await find_dataset(name, settings, store, Columns(*columns), anywhere=True)
