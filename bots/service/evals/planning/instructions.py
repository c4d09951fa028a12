"""The standing instructions that a run's arms follow."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path

from agent.evals.datasets import is_inside
from agent.materials.unreadable import Unreadable, decode
from agent.text.language import Phrase
from bots.service.evals.wording import EvalError

NONE, CURRENT = "none", "current"
MOST_BYTES = 100_000

NOT_FOUND = Phrase(
    "There is no file of instructions {name!r}. Give a text file, none, or current.",
    "找不到指示文件 {name!r}。请随消息附上文本文件，或写 none、current。",
)
UNUSABLE = Phrase("The instructions in {name!r} cannot be used: {reason}", "无法使用 {name!r} 中的指示：{reason}")
TOO_LONG = Phrase(f"it is over {MOST_BYTES // 1000} kB. Shorten it.", f"文件超过 {MOST_BYTES // 1000} kB，请缩短。")


async def read_instructions(
    names: Sequence[str], current: str, attached: Mapping[str, bytes], folder: Path, *, anywhere: bool
) -> dict[str, str]:
    """Each text, under its arms' name for it. Without `anywhere`, a file must be attached or in `folder`."""
    texts = {}
    short_names = [Path(name).name for name in names]
    for name, short in zip(names, short_names, strict=True):
        if name in (NONE, CURRENT):
            texts[name] = current if name == CURRENT else ""
            continue
        content = attached[name] if name in attached else await asyncio.to_thread(_read, name, folder, anywhere)
        try:
            if len(content) > MOST_BYTES:
                raise Unreadable(TOO_LONG)
            texts[short if short_names.count(short) == 1 else name] = decode(content).strip()
        except Unreadable as error:
            raise EvalError(UNUSABLE, name=name, reason=error.reason) from error
    return texts


def _read(name: str, folder: Path, anywhere: bool) -> bytes:
    try:
        if anywhere or is_inside(folder, name):
            with (Path(name).expanduser() if anywhere else folder / name).open("rb") as file:
                return file.read(MOST_BYTES + 1)
    except (OSError, ValueError, RuntimeError):
        pass
    raise EvalError(NOT_FOUND, name=name)
