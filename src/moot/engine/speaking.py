"""Speeches in, turns out: one call for each."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial

from moot.engine.session import Session
from moot.errors import CallError, EndpointError, MootError
from moot.models.backend import Backend
from moot.models.calls import Call, Request
from moot.nodes import Speaking, Speech
from moot.state import Message, Turn, total_usage
from moot.transcript import Transcript
from moot.workspace import Agent

# Twice what English needs, so that a speech limit stops a runaway and spares a reply that is a bit over.
TOKENS_PER_WORD = 3


@dataclass
class Utterance:
    """A turn on its way to a model."""

    speech: Speech
    turn: Turn
    agent: Agent
    backend: Backend
    error: MootError | None = None


class Voice:
    """Makes one node's calls."""

    def __init__(self, session: Session, transcript: Transcript, seed: int) -> None:
        self._session, self._transcript, self._seed = session, transcript, seed
        # Counted from the transcript, so that a run resumed from a checkpoint goes on counting.
        self._sent = Counter(call for turn in transcript.turns for call in turn["calls"])

    async def prepare(self, speech: Speech, turn: Turn, agent: Agent) -> Utterance:
        model = speech.speaker.model or agent.model
        utterance = Utterance(
            speech, turn, agent, self._session.gateway.router.backend(agent.endpoint, model)
        )
        try:
            turn["model"] = model or await utterance.backend.default_model()
        except EndpointError as error:
            utterance.error = error
        return utterance

    def _request(self, node: Speaking, utterance: Utterance, *, short_answer: bool) -> Request:
        options, agent, follows = self._session.gateway.options, utterance.agent, utterance.speech.follows
        earlier: list[Message] = self._transcript.conversation(follows) if follows else []
        limit = options.reply_tokens or node.max_tokens or agent.max_tokens
        return Request(
            [*earlier, *utterance.turn["messages"]],
            temperature=agent.temperature if options.temperature is None else options.temperature,
            top_p=agent.top_p,
            max_tokens=min(limit, node.words * TOKENS_PER_WORD + 32) if node.words else limit,
            stop_at_answer=short_answer and utterance.turn["type"] == "position",
        )

    async def say(self, node: Speaking, utterance: Utterance, *, short_answer: bool) -> None:
        """Fill in the turn, or the utterance's error. Raises BudgetError if the call was not allowed."""
        turn = utterance.turn
        if utterance.error is None:
            try:
                await self._call(utterance, self._request(node, utterance, short_answer=short_answer))
            except (CallError, EndpointError) as error:
                utterance.error = error
        if utterance.error:
            turn["error"] = str(utterance.error)
        elif read := utterance.speech.read:
            if (data := await asyncio.to_thread(read, turn["text"])) is None:
                turn["flags"].append("fallback")
            turn["data"].update(data or {})

    async def _call(self, utterance: Utterance, request: Request) -> None:
        session, turn = self._session, utterance.turn
        fingerprint = request.fingerprint(turn["model"], turn["seat"])
        on_text = partial(session.observer.turn_grew, turn)
        call = Call(turn["model"], request, fingerprint, self._seed, self._sent[fingerprint], on_text)
        self._sent[fingerprint] += 1
        span = {"turn": turn["id"], "start": time.time(), "stored": False, "usage": None}
        try:
            reply, span["stored"] = await session.gateway.call(utterance.backend, call, session.budget)
            span["usage"] = reply.usage
        finally:
            session.call_spans.append({**span, "end": time.time()})
        turn["text"] = reply.text
        turn["calls"].append(fingerprint)
        turn["usage"] = total_usage([turn["usage"], reply.usage])
        if reply.truncated:
            turn["flags"].append("truncated")
