"""What `--json` prints. Scripts read this, so a field may be added but never renamed."""

from dataclasses import asdict

from agent.evals.comparison import Comparison
from agent.evals.gate import Gate
from agent.evals.recommendation import recommend
from agent.evals.report import advice
from agent.evals.summary import Summary
from agent.evals.types import Item


def run_as_json(summary: Summary, gate: Gate | None) -> dict[str, object]:
    found = recommend(summary)
    recommendation = {
        "arm": found.chosen and asdict(found.chosen.arm),
        "in_doubt": found.in_doubt and asdict(found.in_doubt.arm),
        "more_questions": found.more_questions,
        "text": " ".join(advice.recommendation(summary, "en")),
    }
    return summary.as_json() | {"recommendation": recommendation, "gate": gate and _gate_as_json(gate)}


def comparison_as_json(comparison: Comparison) -> dict[str, object]:
    questions = {item.id: item.question for item in comparison.after.items}
    flipped = [
        {"id": item_id, "question": questions[item_id], "now": now, "pair": place, **asdict(pair.second)}
        for place, pair in enumerate(comparison.pairs)
        for now, ids in (("wrong", pair.lost), ("right", pair.gained))
        for item_id in ids
    ]
    return {
        "before": comparison.before.run.id,
        "after": comparison.after.run.id,
        "shared_items": comparison.shared_items,
        "pairs": [pair.as_json() for pair in comparison.pairs],
        "flipped": flipped,
    }


def item_as_json(item: Item) -> dict[str, object]:
    """What only some datasets have is there only where it is set."""
    extras = {
        "alternatives": item.alternatives,
        "tolerance": item.tolerance and str(item.tolerance),
        "rubric": item.rubric,
        "assertions": list(map(str, item.assertions)),
        "tests": item.tests and item.tests.after,
        "history": [{"role": turn.role, "content": turn.text} for turn in item.history],
        "files": [file.name for file in item.files],
    }
    always = {name: getattr(item, name) for name in ("id", "question", "options", "answer", "category", "difficulty")}
    return always | {name: extra for name, extra in extras.items() if extra}


def _gate_as_json(gate: Gate) -> dict[str, object]:
    return {
        "passed": gate.passed,
        "failures": [reason for reason, held in advice.conditions(gate, "en") if not held],
        "fail_under": gate.fail_under,
        "baseline": gate.comparison and comparison_as_json(gate.comparison),
    }
