"""Several servers of the same model, as one endpoint."""

from dataclasses import replace

from moot.errors import EndpointError
from moot.models.backend import Backend, Unreachable
from moot.models.calls import Call, Reply
from moot.models.server import Server


class Replicas(Backend):
    """A question stays on one replica, which has its prefix cached, unless that one is down."""

    def __init__(self, servers: list[Server]) -> None:
        first = servers[0]
        super().__init__(
            first.name, replace(first.limits, concurrency=first.limits.concurrency * len(servers))
        )
        self.servers = servers

    async def models(self) -> list[str]:
        return await self.servers[0].models()

    async def default_model(self) -> str:
        return await self.servers[0].default_model()

    async def context(self, model: str) -> int | None:
        return await self.servers[0].context(model)

    async def send(self, call: Call) -> Reply:
        start = call.affinity % len(self.servers)
        *earlier, last = self.servers[start:] + self.servers[:start]
        for server in earlier:
            try:
                return await server.send(call)
            except (Unreachable, EndpointError):
                continue
        return await last.send(call)
