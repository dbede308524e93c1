import asyncio
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.models.limits.concurrency import AdaptiveConcurrency, Permit
from moot.models.limits.limiter import Capacity, Limiters

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)


def limits(visit_of, start=32, most=512, wanting=True):
    """The limit after each of 40 waves of requests. `visit_of` gets a request's place and the wave's size."""
    concurrency, seen = AdaptiveConcurrency(start, most), []
    for _ in range(40):
        size, period = max(concurrency.limit, 8), concurrency.period
        permits = [visit_of(place % concurrency.limit, concurrency.limit) for place in range(size)]
        in_flight = min(sum(not permit.refused for permit in permits), concurrency.limit) - 1
        for permit in permits:
            concurrency.note(permit, period, in_flight, wanting)
        seen.append(concurrency.limit)
    return seen


def queueing(slots):
    return lambda place, size: Permit(seconds=max(1, size / slots), tokens=100)


@seeded
@given(slots=st.integers(1, 2000))
def test_it_grows_to_fill_a_server_that_queues_and_not_far_past_it(slots):
    assert min(max(slots, 32), 512) <= limits(queueing(slots))[-1] <= 2.5 * max(slots, 32)


@seeded
@given(cap=st.integers(1, 400))
def test_it_settles_near_a_cap_that_the_server_enforces_with_429s(cap):
    later = limits(lambda place, size: Permit(refused=True) if place >= cap else Permit(1, 100))[20:]
    assert cap - 1 <= min(later) <= max(later) <= 1.5 * cap + 2


def test_it_does_not_grow_unless_calls_are_waiting_nor_past_a_given_concurrency():
    assert set(limits(queueing(1000), wanting=False)) == {32}
    assert set(limits(queueing(1000), start=10, most=10)) == {10}


def test_timeouts_bring_it_down_to_one_and_no_further():
    assert set(limits(lambda place, size: Permit(late=True))) == {1}


async def test_the_oldest_question_gets_the_next_slot():
    slots, order = Limiters(None), []

    async def call(rank):
        async with slots.take(Capacity("a", 1, 1), rank):
            order.append(rank)
            await asyncio.sleep(0)

    await asyncio.gather(*map(call, (5, 9, 2, 7, 0)))
    assert order == [5, 0, 2, 7, 9]


@seeded
@given(
    calls=st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 9), st.integers(0, 12)), max_size=30),
    most=st.sampled_from([None, 1, 3]),
)
def test_no_cap_is_passed_and_no_slot_is_lost_whenever_calls_are_cancelled(calls, most):
    slots, held, peaks = Limiters(most), [], []

    async def call(name, rank):
        async with slots.take(Capacity(name, 2, 2), rank):
            held.append(name)
            peaks.append((held.count(name), len(held)))
            try:
                await asyncio.sleep(0)
            finally:
                held.remove(name)

    async def cancelled_after(name, rank, steps):
        task = asyncio.create_task(call(name, rank))
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    async def main():
        await asyncio.gather(*(cancelled_after(*plan) for plan in calls))
        assert all(own <= 2 and both <= (most or 4) for own, both in peaks)
        peaks.clear()
        await asyncio.wait_for(asyncio.gather(*(call(name, 0) for name in "abababab")), 5)

    asyncio.run(main())
    assert max(both for _, both in peaks) == (most or 4)


@pytest.mark.parametrize("most", [None, 1])
async def test_a_slot_that_was_refused_rests_before_the_next_call_gets_it(most):
    slots, capacity, clock = Limiters(most), Capacity("a", 1, 1), asyncio.get_running_loop().time
    async with slots.take(capacity, 0) as permit:
        permit.refused, permit.rest, left = True, 0.05, clock()
    async with slots.take(capacity, 1):
        assert clock() - left >= 0.049
