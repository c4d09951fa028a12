import asyncio

from agent.models.throttle import Throttle


async def test_cancelled_waiters_leak_no_slot():
    throttle = Throttle(1)
    served = []

    async def call(name):
        async with throttle.slot():
            served.append(name)

    async with throttle.slot():
        waiting, admitted, patient = (asyncio.create_task(call(name)) for name in ("waiting", "admitted", "patient"))
        await asyncio.sleep(0)
        waiting.cancel()
    admitted.cancel()  # after it was given the slot, before it could run
    await asyncio.wait_for(patient, 60)
    assert served == ["patient"]
