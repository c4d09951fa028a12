"""How often grading agrees with the verdicts that four projects recorded for their models' replies.

    python benchmarks/grading.py DATA [--half develop|report] [--differences FILE]

DATA holds gsm8k/, bbh/, bbeh/, mmlu-pro-replies/ and qwen25-math-samples/, as docs/grading.md describes.
"""

import argparse
import asyncio
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent.answers.compare import Comparer
from agent.evals.grading import grade
from agent.evals.types import Item


@dataclass(frozen=True)
class Case:
    position: int  # of the question in its file; even ones are for development
    item: Item
    reply: str
    recorded: bool
    clear: bool


def is_clear(pattern: str, reply: str) -> bool:
    """Whether the reply states one answer in the form that its prompt asked for. Uses none of the grader's code."""
    return len({answer.strip() for answer in re.findall(pattern, reply, re.MULTILINE)} - {""}) == 1


def json_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def gsm8k(data: Path) -> Iterator[Case]:
    for position, row in enumerate(json_lines(data / "gsm8k/example_model_solutions.jsonl")):
        gold = row["ground_truth"].rpartition("A: ")[2]
        for model, sample in row.items():
            if isinstance(sample, dict):
                item, reply = Item(f"{position}/{model}", row["question"], gold), sample["solution"]
                yield Case(position, item, reply, sample["is_correct"], is_clear(r"^A: (.+)", reply))


def bbh(data: Path) -> Iterator[Case]:
    """BBH publishes only each task's accuracy. Exact match gives the verdicts, and must reproduce that figure."""
    for path in sorted((data / "bbh/replies").glob("*.json")):
        rows = json.loads(path.read_bytes())["outputs"]
        stated = [row["prediction"].rpartition("the answer is ")[2].strip().removesuffix(".") for row in rows]
        verdicts = [answer == row["target"] for answer, row in zip(stated, rows, strict=True)]
        published = json_lines(path.with_name(f"{path.stem}_eval_metrics.jsonl"))[0]["accuracy"]
        if abs(100 * sum(verdicts) / len(rows) - published) > 0.01:
            raise SystemExit(f"{path.name}: exact match does not give the published {published:.1f}%")
        for position, row in enumerate(rows):
            question = row["input"].rpartition("\nQ: ")[2].rpartition("\nA:")[0]
            item = Item(f"{path.name.partition('_few_shot')[0]}/{position}", question, row["target"])
            reply = row["prediction"]
            yield Case(position, item, reply, verdicts[position], is_clear(r"the answer is (.+)", reply))


def mmlu_pro(data: Path) -> Iterator[Case]:
    with zipfile.ZipFile(next((data / "mmlu-pro-replies").glob("*.zip"))) as archive:
        rows = json.loads(archive.read(archive.namelist()[0]))
    for position, row in enumerate(rows):
        item = Item(str(row["question_id"]), row["question"], row["answer"], tuple(row["options"]))
        reply = row["generated_text"]
        yield Case(position, item, reply, row["pred"] == row["answer"], is_clear(r"answer is \(?([A-J])\b", reply))


def qwen_math(data: Path) -> Iterator[Case]:
    box = r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
    for position, row in enumerate(json_lines(data / "qwen25-math-samples/math_cot_100.jsonl")):
        for sample, (reply, score) in enumerate(zip(row["response"], row["score"], strict=True)):
            item = Item(f"{position}/{sample}", row["question"], row["gt"])
            yield Case(position, item, reply, score, is_clear(box, reply))


def rotations(data: Path) -> Iterator[tuple[Item, str]]:
    """Each gold of BBEH that is a list, with every rotation of it that differs."""
    for row in json_lines(data / "bbeh/puzzles.jsonl"):
        gold = row["answer"]
        inner = gold.strip("[]")
        members = [member.strip() for member in inner.split(",")]
        for turned in {(*members[at:], *members[:at]) for at in range(len(members))} - {tuple(members)}:
            reply = "The final answer is: " + gold.replace(inner, ", ".join(turned))
            yield Item(row["id"], row["question"], gold), reply


async def measure(data: Path, parity: int, comparer: Comparer) -> list[dict[str, object]]:
    """Prints the table, and returns the replies whose record no rule confirms. There is no judge."""
    differences: list[dict[str, object]] = []
    print("| Set | Replies | Clear | Left to the judge | Decided | Agree | Agreement | Unclear: decided, agree |")
    print("|---|" + "--:|" * 7)
    overall = Counter[tuple[bool, bool | None]]()
    for name, read in (("GSM8K", gsm8k), ("BBH", bbh), ("MMLU-Pro", mmlu_pro), ("MATH", qwen_math)):
        counts = Counter[tuple[bool, bool | None]]()  # by whether the reply is clear, and whether a rule agrees
        for case in read(data):
            if case.position % 2 != parity:
                continue
            graded = await grade(case.item, case.reply, comparer, None)
            counts[case.clear, None if graded.correct is None else graded.correct == case.recorded] += 1
            if graded.correct != case.recorded:
                about = {"set": name, "id": case.item.id, "clear": case.clear, "gold": case.item.answer}
                ours = {"ours": graded.correct, "prediction": graded.prediction, "reason": graded.reason}
                differences.append({**about, "recorded": case.recorded, **ours, "reply": case.reply})
        print(table_row(name, counts))
        overall += counts
    print(table_row("All", overall))
    return differences


def table_row(name: str, counts: Counter[tuple[bool, bool | None]]) -> str:
    agree, left = counts[True, True], counts[True, None]
    decided = agree + counts[True, False]
    return (
        f"| {name} | {counts.total():,} | {decided + left:,} | {left} ({left / (decided + left):.1%}) | {decided:,} "
        f"| {agree:,} | {agree / decided:.2%} | {counts[False, True] + counts[False, False]}, {counts[False, True]} |"
    )


async def run(data: Path, parity: int) -> list[dict[str, object]]:
    async with aclosing(Comparer()) as comparer:
        differences = await measure(data, parity, comparer)
        marks = Counter([(await grade(item, reply, comparer, None)).correct for item, reply in rotations(data)])
    print(f"\nOf {marks.total():,} rotated BBEH lists, rules pass {marks[True]} and fail {marks[False]}.")
    return differences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=("develop", "report"), default="report")
    parser.add_argument("--differences", type=Path, help="write each difference to this JSON Lines file")
    arguments = parser.parse_args()
    differences = asyncio.run(run(arguments.data, int(arguments.half == "report")))
    if arguments.differences:
        arguments.differences.write_text("".join(json.dumps(row) + "\n" for row in differences), encoding="utf-8")


if __name__ == "__main__":
    main()
