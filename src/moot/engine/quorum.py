"""Running a round's calls together, to the end or until enough have replied."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from moot.core.calls import digest
from moot.engine.speaking import Utterance
from moot.store import Store

Utter = Callable[[Utterance], Awaitable[bool]]


async def together(utterances: Sequence[Utterance], utter: Utter, enough: int | None = None) -> list[int]:
    """The indexes of those that ended, failed or not, by the time `enough` had succeeded."""
    ended: list[int] = []

    async def run(index: int) -> int | None:
        return index if await utter(utterances[index]) else None

    # Started in order, so that they reach the budget in the order of their seats.
    tasks = [asyncio.create_task(run(index)) for index in range(len(utterances))]
    try:
        for task in asyncio.as_completed(tasks):
            if (index := await task) is not None:
                ended.append(index)
                if enough and sum(utterances[i].error is None for i in ended) >= enough:
                    break
    finally:
        for started in tasks:
            started.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return sorted(ended)


async def until_quorum(
    utterances: Sequence[Utterance], utter: Utter, quorum: int, seed: int, store: Store
) -> list[int]:
    """Who made it depends on timing, so it is stored, and the same seed then replays the same round."""
    calls = [(u.backend.name, u.request.fingerprint(u.turn["model"], u.turn["seat"])) for u in utterances]
    key = digest("quorum", quorum, seed, calls)
    if found := await store.do(store.get_call, key):
        made: list[int] = found["made"]
        return [made[index] for index in await together([utterances[index] for index in made], utter)]
    ended = await together(utterances, utter, quorum)
    if sum(utterances[index].error is None for index in ended) >= quorum:
        await store.do(store.put_call, key, {"made": ended})
    return ended
