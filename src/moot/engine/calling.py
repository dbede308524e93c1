"""Making a turn's calls: one request in, one reply out, and the turn records it."""

import asyncio
import contextvars
import time
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import cast

from moot.answers import answer_type
from moot.core.calls import Hints, Reply, Request
from moot.core.events import Event
from moot.core.messages import ReplyFields, reply_fields, total_usage
from moot.core.records import CallSpan
from moot.core.task import Task
from moot.core.transcript import Transcript
from moot.core.turns import Flag, Turn, TurnData, set_flag, spoken
from moot.engine.prompting import view_of
from moot.engine.run_context import RunContext
from moot.engine.shortening import shorten
from moot.errors import BudgetError, CallError, ContextOverflow, EndpointError, MootError
from moot.models.backends.base import Backend
from moot.nodes import Speaking, Speech
from moot.spec import Placed

# Twice what English needs, so that a speech limit stops a runaway and spares a reply that is a bit over.
TOKENS_PER_WORD = 3
SHRINK = 0.75


@dataclass
class PendingTurn:
    """A turn that waits for its reply."""

    speech: Speech
    turn: Turn
    backend: Backend
    request: Request
    repair: str | None  # the prompt for one more try
    error: MootError | None = None
    spans: list[CallSpan] = field(default_factory=list)


def _write_reply(turn: Turn, request: Request, reply: Reply) -> None:
    for name in ReplyFields.__optional_keys__:  # those of an earlier try
        cast(dict[str, object], turn).pop(name, None)
    cast(ReplyFields, turn).update(reply_fields(reply.message))
    turn["text"] = reply.text
    turn["calls"] = [
        *turn["calls"],
        request.fingerprint,
        *(f"{request.fingerprint}+{n}" for n in range(1, reply.calls)),
    ]
    turn["usage"] = total_usage([turn["usage"], reply.usage])
    set_flag(turn, Flag.TRUNCATED, reply.truncated)


class Caller:
    """Makes one node's calls."""

    def __init__(
        self,
        run: RunContext,
        placed: Placed,
        transcript: Transcript,
        task: Task,
        seed: int,
        emit: Callable[[Event], None],
    ) -> None:
        self._run, self._placed, self._transcript, self._task = run, placed, transcript, task
        self._seed, self._emit = seed, emit
        # Counted from the transcript, so that a run resumed from a checkpoint goes on counting.
        self._sent = Counter(call for turn in transcript.turns for call in turn["calls"])

    def _heard(self, speech: Speech, turn: Turn) -> list[Turn]:
        """Every turn that its conversation quotes, oldest first."""
        thread = [*(self._transcript.thread(speech.follows) if speech.follows else ()), turn]
        return [
            self._run.turns.get(shown) or self._transcript[shown]
            for link in thread
            for shown in link["shown"]
        ]

    def _hints(self, speech: Speech, turn: Turn) -> Hints:
        return Hints(
            self._task["question"],
            self._task["choices"],
            self._run.gold.answer if self._run.gold else None,
            speech.type,
            heard=[other["answer"] for other in self._heard(speech, turn) if other["id"] != turn["follows"]],
            about=[other["answer"] for other in speech.about],
        )

    def _on_text(self, turn: Turn) -> Callable[[str], None]:
        """It is called from a model's own thread, and LangGraph's writer finds its run in a context variable."""
        context = contextvars.copy_context()
        return lambda text: context.run(
            self._emit, {"event": "turn_text", "turn_id": turn["id"], "text": text}
        )

    def _request(self, node: Speaking, speech: Speech, turn: Turn, backend: Backend) -> Request:
        run, options = self._run, self._run.services.options
        agent = self._placed.owner.agents[speech.speaker.role]
        earlier = self._transcript.conversation(speech.follows) if speech.follows else []
        chat = self._task["chat"] if turn["type"] == "position" else None
        limit = min(
            filter(None, (run.reply_tokens, options.reply_tokens)),
            default=node.max_tokens or agent.max_tokens,
        )
        return Request(
            turn["model"],
            [*earlier, *turn["messages"]],
            temperature=agent.temperature if options.temperature is None else options.temperature,
            top_p=agent.top_p,
            max_tokens=min(limit, node.words * TOKENS_PER_WORD + 32) if node.words else limit,
            stop_at_answer=turn["type"] == "position" and not answer_type(self._task["kind"]).long,
            schema=chat["schema"] if chat else speech.schema,
            tools=chat["tools"] or None if chat else None,
            tool_choice=chat["tool_choice"] if chat else None,
            run_seed=self._seed,
            sample=turn["seat"] + self._placed.first_sample + run.first_sample,
            rank=run.rank,
            affinity=zlib.crc32(self._task["question"].encode()),
            hints=self._hints(speech, turn) if backend.reads_hints else None,
            on_text=self._on_text(turn),
        )

    async def prepare(self, node: Speaking, speech: Speech, turn: Turn, repair: str | None) -> PendingTurn:
        agent, error = self._placed.owner.agents[speech.speaker.role], None
        model = speech.speaker.model or agent.model or self._placed.model or self._run.model
        backend = self._run.services.router.backend(agent.endpoint, model)
        try:
            turn["model"] = model or await backend.default_model()
        except EndpointError as refusal:
            error = refusal
        return PendingTurn(speech, turn, backend, self._request(node, speech, turn, backend), repair, error)

    async def call(self, pending: PendingTurn) -> None:
        """Fill in the turn, or its error. Raises BudgetError if the call was not allowed."""
        if pending.error is None:
            try:
                await self._send_within_context(pending)
            except (CallError, EndpointError) as error:
                pending.error = error
        if pending.error:
            pending.turn["error"] = str(pending.error)
        elif pending.speech.read and not (await self._read(pending) or await self._repair(pending)):
            set_flag(pending.turn, Flag.FALLBACK)

    def _shorten(self, pending: PendingTurn, most_tokens: int) -> bool:
        quotes = []
        for turn in self._heard(pending.speech, pending.turn):
            quotes.append(spoken(turn))
            if mask := pending.speech.mask:  # a blind judge is shown other text than was spoken
                quotes.append(mask(view_of(turn))["text"])
        if shorter := shorten(pending.request, quotes, most_tokens, self._task["question"]):
            pending.request = shorter
            set_flag(pending.turn, Flag.SHORTENED)
        return shorter is not None

    async def _send_within_context(self, pending: PendingTurn) -> None:
        # A declared context is kept to beforehand, since that server may truncate and say nothing.
        if declared := pending.backend.limits.context:
            self._shorten(pending, declared)
        while True:
            overflow = None
            try:
                reply = await self._send(pending, pending.request)
                # vLLM takes a prompt that leaves too little room, and cuts the reply short instead.
                written = reply.usage["completion"]
                if not reply.truncated or written is None or written >= pending.request.max_tokens:
                    return
            except ContextOverflow as error:
                overflow = error
            less = int(pending.request.most_tokens * SHRINK)
            known = await pending.backend.context(pending.turn["model"])
            if not (overflow or known) or not self._shorten(pending, min(less, known or less)):
                if overflow:
                    raise overflow
                return

    async def _read(self, pending: PendingTurn) -> bool:
        assert pending.speech.read
        data = await asyncio.to_thread(pending.speech.read, pending.turn["text"])
        pending.turn["data"].update(cast(TurnData, data or {}))
        return data is not None

    async def _repair(self, pending: PendingTurn) -> bool:
        turn, asked, request = pending.turn, pending.turn["messages"], pending.request
        if pending.repair is None:
            return False
        turn["messages"] = [
            *asked,
            {"role": "assistant", "content": turn["text"]},
            {"role": "user", "content": pending.repair},
        ]
        try:
            await self._send(pending, replace(request, messages=[*request.messages, *turn["messages"][-2:]]))
        except (CallError, EndpointError, BudgetError):
            turn["messages"] = asked  # the first reply stands, and was paid for
            return False
        set_flag(turn, Flag.REPAIRED)
        return await self._read(pending)

    async def _send(self, pending: PendingTurn, request: Request) -> Reply:
        run, turn = self._run, pending.turn
        if repeat := self._sent[request.fingerprint]:
            request = replace(request, repeat=repeat)
        self._sent[request.fingerprint] += 1
        start, reply, stored = time.time(), None, False
        try:
            reply, stored = await run.services.gateway.call(pending.backend, request, run.budget)
        finally:
            span = CallSpan(
                turn=turn["id"],
                messages=len(turn["messages"]),
                start=start,
                end=time.time(),
                stored=stored,
                calls=reply.calls if reply else 0,
                usage=reply.usage if reply else None,
                seconds=reply.seconds if reply else 0,
            )
            pending.spans.append(span)
            run.call_spans.append(span)
        _write_reply(turn, request, reply)
        return reply
