import asyncio
import time

import pytest

from agent.types import Usage
from storage import leases
from storage.calls import Calls
from storage.messages import MessageKind
from storage.sql.database import Disowned, StorageError, patient
from storage.store import open_store
from storage.types import Incoming, Person, Place

HELLO = Incoming(Place("telegram", "42"), "1", Person("telegram:42"), "Hello", 1.0)


@pytest.fixture
async def two(store):
    """The leases of two processes, the first of which has `store`."""
    async with (
        open_store(store.database.url) as other,
        store.lease.taken(works=True),
        other.lease.taken(works=True),
    ):
        yield store.lease, other.lease, other


async def strike_off(lease, by):
    (peer,) = [peer for peer in await by.peers() if peer.process == lease.process]
    await by.revoke(peer)
    await by.clear_after(lease.process)


async def test_a_process_without_its_lease_can_write_in_no_way_and_may_not_act(store, two):
    first, second, other = two
    message = await store.messages.get(await store.messages.add(HELLO, MessageKind.QUESTION, "en"))
    await first.renew()
    await strike_off(first, by=second)

    patient.set(True)  # as in a job, which would wait out a mere outage
    for write in (
        lambda: store.messages.finish(message.id),
        lambda: store.messages.join(message, HELLO, HELLO, 0),
        lambda: store.paces.pause("chat", 5),
        lambda: Calls(store.database, in_bulk=True).record("owner", "request", "result", None, Usage()),
        first.renew,
        lambda: first.acting().__aenter__(),
    ):
        with pytest.raises(Disowned):
            await write()
    patient.set(False)

    assert await other.messages.get(message.id) == message
    assert await other.calls.results(["owner"]) == {"owner": {}}


async def test_a_lease_that_was_renewed_since_it_was_seen_is_not_revoked(two):
    first, second, _ = two
    (seen,) = [peer for peer in await second.peers() if peer.process == first.process]
    await first.renew()
    await second.revoke(seen)

    await first.renew()


async def test_a_claim_admits_one_at_a_time_within_a_process_and_between_two(two):
    inside, most = [], []

    async def enter(lease):
        async with lease.claiming("conversation"):
            inside.append(lease)
            await asyncio.sleep(0.02)
            most.append(len(inside))
            inside.remove(lease)

    await asyncio.gather(*map(enter, two[:2] * 3))
    assert most == [1] * 6


async def test_a_claim_is_freed_by_a_failure_and_by_the_end_of_its_lease(two):
    first, second, _ = two
    with pytest.raises(StorageError):
        async with first.claiming("job"):
            raise StorageError("It failed")
    assert await second.hold("job")
    assert not await first.hold("job")

    await strike_off(second, by=first)
    assert await first.hold("job")


async def test_a_call_that_a_freeze_interrupts_is_not_made_on_waking(two, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 1)
    made = []
    with pytest.raises(TimeoutError):
        async with two[0].acting():
            time.sleep(1.1)  # noqa: ASYNC251
            await asyncio.sleep(0.001)  # as for a connection
            made.append("call")

    assert not made
