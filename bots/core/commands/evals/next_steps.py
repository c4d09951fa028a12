"""The buttons under a run's scores. Each opens a menu, and each choice in that becomes an /eval command."""

import zlib
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from agent.evals.datasets import KNOWN
from agent.evals.report import figures
from agent.strategies import STRATEGIES
from agent.text.language import Language, Phrase
from bots.core.commands.command import ButtonCall
from bots.core.commands.evals.buttons import as_message, key_of, on_run
from bots.core.commands.evals.manual import own_file
from bots.core.delivery.reply import Button, Reply, Trace
from bots.service.evals.command import choices
from storage.evals.candidates import TEAM, Stage
from storage.evals.runs import StoredRun
from storage.messages import MessageKind

SAMPLE = 50  # items of a public dataset
MOST_MODELS = 8
MARKS = 10**6  # a choice is known by a checksum, since its place in the menu may change before it is pressed

OTHER_DATASET = Phrase("Another dataset", "换个数据集")
OTHER_MODEL = Phrase("Another model", "换个模型")
COMPARE = Phrase("Compare", "对比")
WHICH_DATASET = Phrase(
    "Which dataset? Of a public one I take {count} items.", "用哪个数据集？公开数据集会抽取 {count} 题。"
)
WHICH_MODEL = Phrase("Which model should answer the same items?", "让哪个模型回答同一批题目？")
NO_OTHER_MODEL = Phrase("I know of no other model yet.", "目前还没有配置其他模型。")
WHICH_RIVAL = Phrase(
    "What should I compare on the same items? direct answers at once, cot thinks first, reflect has its answer "
    "reviewed, vote takes the commonest of several, and verified checks its own.",
    "在同一批题目上对比什么？direct 直接作答，cot 先推理再作答，reflect 请模型复核，vote 取多次作答中最多的答案，"
    "verified 会核对自己的回答。",
)
VERSUS = Phrase("{first} vs {second}", "{first} 对 {second}")
NOT_OFFERED = Phrase(
    "That is no longer on offer. Press the button under the scores again.", "该选项已失效，请重新点击得分下方的按钮。"
)


@dataclass(frozen=True, slots=True)
class _Choice:
    label: str
    strategies: Sequence[str]
    models: Sequence[str]
    dataset: str = ""  # with its options; without one, the run's own items

    @property
    def command(self) -> str:
        return f'/eval {self.dataset} --strategy {",".join(self.strategies)} --model "{",".join(self.models)}"'

    @property
    def mark(self) -> int:
        return zlib.crc32(self.command.encode(errors="replace")) % MARKS


_Menu = tuple[str, list[_Choice]]  # its Markdown, and a choice for each button


def buttons(run: StoredRun, language: Language) -> tuple[Button, ...]:
    """A run of several arms is a comparison already."""
    steps = {"eval_datasets": OTHER_DATASET}
    if len(run.record.arms) == 1:
        steps |= {"eval_models": OTHER_MODEL, "eval_rivals": COMPARE}
    return tuple(Button(label(language), f"{action}:{run.id}") for action, label in steps.items())


def _as_it_was(run: StoredRun) -> _Choice:
    arms = run.record.arms
    return _Choice("", [*dict.fromkeys(arm.strategy for arm in arms)], [*dict.fromkeys(arm.model for arm in arms)])


async def _datasets(call: ButtonCall, run: StoredRun) -> _Menu:
    offered = await choices.datasets(call.bot.settings.datasets_dir, call.language)
    offered.pop(run.record.dataset, None)
    if not await call.bot.store.candidates.in_stage(Stage.ACCEPTED):
        offered.pop(TEAM, None)
    text = "\n\n".join((WHICH_DATASET(call.language, count=SAMPLE), choices.listed(offered), own_file(call.language)))
    named = {name: f"{name} --limit {SAMPLE}" if name in KNOWN else f'"{name}"' for name in offered}
    return text, [replace(_as_it_was(run), label=name, dataset=dataset) for name, dataset in named.items()]


async def _models(call: ButtonCall, run: StoredRun) -> _Menu:
    models = await choices.models(call.bot.engine, call.bot.store, call.language)
    others = _other_than(run, models)
    heading = WHICH_MODEL if others else NO_OTHER_MODEL
    text = f"{heading(call.language)}\n\n{choices.models_listed(models, call.language)}"
    return text, [replace(_as_it_was(run), label=name, models=[name]) for name in others]


async def _rivals(call: ButtonCall, run: StoredRun) -> _Menu:
    was, arm, versus = _as_it_was(run), run.record.arms[0], partial(VERSUS, call.language)
    models = [
        replace(was, label=versus(first=arm.model, second=name), models=[arm.model, name])
        for name in _other_than(run, await choices.models(call.bot.engine, call.bot.store, call.language))
    ]
    strategies = [
        replace(was, label=versus(first=arm.strategy, second=name), strategies=[arm.strategy, name])
        for name in STRATEGIES
        if name != arm.strategy
    ]
    return WHICH_RIVAL(call.language), models + strategies


def _other_than(run: StoredRun, models: Iterable[str]) -> list[str]:
    return [name for name in models if name not in _as_it_was(run).models][:MOST_MODELS]


async def _open(menu: Callable[[ButtonCall, StoredRun], Awaitable[_Menu]], call: ButtonCall, run: StoredRun) -> None:
    text, offered = await menu(call, run)
    keys = (Button(figures.one_line(choice.label), f"eval_pick:{run.id * MARKS + choice.mark}") for choice in offered)
    await call.follow(Reply(text, buttons=tuple(keys), language=call.language))


async def _pick(mark: int, call: ButtonCall, run: StoredRun) -> str | None:
    offered = [choice for menu in (_datasets, _models, _rivals) for choice in (await menu(call, run))[1]]
    choice = next((choice for choice in offered if choice.mark == mark), None)
    if choice is None or run.follower is None:
        return NOT_OFFERED(call.language)
    reruns = None if choice.dataset else run.follower
    return await as_message(call, MessageKind.COMMAND, choice.command, key=key_of(call, "pick", mark), reruns=reruns)


async def pick(call: ButtonCall) -> str | Trace | None:
    run_id, mark = divmod(call.number, MARKS)
    return await on_run(partial(_pick, mark))(replace(call, number=run_id))


ACTIONS = {
    "eval_datasets": on_run(partial(_open, _datasets)),
    "eval_models": on_run(partial(_open, _models)),
    "eval_rivals": on_run(partial(_open, _rivals)),
    "eval_pick": pick,
}
