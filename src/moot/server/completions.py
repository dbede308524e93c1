"""An OpenAI-compatible API on which each graph is a model."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, Response, StreamingResponse
from langchain_core.messages import AIMessage
from pydantic import BaseModel, Field

from moot.core.messages import ToolChoice, ToolSchema
from moot.engine import Pipeline
from moot.engine.inputs import ChatFields, chat_fields, schema_of
from moot.engine.services import Services
from moot.errors import EndpointError, InputError, MootError
from moot.integrations.replies import as_message
from moot.models.options import Options
from moot.server.guard import Access, Refusal, error_body, guarded_app
from moot.server.wire import chunks, completion
from moot.spec import load_spec
from moot.spec.params import split_reference
from moot.spec.tasks import make_task
from moot.workspace import EMBEDDED, Workspace

MAX_REQUEST_BYTES = 2 * 2**20
MAX_REQUESTS = 64
# A client chooses the graph's parameters, and so what a request costs.
MAX_CALLS = 200
KEEP_ALIVE_SECONDS = 5


class _Function(BaseModel, extra="allow"):
    name: str


class _Tool(BaseModel):
    type: Literal["function"]
    function: _Function


class Asked(BaseModel):
    """Other fields, `temperature` among them, are ignored: sampling is the agents' own."""

    model: str
    messages: list[dict[str, Any]] = Field(min_length=1)
    stream: bool | None = False
    stream_options: dict[str, Any] | None = None
    n: Literal[1] | None = None
    seed: int | None = None
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    max_completion_tokens: Annotated[int, Field(ge=1)] | None = None
    stop: str | list[str] | None = None
    tools: list[_Tool] | None = None
    tool_choice: str | dict[str, Any] | None = None
    response_format: dict[str, Any] | None = None


def _refusal(error: MootError) -> Refusal:
    """Trouble with the model server is not the client's fault, even when it is a wrong key."""
    mine = isinstance(error, InputError) and not isinstance(error, EndpointError)
    return Refusal(400, str(error)) if mine else Refusal(502, str(error), "upstream_error")


class Completions:
    def __init__(self, workspace: Workspace, options: Options, max_requests: int) -> None:
        self._workspace, self._max_requests = workspace, max_requests
        self._max_calls = options.max_calls or MAX_CALLS
        # One for all graphs, so that they share its limits on requests in flight.
        self._services = Services(workspace, options)
        self._pipeline = lru_cache(maxsize=256)(self._load)
        self._running: set[asyncio.Task[AIMessage]] = set()

    def _load(self, model: str) -> Pipeline:
        name = split_reference(model)[0]
        try:
            self._workspace.find("graphs", name)  # a name, never a path
        except InputError as error:
            raise Refusal(404, f"The model is an {error}", "model_not_found", "model") from None
        spec = load_spec(model, self._workspace)
        if spec.needs_gold or spec.needs_person:
            raise Refusal(
                400, f"'{model}' needs a gold answer or a person, so it cannot be served.", param="model"
            )
        if spec.calls[1] > self._max_calls and not self._services.options.max_calls:
            fault = (
                f"'{model}' can take {spec.calls[1]:,} calls, over this server's limit of {self._max_calls}."
            )
            raise Refusal(400, f"{fault} Ask for fewer, or start it with --max-calls.", param="model")
        # A client may choose among a server's models, but never have one downloaded or get around -m.
        pinned = self._services.options.model or self._services.router.backend(None, None).name == EMBEDDED
        if pinned and spec.models - load_spec(name, self._workspace).models:
            raise Refusal(400, "This server's model is fixed. Leave the model parameters out.", param="model")
        return Pipeline(spec, self._services)

    def _card(self, name: str) -> dict[str, Any]:
        return {"id": name, "object": "model", "created": 0, "owned_by": "moot"}

    def models(self) -> dict[str, Any]:
        return {"object": "list", "data": [self._card(name) for name in self._workspace.files("graphs")]}

    def model(self, name: str) -> dict[str, Any]:
        self._pipeline(name)
        return self._card(name)

    async def _answer(self, pipeline: Pipeline, asked: Asked, fields: ChatFields) -> AIMessage:
        try:
            result = await pipeline.ainvoke(
                fields, seed=asked.seed, reply_tokens=asked.max_completion_tokens or asked.max_tokens
            )
            return as_message(
                result, fields["chat"], [asked.stop] if isinstance(asked.stop, str) else asked.stop or ()
            )
        except MootError as error:
            raise _refusal(error) from None

    async def _events(
        self, answer: asyncio.Task[AIMessage], asked: Asked, created: int
    ) -> AsyncIterator[str]:
        try:
            while not (await asyncio.wait([answer], timeout=KEEP_ALIVE_SECONDS))[0]:
                yield ": thinking\n\n"
            with_usage = bool((asked.stream_options or {}).get("include_usage"))
            events = chunks(answer.result(), asked.model, created, with_usage=with_usage)
        except Refusal as refusal:
            events = [error_body(refusal.status_code, refusal.detail, refusal.code)]
        finally:
            answer.cancel()
        yield "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"

    async def complete(self, asked: Asked, request: Request) -> Response:
        pipeline = await run_in_threadpool(self._pipeline, asked.model)
        tools = [cast(ToolSchema, tool.model_dump()) for tool in asked.tools or ()]
        fields = await run_in_threadpool(
            chat_fields,
            asked.messages,
            tools,
            cast(ToolChoice, asked.tool_choice),
            schema_of(asked.response_format),
        )
        make_task(fields)  # so that a stream, too, is refused with a status
        if len(self._running) >= self._max_requests:
            raise Refusal(
                429,
                f"{self._max_requests} requests are under way already. Try again soon.",
                "rate_limit_exceeded",
            )
        created, answer = int(time.time()), asyncio.create_task(self._answer(pipeline, asked, fields))
        self._running.add(answer)
        answer.add_done_callback(self._running.discard)
        # The body has been read, so the next thing to arrive is the client leaving.
        leaving = asyncio.ensure_future(request.receive())
        try:
            # A stream waits a moment too, so that an early failure still gets its HTTP status.
            await asyncio.wait(
                [answer, leaving], timeout=1 if asked.stream else None, return_when="FIRST_COMPLETED"
            )
            if leaving.done():
                answer.cancel()
                return Response(status_code=499)
        finally:
            leaving.cancel()
        if not asked.stream or (answer.done() and answer.exception()):
            return JSONResponse(completion(answer.result(), asked.model, created))
        return StreamingResponse(self._events(answer, asked, created), media_type="text/event-stream")


def completions_app(
    root: Path, options: Options, access: Access, max_requests: int = MAX_REQUESTS
) -> FastAPI:
    app, served = (
        guarded_app(access, MAX_REQUEST_BYTES, browser=False),
        Completions(Workspace(root), options, max_requests),
    )
    app.get("/v1/models")(served.models)
    app.get("/v1/models/{name:path}")(served.model)
    app.post("/v1/chat/completions")(served.complete)
    return app
