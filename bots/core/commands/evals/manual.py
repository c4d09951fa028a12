"""/eval help: enough for a first run, with the options collapsed under it."""

from agent.evals.report import SectionedText
from agent.text.escaping import fenced, literal
from agent.text.language import Phrase
from bots.service.evals import choices
from bots.service.evals.grammar import FILE_FORMAT, examples, usage
from bots.service.evals.lab import Lab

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


async def manual(lab: Lab) -> SectionedText:
    say, models = lab.voice.say, list(await choices.models(lab))
    paragraphs = (
        literal(say(WHAT)),
        _forms(examples(lab.voice, models)),
        f"**{say(DATASETS)}**\n{choices.listed(await choices.datasets(lab))}",
        f"**{say(MODELS)}**\n{await choices.models_listed(lab)}",
        own_file(lab),
    )
    return SectionedText("\n\n".join(paragraphs), ((say(OPTIONS), _forms(usage(lab.voice)[1])),))


def own_file(lab: Lab) -> str:
    say = lab.voice.say
    return f"**{say(OWN_FILE)}**\n{say(HOW_TO_ATTACH)} {literal(say(FILE_FORMAT))}\n{fenced(say(SAMPLE))}"


def _forms(lines: list[tuple[str, str]]) -> str:
    return "\n".join(f"- `{form}` — {meaning}" for form, meaning in lines)
