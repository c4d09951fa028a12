"""Replays recorded samples through the real `vote` strategy, and sets it beside a plain vote of 16.

    python benchmarks/vote.py FOLDER

FOLDER holds the `analysis_*.jsonl` files of github.com/jkomiyama/BoInf-code-publish (MIT). Each row has a
`gold_answer` and `all_answers`, a list of [answer, tokens] that one model gave to one question.
"""

import argparse
import asyncio
import json
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from agent.answers.compare import Comparer
from agent.models.protocol import Completion, Request
from agent.strategies import Toolkit, solve
from agent.strategies.vote import MAX_SAMPLES
from agent.tools.sandbox import Sandbox
from agent.types import Question, Usage


class Recording:
    """A model that gives the recorded answers in turn."""

    name = "recording"

    def __init__(self, answers: Iterable[str]) -> None:
        self._answers = iter(answers)

    async def complete(self, request: Request) -> Completion:
        answer = next(self._answers)
        return Completion(f"The final answer is {answer}" if answer else "…\n…", Usage(calls=1))


class RememberingComparer(Comparer):
    """The shuffles meet the same pairs again and again, and algebra is slow."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[frozenset[str], bool] = {}

    async def same(self, a: str, b: str, options: Sequence[str] = (), question: str = "") -> bool:
        pair = frozenset((a, b))
        if pair not in self._known:
            self._known[pair] = await super().same(a, b, options, question)
        return self._known[pair]


@dataclass(frozen=True)
class Score:
    one: float
    sixteen: float
    vote: float
    samples: float

    @classmethod
    def mean_of(cls, scores: Sequence["Score"]) -> "Score":
        return cls(*map(mean, zip(*(vars(score).values() for score in scores), strict=True)))

    def row(self, name: str) -> str:
        return f"| {name} | {self.one:.2%} | {self.sixteen:.2%} | {self.vote:.2%} | {self.samples:.3f} |"


async def replay(answers: list[str], gold: str, comparer: Comparer) -> Score:
    model = Recording(answers)
    solution = await solve("vote", Question("A recorded question"), Toolkit(model, model, Sandbox(), comparer))
    commonest = Counter(filter(None, answers)).most_common(1)

    async def is_right(answer: str | None) -> bool:
        return answer is not None and await comparer.same(answer, gold)

    return Score(
        one=await is_right(answers[0]),
        sixteen=bool(commonest) and await is_right(commonest[0][0]),
        vote=await is_right(solution.answer.short),
        samples=solution.usage.calls,
    )


async def replay_file(path: Path, shuffles: int, comparer: Comparer) -> list[Score]:
    """One score for each question."""
    shuffler = random.Random(path.name)
    scores = []
    for line in (await asyncio.to_thread(path.read_text, "utf-8")).splitlines():
        row = json.loads(line)
        recorded = [answer for answer, _ in row["all_answers"]]
        draws = [shuffler.sample(recorded, MAX_SAMPLES) for _ in range(shuffles)]
        scores.append(Score.mean_of([await replay(draw, row["gold_answer"], comparer) for draw in draws]))
    return scores


async def main(paths: Sequence[Path], shuffles: int) -> None:
    print("| Samples of | One sample | Vote of 16 | `vote` | Its samples |\n|---|--:|--:|--:|--:|")
    comparer = RememberingComparer()
    questions: list[Score] = []
    files: list[Score] = []
    try:
        for path in paths:
            scores = await replay_file(path, shuffles, comparer)
            questions += scores
            files.append(Score.mean_of(scores))
            print(files[-1].row(path.stem.removeprefix("analysis_")), flush=True)
    finally:
        await comparer.aclose()
    print(Score.mean_of(files).row("Mean of the files"))
    print(Score.mean_of(questions).row(f"All {len(questions)} questions"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shuffles", type=int, default=100)
    arguments = parser.parse_args()
    recordings = sorted(arguments.folder.glob("analysis_*.jsonl"))
    if not recordings:
        parser.error(f"{arguments.folder} has no analysis_*.jsonl files")
    asyncio.run(main(recordings, arguments.shuffles))
