"""The registry of an installation's processes: keeping this one on it, and striking off those that died or froze."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from bots.service.background import background, every
from storage.leases import Lease, Peer
from storage.sql.locks import Locks, open_locks
from storage.store import Store

CHECK_SECONDS = 3
FROZEN_AFTER = 10  # checks without a renewal, which must take longer than a lease runs


class ProcessRegistry:
    """Only a check at which we could renew our own lease counts against another, so an outage strikes nobody off."""

    def __init__(self, lease: Lease, locks: Locks) -> None:
        self.lease = lease
        self.locks = locks
        self._silences: Counter[Peer] = Counter()  # for how many checks each has stood as it is
        self._lockless: set[str] = set()  # at the last check
        self._checks_without_worker = 0

    @property
    def has_worker(self) -> bool:
        """False once none has run jobs for longer than a restart takes."""
        return self._checks_without_worker < FROZEN_AFTER

    async def check(self, *, at_once: bool = False) -> None:
        await self.lease.renew()
        await self.locks.hold(self.lease.process)
        peers = await self.lease.peers()
        self._checks_without_worker = 0 if any(peer.works for peer in peers) else self._checks_without_worker + 1
        others = [peer for peer in peers if peer.process != self.lease.process]
        self._silences = Counter({peer: self._silences[peer] + 1 for peer in others})
        lockless = {peer.process for peer in others if await self._is_lockless(peer.process)}
        # After a database restart every lock is free for a moment, so a process must be missed twice.
        dead, self._lockless = lockless if at_once else lockless & self._lockless, lockless
        for peer in others:
            if peer.process in dead or self._silences[peer] > FROZEN_AFTER:
                await self.lease.revoke(peer)

    async def _is_lockless(self, process: str) -> bool:
        if is_free := await self.locks.hold(process):
            await self.locks.release(process)
        return is_free


@asynccontextmanager
async def registered(store: Store, *, works: bool) -> AsyncIterator[ProcessRegistry]:
    """A lock that ends with its process shows a death within seconds. A freeze shows only in the lease."""
    async with aclosing(open_locks(store.database)) as locks:
        await locks.hold(store.lease.process)
        async with store.lease.taken(works=works):
            registry = ProcessRegistry(store.lease, locks)
            await registry.check(at_once=True)
            async with background(every(CHECK_SECONDS, registry.check)):
                yield registry
