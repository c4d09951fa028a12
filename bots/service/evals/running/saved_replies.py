"""Grading replies that were saved earlier, without solving anything."""

import asyncio
from collections.abc import Mapping, Sequence

from agent.evals.grading import grade
from agent.evals.types import Grade, Item
from bots.service.background import background
from bots.service.engine import Engine

NO_REPLY = Grade(False, None, "The file has no reply to it.")


async def grade_all(engine: Engine, items: Sequence[Item], replies: Mapping[str, str]) -> dict[str, Grade]:
    """By the items' ids, as the replies are."""
    judge = engine.judge
    grades = {item.id: NO_REPLY for item in items}
    waiting = (item for item in items if item.id in replies)

    async def grade_in_turn() -> None:
        for item in waiting:
            grades[item.id] = await grade(item, replies[item.id], engine.comparer, judge, engine.sandbox)

    async with background(*(grade_in_turn() for _ in range(engine.slots(judge.name)))) as graders:
        await asyncio.gather(*graders)
    return grades
