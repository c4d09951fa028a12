"""`ask`: one question, with its draft and each step shown as they come."""

import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from rich.console import Console

from agent.errors import MulloverError
from agent.materials.files import Files
from agent.materials.names import free_name
from agent.materials.reading import ReadFiles, read_paths
from agent.text.language import Language, language_of
from agent.text.tokens import tokens_in
from agent.types import Answer, Attachment, Question, Solution
from bots.core.delivery.markup import readable
from bots.core.delivery.presentation import changes_line, foot
from bots.core.delivery.status import status_line
from bots.service.asking import Asker, ask
from bots.service.audience import OPERATOR
from bots.service.engine import Engine
from bots.service.window_shares import recipient_for
from bots.settings import Settings
from bots.terminal.progress import ProgressDisplay, StepPrinter
from bots.terminal.screen import print_json, styled


async def print_answer(
    settings: Settings,
    engine: Engine,
    text: str,
    strategy: str,
    model: str | None,
    *,
    paths: Sequence[Path],
    out: Path,
    as_json: bool,
) -> None:
    if not text.strip():
        raise MulloverError('The question is empty. Try: mullover ask "Which is larger, 9.8 or 9.11?"')
    if out.exists() and not out.is_dir():
        raise MulloverError(f"{out} is a file. Give --out a folder.")
    language = language_of(text)
    recipient = recipient_for(await engine.models.described(model), strategy, language, taken=tokens_in(text))
    read = await read_paths(paths, engine.files, recipient)
    question = question_of(settings, text, language, read)
    await engine.toolkit(model)  # a download says how it goes, which the spinner would write over
    with closing(ProgressDisplay()) as display:
        steps = StepPrinter(display, language)
        asker = Asker(audience=OPERATOR, model=model, files=engine.files)
        solution = await ask(engine, asker, question, strategy, steps)
    notes = print_notes(solution, read, language)
    saved = [await _save(made, engine.files, out) for made in solution.answer.files]
    if as_json:
        print_json(json_of(solution, language) | {"files": list(map(str, saved)), "notes": notes})
    else:
        print_reply(solution.answer, language, saved)


def question_of(settings: Settings, text: str, language: Language, read: ReadFiles) -> Question:
    now = datetime.now(settings.timezone)
    return Question(text.strip(), language, attachments=read.shown, asked_at=now, incomplete=bool(read.notes))


def print_notes(solution: Solution, read: ReadFiles, language: Language) -> tuple[str, ...]:
    """On standard error, under the time and tokens. Returns them."""
    console, notes = Console(stderr=True), (*read.notes, *read.doubts, *solution.notes)
    console.print(styled(f"{foot(solution, language)}\n", "dim"))
    for note in notes:
        console.print(styled(note))
    return notes


def print_reply(answer: Answer, language: Language, saved: Sequence[Path] = ()) -> None:
    console = Console(soft_wrap=True)
    console.print(styled(readable(answer.text)))
    if status := status_line(answer, language):
        console.print(styled(f"\n{status}", "bold"))
    if changes := changes_line(answer, language):
        console.print(styled(changes))
    for path in saved:
        console.print(styled(f"📎 {path}"))


async def _save(made: Attachment, files: Files, folder: Path) -> Path:
    """Beside whatever is there already, never over it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        name = free_name(made.name.lstrip("."), {path.name for path in folder.iterdir()})
        return Path(shutil.copyfile(await files.path(made.id), folder / name))
    except OSError as error:
        raise MulloverError(f"{folder} cannot be written ({error.strerror}). Give --out another folder.") from error


def json_of(solution: Solution, language: Language) -> dict[str, object]:
    answer = solution.answer
    return {
        "answer": answer.short,
        "text": answer.text,
        "status": answer.status,
        "checks": [
            {"claim": each.claim, "verdict": each.verdict, "evidence": each.evidence, "where": each.where or None}
            for each in answer.checks
        ],
        "sources": [asdict(source) for source in answer.sources],
        "rivals": answer.rivals,
        "basis": answer.basis,
        "corrections": [{"before": before, "after": after} for before, after in answer.corrections],
        "steps": [{"kind": step.kind, "title": step.title(language), "text": step.text} for step in solution.steps],
        "usage": asdict(solution.usage),
        "seconds": round(solution.seconds, 3),
    }
