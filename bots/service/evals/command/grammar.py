"""The options and subcommands of `/eval` and `mullover eval`, and the help that lists them."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.evals.datasets import MAX_ROWS
from agent.strategies import STRATEGIES
from agent.text.language import Phrase
from bots.service.evals.wording import Wording


@dataclass(frozen=True, slots=True)
class Flag:
    value: str  # as the help shows it; empty for a switch
    meaning: Phrase
    numbers: range | None = None


FLAGS = {
    "strategy": Flag("A,B", Phrase(", ".join(STRATEGIES), "、".join(STRATEGIES))),
    "model": Flag("M,N", Phrase("names from models.toml, or model ids", "models.toml 中的名称，或模型 ID")),
    "instructions": Flag(
        "FILE,FILE",
        Phrase(
            "standing instructions to compare; also none, and current for the bot's",
            "要比较的长期指示文件；none 表示不用，current 表示机器人现有的",
        ),
    ),
    "limit": Flag("N", Phrase("a sample, spread over the categories", "按类别抽取 N 题"), range(1, MAX_ROWS + 1)),
    "seed": Flag("N", Phrase("another sample; the default is 0", "抽样的随机种子，默认为 0"), range(2**63)),
    "repeats": Flag("N", Phrase("answer each item N times", "每题作答 N 次"), range(1, 101)),
    "concurrency": Flag("N", Phrase("items at once", "同时作答的题数"), range(1, 1025)),
    "search": Flag("", Phrase("let the strategies search the web", "允许联网搜索")),
    "baseline": Flag(
        "RUN",
        Phrase(
            "fail on a fall from this run; in a terminal, also its results.json",
            "得分低于这次评测且超出随机波动时不通过",
        ),
    ),
    "fail-under": Flag("0.9", Phrase("fail if an arm scores less", "任一方案的正确率低于此值时不通过")),
    "max-cost": Flag("USD", Phrase("stop at this cost; the run can be resumed", "费用达到此值时暂停，之后可以继续")),
    "dry-run": Flag("", Phrase("show the plan and the estimate, and run nothing", "只显示计划和估算，不运行")),
    "question-column": Flag("NAME", Phrase("where the file has its questions", "文件中题目所在的列")),
    "answer-column": Flag("NAME", Phrase("where the file has its answers", "文件中答案所在的列")),
    "category-column": Flag("NAME", Phrase("the column to break the scores down by", "按哪一列分类统计得分")),
}
TERMINAL_FLAGS = {
    "out": Flag("DIR", Phrase("where the reports go; the default is eval-results/RUN", "报告的存放位置")),
    "json": Flag("", Phrase("print the scores as JSON", "以 JSON 输出得分")),
}


@dataclass(frozen=True, slots=True)
class Verb:
    runs: str  # as the help shows them
    meaning: Phrase
    counts: tuple[int, ...] = (0, 1)
    flags: tuple[str, ...] = ()
    own_words: bool = False  # besides its run, it takes words that it reads itself


VERBS = {
    "status": Verb("[RUN]", Phrase("how far a run is, or its scores", "查看进度或得分")),
    "cancel": Verb("[RUN]", Phrase("stop a run, and keep what it has done", "停止评测，保留已有结果")),
    "resume": Verb(
        "[RUN]",
        Phrase("finish a run, and retry its errors", "继续评测，并重试失败的请求"),
        flags=("concurrency", "baseline", "fail-under", "max-cost", *TERMINAL_FLAGS),
    ),
    "history": Verb("", Phrase("the latest runs", "最近的评测"), counts=(0,)),
    "compare": Verb(
        "A B",
        Phrase("what changed between two runs, by their numbers", "按编号比较两次评测"),
        counts=(2,),
        flags=("json",),
    ),
    "baseline": Verb("[RUN]", Phrase("pin a run as its dataset's baseline, or list those pinned", "设定或查看基线")),
    "apply": Verb(
        "[RUN [ARM]]",
        Phrase("make the recommended arm, or this one, the bot's default", "把推荐的或指定的方案设为机器人的默认方案"),
        own_words=True,
    ),
    "undo": Verb("", Phrase("take back the latest apply", "撤销最近一次 apply"), counts=(0,)),
    "schedule": Verb(
        "[daily|weekly [DAY] [HH:MM] [RUN] | now ID | off ID]",
        Phrase(
            "in chat: repeat a baseline and report a fall, or list the schedules",
            "定期重跑基线并在退步时提醒，或查看已有的计划",
        ),
        flags=("max-cost", "fail-under"),
        own_words=True,
    ),
    "models": Verb("", Phrase("the models that can be named", "可选的模型"), counts=(0,)),
    "help": Verb("", Phrase("this text", "显示本帮助"), counts=(0,)),
}

FILE_FORMAT = Phrase(
    "A file is CSV, Excel, JSON Lines or the like, with columns for the question, the answer and perhaps a category.",
    "文件可以是 CSV、Excel、JSON Lines 等，需要“问题”和“答案”两列，“类别”可选。",
)
QUICK_LOOK = Phrase("a quick look, on 24 built-in puzzles", "用 24 道内置题快速试一下")
TWO_STRATEGIES = Phrase("is checking worth its cost?", "核对值不值它的费用？")
TWO_MODELS = Phrase("which model is better on 100 sums?", "100 道数学题，哪个模型更好？")
OWN_QUESTIONS = Phrase("a file of your own questions", "评测自己的题目文件")


def flags_for(*, terminal: bool) -> dict[str, Flag]:
    return FLAGS | TERMINAL_FLAGS if terminal else FLAGS


def examples(wording: Wording, models: Sequence[str] = ()) -> list[tuple[str, str]]:
    """Commands to copy, each with what it is for."""
    first, second, *_ = (*models, *(("MODEL", "OTHER")[len(models) :]))
    forms = {
        "builtin": QUICK_LOOK,
        "builtin --strategy cot,verified": TWO_STRATEGIES,
        f"gsm8k --limit 100 --model {first},{second}": TWO_MODELS,
        "questions.xlsx": OWN_QUESTIONS,
    }
    return [(f"{wording.command} {form}", wording.say(purpose)) for form, purpose in forms.items()]


def usage(wording: Wording, *, terminal: bool) -> list[tuple[str, str]]:
    """Each option and subcommand with its meaning, in plain text."""
    flags = [(f"--{name} {flag.value}", flag.meaning) for name, flag in flags_for(terminal=terminal).items()]
    verbs = [(f"{wording.command} {name} {verb.runs}", verb.meaning) for name, verb in VERBS.items()]
    return [(form.strip(), wording.say(meaning)) for form, meaning in flags + verbs]
