"""The datasets and models that a run may name."""

import asyncio
from pathlib import Path

from agent.evals.datasets import KNOWN, files_in
from agent.evals.report import figures
from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from agent.text.money import money
from bots.service.engine import Engine
from storage.evals.candidates import TEAM
from storage.store import Store

MOST_FILES = 12

ABOUT_TEAM = Phrase("your own questions, from 👍 and 👎 under answers", "团队自己的题目，来自回答下方的 👍 和 👎")
IN_FOLDER = Phrase("in the dataset folder", "在数据集目录中")
DEFAULT = Phrase("the default", "默认")
PRICES = Phrase("{read} in and {written} out for a million tokens", "每百万 token 输入 {read}、输出 {written}")
OTHER_MODELS = Phrase(
    "--model also takes the id of any model at the default's provider. Add others to models.toml.",
    "--model 也可以写默认服务商的任何模型 ID。其他模型请添加到 models.toml。",
)


async def datasets(folder: Path, language: Language) -> dict[str, str]:
    """Each name, with what it is."""
    files = await asyncio.to_thread(files_in, folder)
    about = KNOWN | {TEAM: ABOUT_TEAM} | dict.fromkeys(files[:MOST_FILES], IN_FOLDER)
    return {name: phrase(language) for name, phrase in about.items()}


async def models(engine: Engine, store: Store, language: Language) -> dict[str, str]:
    """Likewise, with the bot's default first."""
    default = engine.models.spec((await store.preferences.of_whole_bot()).model).name
    about = {}
    for model in map(engine.models.spec, dict.fromkeys((default, *engine.chat_models))):
        read, written = model.cost(10**6, 0, 0), model.cost(0, 0, 10**6)
        parts = (
            DEFAULT(language) if model.name == default else "",
            model.model if model.model != model.name else "",
            "" if read is None or written is None else PRICES(language, read=money(read), written=money(written)),
        )
        about[model.name] = " · ".join(filter(None, parts))
    return about


def models_listed(choices: dict[str, str], language: Language) -> str:
    return f"{listed(choices)}\n\n{literal(OTHER_MODELS(language))}"


def listed(choices: dict[str, str]) -> str:
    """In Markdown."""
    return "\n".join(
        f"- **{literal(figures.one_line(name))}**" + (f" · {literal(about)}" if about else "")
        for name, about in choices.items()
    )
