"""A stand-in for a model server, with a number of slots and a fixed time for each reply.

Usage: python -m rig.server SECONDS SLOTS. It prints its port. GET /stats gives what it did, and starts afresh.
"""

import asyncio
import sys
import time
from random import Random

from aiohttp import web

WORDS = "so we add the two parts then take away what was given and check each step against our total".split()  # noqa: SIM905
REPLY_WORDS = 120


class StandIn:
    def __init__(self, seconds: float, slots: int) -> None:
        self._seconds, self._slots, self._free = seconds, slots, asyncio.Semaphore(slots)
        self._served: list[tuple[float, float]] = []
        self._dice = Random(0)

    async def chat(self, request: web.Request) -> web.Response:
        body = await request.json()
        async with self._free:
            began = time.monotonic()
            await asyncio.sleep(self._seconds)
            # A timer that fires late is not work, so it does not count as busy.
            self._served.append((began, began + self._seconds))
        text = " ".join(self._dice.choices(WORDS, k=REPLY_WORDS))
        message = {"role": "assistant", "content": f"{text}.\nAnswer: {self._dice.choice((4, 4, 5, 6))}"}
        prompt = (request.content_length or 0) // 4
        return web.json_response(
            {
                "id": "chat",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {
                    "prompt_tokens": prompt,
                    "completion_tokens": REPLY_WORDS,
                    "total_tokens": prompt + REPLY_WORDS,
                },
            }
        )

    async def stats(self, request: web.Request) -> web.Response:
        """`busy` is the share of slot time in use, from the first request to the last reply."""
        served, self._served = self._served, []
        span = max(end for _, end in served) - min(began for began, _ in served)
        return web.json_response(
            {"calls": len(served), "busy": len(served) * self._seconds / (span * self._slots)}
        )


async def main(seconds: float, slots: int) -> None:
    stand_in, app = StandIn(seconds, slots), web.Application()
    app.add_routes([web.post("/v1/chat/completions", stand_in.chat), web.get("/stats", stand_in.stats)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(float(sys.argv[1]), int(sys.argv[2])))
