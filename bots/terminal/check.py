"""`check`: a verdict on each claim in someone's text."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from rich.console import Console

from agent.errors import MulloverError
from agent.materials.documents import read_document
from agent.materials.documents.places import with_places
from agent.materials.reading import Recipient, read_paths, remarks_on
from agent.materials.unreadable import Unreadable, decode
from agent.strategies.verified import LONGEST_CHECKED
from agent.text.language import language_of
from agent.text.tokens import tokens_in
from bots.service.asking import Asker, check, check_by_code
from bots.service.engine import Engine
from bots.service.window_shares import WITH_TOOLS, recipient_for
from bots.settings import Settings
from bots.terminal.ask import json_of, print_notes, print_reply, question_of
from bots.terminal.progress import ProgressDisplay, StepPrinter
from bots.terminal.screen import print_json, styled

ROOM_WITHOUT_A_MODEL = 100_000  # tokens


async def text_of(path: Path) -> str:
    try:
        if str(path) == "-":
            text = decode(await asyncio.to_thread(sys.stdin.buffer.read))
        else:
            document = await read_document(path.name, path)
            for remark in remarks_on(path.name, document, "en"):
                Console(stderr=True).print(styled(remark))
            text = with_places(document)
    except Unreadable as refusal:
        raise MulloverError(f"{path} was not read: {refusal}") from refusal
    except OSError as error:
        raise MulloverError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    if not text.strip():
        raise MulloverError(f"{path} is empty. Give a file with the text to check.")
    if len(text) > LONGEST_CHECKED:
        raise MulloverError(f"{path} holds over {LONGEST_CHECKED:,} characters. Check it in parts.")
    return text.strip()


async def print_verdicts(
    settings: Settings,
    engine: Engine,
    text: str,
    asked: str,
    model: str | None,
    *,
    paths: Sequence[Path],
    code_only: bool,
    as_json: bool,
) -> None:
    language = language_of(asked or text)
    if code_only:
        recipient = Recipient(ROOM_WITHOUT_A_MODEL, language=language)
    else:
        recipient = recipient_for(await engine.models.described(model), WITH_TOOLS, language, taken=tokens_in(asked))
        await engine.toolkit(model)  # a download says how it goes, which the spinner would write over
    read = await read_paths(paths, engine.files, recipient)
    question = question_of(settings, asked, language, read)
    with closing(ProgressDisplay()) as display:
        steps = StepPrinter(display, language)
        if code_only:
            solution = await check_by_code(engine, text, question, steps)
        else:
            solution = await check(engine, Asker(model=model, files=engine.files), text, question, steps)
    notes = print_notes(solution, read, language)
    if as_json:
        print_json(json_of(solution, language) | {"notes": notes})
    else:
        print_reply(solution.answer, language)
