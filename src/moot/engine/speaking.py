"""Speeches in, turns out."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

from moot.engine.session import Session
from moot.errors import BudgetError, CallError, EndpointError, MootError
from moot.models.backend import Backend
from moot.models.calls import Call, Request
from moot.nodes import Speaking, Speech
from moot.state import Task, Turn, total_usage
from moot.transcript import Transcript
from moot.workspace import Agent

# Twice what English needs, so that a speech limit stops a runaway and spares a reply that is a bit over.
TOKENS_PER_WORD = 3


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
        limit = options.reply_tokens or node.max_tokens or agent.max_tokens
        return Request(
            [*earlier, *turn["messages"]],
            temperature=agent.temperature if options.temperature is None else options.temperature,
            top_p=agent.top_p,
            max_tokens=min(limit, node.words * TOKENS_PER_WORD + 32) if node.words else limit,
            stop_at_answer=turn["type"] == "position" and self._task["kind"] not in ("text", "code"),
            schema=speech.schema,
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
        model = speech.speaker.model or agent.model or default_model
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
                await self._call(utterance, utterance.request)
            except (CallError, EndpointError) as error:
                utterance.error = error
        if utterance.error:
            utterance.turn["error"] = str(utterance.error)
        elif utterance.speech.read and not (await self._read(utterance) or await self._repair(utterance)):
            utterance.turn["flags"].append("fallback")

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

    async def _call(self, utterance: Utterance, request: Request) -> None:
        session, turn = self._session, utterance.turn
        slot = turn["seat"] + session.first_slot
        fingerprint = request.fingerprint(turn["model"], slot)
        on_text = partial(session.observer.turn_grew, turn)
        call = Call(turn["model"], request, fingerprint, self._seed, self._sent[fingerprint], on_text)
        self._sent[fingerprint] += 1
        span = {"turn": turn["id"], "messages": len(turn["messages"]), "start": time.time()}
        reply, stored = None, False
        try:
            reply, stored = await self._gateway.call(utterance.backend, call, session.budget)
        finally:
            session.call_spans.append(
                {**span, "end": time.time(), "stored": stored, "usage": reply and reply.usage}
            )
        turn["text"] = reply.text
        turn["calls"].append(fingerprint)
        turn["usage"] = total_usage([turn["usage"], reply.usage])
        turn["flags"] = [flag for flag in turn["flags"] if flag != "truncated"] + [
            "truncated"
        ] * reply.truncated
