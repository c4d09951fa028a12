"""What a run will take, said before it starts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean

from agent.evals.report import contents, figures
from agent.evals.types import Arm, Dataset, Item, Run
from agent.models.catalog import Models
from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from agent.text.money import money
from agent.text.tokens import tokens_in
from agent.types import Usage
from bots.service.evals.planning.planner import Plan
from bots.service.evals.results.visible_runs import RECENT
from bots.service.evals.running.rounds import trials_left
from storage.evals.runs import StoredRun
from storage.store import Store

LARGE_CALLS = 200
LARGE_COST = 1.0

# Guesses, for an arm that has never run: calls for one item, and the tokens that one call writes.
ROUGH = {"direct": (1, 20), "cot": (1, 500), "reflect": (5, 400), "vote": (4, 500), "verified": (4, 400)}
PROMPT_TOKENS = 200
SAMPLE = 100  # items whose length stands for that of all

ESTIMATE = Phrase(
    "Estimated model calls: {calls:,}; tokens: {tokens}; cost: {cost}. {basis}",
    "预计模型调用：{calls:,} 次；token：{tokens}；费用：{cost}。{basis}",
)
DRY_RUN = Phrase(
    "**{dataset}** · items: {items:,} · repeats: {repeats} · a dry run, so nothing is run",
    "**{dataset}** · {items:,} 题 · 每题 {repeats} 次 · 仅为预演，没有运行",
)
NO_PRICE = Phrase("unknown without prices in models.toml", "未知（models.toml 中没有价格）")
FROM_RUNS = Phrase("This goes by earlier runs.", "依据是以往的评测。")
GUESSED = Phrase("These are rough figures, with no earlier run to go by.", "没有以往的评测可参考，仅为粗略估计。")


@dataclass(frozen=True, slots=True)
class Estimate:
    usage: Usage
    measured: bool  # every arm has run before

    @property
    def large(self) -> bool:
        return self.usage.calls > LARGE_CALLS or (self.usage.cost or 0) > LARGE_COST

    def text(self, language: Language) -> str:
        usage = self.usage
        return ESTIMATE(
            language,
            calls=usage.calls,
            tokens=figures.count(usage.tokens),
            cost=NO_PRICE(language) if usage.cost is None else money(usage.cost),
            basis=(FROM_RUNS if self.measured else GUESSED)(language),
        )


@dataclass(frozen=True, slots=True)
class DryRun:
    run: Run
    dataset: Dataset
    expected: Estimate

    def text(self, language: Language) -> str:
        """In Markdown."""
        name = literal(figures.one_line(self.run.dataset))
        heading = DRY_RUN(language, dataset=name, items=len(self.dataset.items), repeats=self.run.repeats)
        return "\n\n".join((heading, contents(self.run, self.dataset.notes), literal(self.expected.text(language))))

    def as_json(self) -> dict[str, object]:
        return {
            "dataset": self.run.dataset,
            "items": len(self.dataset.items),
            "repeats": self.run.repeats,
            "arms": [asdict(arm) for arm in self.run.arms],
            "notes": self.dataset.notes,
            "estimate": asdict(self.expected.usage),
        }


async def dry_run(store: Store, models: Models, plan: Plan) -> DryRun:
    run, items = plan.record, plan.dataset.items
    return DryRun(
        run, plan.dataset, await _estimate(store, models, run, items, len(items) * len(run.arms) * run.repeats)
    )


async def estimate(store: Store, models: Models, run: StoredRun) -> Estimate:
    """For the trials that are left."""
    items = await store.runs.items(run, range(SAMPLE))
    return await _estimate(store, models, run.record, list(items.values()), await trials_left(store, run))


async def _estimate(store: Store, models: Models, run: Run, items: Sequence[Item], trials: int) -> Estimate:
    """Without the judge's calls."""
    earlier = sorted(await store.runs.latest(RECENT), key=lambda other: other.record.dataset != run.dataset)
    total, measured, priced = Usage(), True, True
    for arm in run.arms:
        samples = await _earlier_usage(store, arm, earlier)
        measured &= bool(samples)
        samples = samples or [_rough_usage(arm, run, items[:SAMPLE])]
        spent, scale = sum(samples, Usage()), trials / len(run.arms) / len(samples)
        calls, read, written, cached = (
            round(count * scale)
            for count in (spent.calls, spent.input_tokens, spent.output_tokens, spent.cached_tokens)
        )
        cost = models.spec(arm.model).cost(read, cached, written)
        priced &= cost is not None
        total += Usage(calls, read, written, cached, cost)
    return Estimate(total if priced else replace(total, cost=None), measured)


async def _earlier_usage(store: Store, arm: Arm, earlier: list[StoredRun]) -> list[Usage]:
    for run in earlier:
        if run.round and arm in run.record.arms:
            results = await store.results.read(run, run.pages()[0])
            if samples := [result.usage for result in results if result.arm == arm and result.verdict]:
                return samples
    return []


def _rough_usage(arm: Arm, run: Run, items: Sequence[Item]) -> Usage:
    question = fmean([tokens_in(item.question + "".join(item.options)) for item in items] or [0])
    question += tokens_in(run.instructions.get(arm.instructions, ""))
    calls, written = ROUGH[arm.strategy]
    return Usage(calls, calls * round(PROMPT_TOKENS + question), calls * written)
