"""Speeches in, turns out."""

import asyncio
import time
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from moot.core.calls import Call, Reply, Request
from moot.core.state import Task, Turn, total_usage
from moot.core.transcript import Transcript, spoken
from moot.engine.prompting import view_of
from moot.engine.session import Session
from moot.engine.shortening import shorten
from moot.errors import BudgetError, CallError, ContextOverflow, EndpointError, MootError
from moot.models.backends.base import Backend
from moot.nodes import Speaking, Speech
from moot.workspace import Agent

# Twice what English needs, so that a speech limit stops a runaway and spares a reply that is a bit over.
TOKENS_PER_WORD = 3
SHRINK = 0.75


@dataclass
class Utterance:
    """A turn on its way to a model."""

    speech: Speech
    turn: Turn
    backend: Backend
    request: Request
    repair: str | None
    error: MootError | None = None


class Voice:
    """Makes one node's calls."""

    def __init__(self, session: Session, transcript: Transcript, task: Task, seed: int) -> None:
        self._session, self._transcript, self._task, self._seed = session, transcript, task, seed
        self._gateway = session.services.gateway
        # Counted from the transcript, so that a run resumed from a checkpoint goes on counting.
        self._sent = Counter(call for turn in transcript.turns for call in turn["calls"])

    def _request(self, node: Speaking, speech: Speech, turn: Turn, agent: Agent) -> Request:
        options = self._gateway.options
        earlier = self._transcript.conversation(speech.follows) if speech.follows else []
        chat = self._task["chat"] if turn["type"] == "position" else None
        given = filter(None, (self._session.reply_tokens, options.reply_tokens))
        limit = min(given, default=node.max_tokens or agent.max_tokens)
        return Request(
            [*earlier, *turn["messages"]],
            temperature=agent.temperature if options.temperature is None else options.temperature,
            top_p=agent.top_p,
            max_tokens=min(limit, node.words * TOKENS_PER_WORD + 32) if node.words else limit,
            stop_at_answer=turn["type"] == "position" and self._task["kind"] not in ("text", "code"),
            schema=chat["schema"] if chat else speech.schema,
            tools=chat["tools"] or None if chat else None,
            tool_choice=chat["tool_choice"] if chat else None,
        )

    async def prepare(
        self,
        node: Speaking,
        speech: Speech,
        turn: Turn,
        agent: Agent,
        repair: str | None,
        default_model: str | None,
    ) -> Utterance:
        model = speech.speaker.model or agent.model or default_model or self._session.model
        backend = self._gateway.router.backend(agent.endpoint, model)
        utterance = Utterance(speech, turn, backend, self._request(node, speech, turn, agent), repair)
        try:
            turn["model"] = model or await backend.default_model()
        except EndpointError as error:
            utterance.error = error
        return utterance

    async def say(self, utterance: Utterance) -> None:
        """Fill in the turn, or the utterance's error. Raises BudgetError if the call was not allowed."""
        if utterance.error is None:
            try:
                await self._call_within_context(utterance)
            except (CallError, EndpointError) as error:
                utterance.error = error
        if utterance.error:
            utterance.turn["error"] = str(utterance.error)
        elif utterance.speech.read and not (await self._read(utterance) or await self._repair(utterance)):
            utterance.turn["flags"].append("fallback")

    def _heard(self, utterance: Utterance) -> list[Turn]:
        """Every turn that its conversation quotes, oldest first."""
        follows, turns = utterance.speech.follows, self._session.turns
        thread = [*(self._transcript.thread(follows) if follows else ()), utterance.turn]
        return [turns.get(shown) or self._transcript[shown] for turn in thread for shown in turn["shown"]]

    def _shorten(self, utterance: Utterance, most_tokens: int) -> bool:
        quotes = []
        for turn in self._heard(utterance):
            quotes.append(spoken(turn))
            if mask := utterance.speech.mask:  # a blind judge is shown other text than was spoken
                quotes.append(mask(view_of(turn))["text"])
        if shorter := shorten(utterance.request, quotes, most_tokens, self._task["question"]):
            utterance.request = shorter
            utterance.turn["flags"] = list(dict.fromkeys([*utterance.turn["flags"], "shortened"]))
        return shorter is not None

    async def _call_within_context(self, utterance: Utterance) -> None:
        # A declared context is kept to beforehand, since that server may truncate and say nothing.
        if declared := utterance.backend.limits.context:
            self._shorten(utterance, declared)
        while True:
            overflow = None
            try:
                reply = await self._call(utterance, utterance.request)
                # vLLM takes a prompt that leaves too little room, and cuts the reply short instead.
                written = reply.usage["completion"]
                if not reply.truncated or written is None or written >= utterance.request.max_tokens:
                    return
            except ContextOverflow as error:
                overflow = error
            less = int(utterance.request.most_tokens * SHRINK)
            known = await utterance.backend.context(utterance.turn["model"])
            if not (overflow or known) or not self._shorten(utterance, min(less, known or less)):
                if overflow:
                    raise overflow
                return

    async def _read(self, utterance: Utterance) -> bool:
        assert utterance.speech.read
        data = await asyncio.to_thread(utterance.speech.read, utterance.turn["text"])
        utterance.turn["data"].update(data or {})
        return data is not None

    async def _repair(self, utterance: Utterance) -> bool:
        turn, asked = utterance.turn, utterance.turn["messages"]
        if utterance.repair is None:
            return False
        turn["messages"] = [
            *asked,
            {"role": "assistant", "content": turn["text"]},
            {"role": "user", "content": utterance.repair},
        ]
        request = utterance.request
        try:
            await self._call(
                utterance, replace(request, messages=[*request.messages, *turn["messages"][-2:]])
            )
        except (CallError, EndpointError, BudgetError):
            turn["messages"] = asked  # the first reply stands, and was paid for
            return False
        turn["flags"].append("repaired")
        return await self._read(utterance)

    def _metadata(self, utterance: Utterance) -> dict[str, Any]:
        """What the simulated model goes by in place of the prompt."""
        speech, gold, heard = utterance.speech, self._session.gold, self._heard(utterance)
        return {
            **self._task,
            "gold": gold.answer if gold else None,
            "type": speech.type,
            "heard": [turn["answer"] for turn in heard if turn["id"] != utterance.turn["follows"]],
            "about": [turn["answer"] for turn in speech.about],
        }

    async def _call(self, utterance: Utterance, request: Request) -> Reply:
        session, turn = self._session, utterance.turn
        slot = turn["seat"] + session.first_slot
        fingerprint = request.fingerprint(turn["model"], slot)
        on_text = partial(session.observer.turn_grew, turn)
        metadata = self._metadata(utterance) if utterance.backend.reads_metadata else {}
        repeat, affinity = self._sent[fingerprint], zlib.crc32(self._task["question"].encode())
        call = Call(
            turn["model"], request, fingerprint, self._seed, repeat, on_text, metadata, affinity, session.rank
        )
        self._sent[fingerprint] += 1
        span = {"turn": turn["id"], "messages": len(turn["messages"]), "start": time.time()}
        reply, stored = None, False
        try:
            reply, stored = await self._gateway.call(utterance.backend, call, session.budget)
        finally:
            outcome = {
                "stored": stored,
                "calls": reply.calls if reply else 0,
                "usage": reply and reply.usage,
                "seconds": reply.seconds if reply else 0,
            }
            session.call_spans.append({**span, **outcome, "end": time.time()})
        turn["text"] = reply.text
        turn["calls"] += [fingerprint, *(f"{fingerprint}+{n}" for n in range(1, reply.calls))]
        turn["usage"] = total_usage([turn["usage"], reply.usage])
        turn["flags"] = [flag for flag in turn["flags"] if flag != "truncated"]
        if reply.truncated:
            turn["flags"].append("truncated")
        return reply
