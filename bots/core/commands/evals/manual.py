"""/eval help: enough for a first run, with the options collapsed under it."""

from agent.evals.report import SectionedText
from agent.text.escaping import fenced, literal
from agent.text.language import Language, Phrase
from bots.core.bot import Bot
from bots.service.evals.command import choices
from bots.service.evals.command.grammar import FILE_FORMAT, examples, usage
from bots.service.evals.wording import Wording

WHAT = Phrase(
    "/eval puts the same questions to each strategy and model, and scores the answers.",
    "/eval 让每种策略和每个模型回答同一批题目，并为回答评分。",
)
DATASETS = Phrase("Datasets", "数据集")
MODELS = Phrase("Models", "模型")
OWN_FILE = Phrase("Your own file", "使用自己的文件")
HOW_TO_ATTACH = Phrase(
    "Attach it to /eval, or send /eval in its thread.", "随 /eval 一起发送文件，或在文件所在的话题中发送 /eval。"
)
SAMPLE = Phrase("question,answer,category\nWhat is 15% of 80?,12,sums", "问题,答案,类别\n80 的 15% 是多少？,12,计算")
OPTIONS = Phrase("Options and subcommands", "选项和子命令")


async def manual(bot: Bot, language: Language) -> SectionedText:
    wording, models = Wording(language), await choices.models(bot.engine, bot.store, language)
    paragraphs = (
        literal(WHAT(language)),
        _forms(examples(wording, list(models))),
        f"**{DATASETS(language)}**\n{choices.listed(await choices.datasets(bot.settings.datasets_dir, language))}",
        f"**{MODELS(language)}**\n{choices.models_listed(models, language)}",
        own_file(language),
    )
    return SectionedText("\n\n".join(paragraphs), ((OPTIONS(language), _forms(usage(wording, terminal=False))),))


def own_file(language: Language) -> str:
    how = f"{HOW_TO_ATTACH(language)} {literal(FILE_FORMAT(language))}"
    return f"**{OWN_FILE(language)}**\n{how}\n{fenced(SAMPLE(language))}"


def _forms(lines: list[tuple[str, str]]) -> str:
    return "\n".join(f"- `{form}` — {meaning}" for form, meaning in lines)
