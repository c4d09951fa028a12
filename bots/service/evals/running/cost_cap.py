"""Keeping a run to its cost cap."""

import asyncio
from collections import Counter

from agent.errors import MulloverError
from agent.evals.types import Run
from storage.evals.results import owner_prefix
from storage.store import Store

CAP_REACHED = "It reached its cost cap."


async def cost_so_far(store: Store, run: Run) -> float:
    """Of every call, the judge's too, in every round and every process."""
    return await store.calls.cost_of(owner_prefix(run.id), run.started_at.timestamp())


async def is_spent(store: Store, run: Run) -> bool:
    return run.terms.max_cost is not None and await cost_so_far(store, run) >= run.terms.max_cost


class CostCap:
    """Near the cap, trials start one at a time. So it is passed by about one trial, and none is cut short."""

    def __init__(self, store: Store, run: Run) -> None:
        self._store = store
        self._run = run
        self._spent = 0.0
        self._dearest: dict[int, float] = {}  # trial, of each arm
        self._under_way: Counter[int] = Counter()
        self._settled = asyncio.Event()

    async def refresh(self) -> None:
        if self._run.terms.max_cost is not None:
            stored = await cost_so_far(self._store, self._run)
            self._spent = max(self._spent, stored)

    async def admit(self, arm: int) -> None:
        """Wait until a trial may start. Raises MulloverError once none may."""
        cap = self._run.terms.max_cost
        while cap is not None and self._committed(unknown=cap) >= cap:
            if not self._under_way.total():
                await self._confirm_spent(cap)
                break
            self._settled.clear()
            await self._settled.wait()
        self._under_way[arm] += 1

    def spend(self, cost: float) -> None:
        self._spent += cost

    def settle(self, arm: int, cost: float | None) -> None:
        """A trial has ended. One that made no call says nothing of what the next will cost."""
        if cost is not None:
            self._dearest[arm] = max(cost, self._dearest.get(arm, 0))
        self._under_way[arm] -= 1
        self._settled.set()

    def _committed(self, unknown: float) -> float:
        return self._spent + sum(count * self._dearest.get(arm, unknown) for arm, count in self._under_way.items())

    async def _confirm_spent(self, cap: float) -> None:
        """By the stored sum, which is what resuming goes by, and which may differ from ours in its last digit."""
        self._spent = await cost_so_far(self._store, self._run)
        if self._spent >= cap:
            raise MulloverError(CAP_REACHED)
