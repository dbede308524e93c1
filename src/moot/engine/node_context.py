"""The context that the engine hands to a node."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from random import Random
from typing import Any, TypeVar, cast

from langgraph.types import interrupt

from moot.answers import answer_type_for, infer_kind
from moot.answers.structured import is_structured
from moot.core.events import Event
from moot.core.json import JsonObject, digest
from moot.core.messages import total_usage
from moot.core.records import CallSpan
from moot.core.result import Interrupt, Review
from moot.core.state import State
from moot.core.transcript import Transcript
from moot.core.turns import Turn, TurnData
from moot.engine.calling import Caller, PendingTurn
from moot.engine.prompting import compose, quoted
from moot.engine.quorum import together, until_quorum
from moot.engine.run_context import Halted, RunContext
from moot.engine.tallying import Tallying, outcome_of
from moot.errors import BudgetError, InputError
from moot.nodes import Entry, Speaking, Speech
from moot.nodes.base import POSITIONS
from moot.spec import Placed
from moot.voting import Tally

E = TypeVar("E", bound=Entry)
Read = TypeVar("Read", bound=JsonObject)

NO_GOLD = "The oracle lock needs the right answer. Give it with --gold, or as `gold` in the input."


class NodeContext(Tallying):
    """Collects what one run of a node does, to be handed to LangGraph as one update."""

    def __init__(self, placed: Placed, state: State, run: RunContext, emit: Callable[[Event], None]) -> None:
        super().__init__(run.services, state["task"], state["kind"], state["seed"] or 0)
        self._placed, self._state, self._run, self._emit = placed, state, run, emit
        self.name, self.step, self.forks = placed.name, state["step"], placed.forks
        self.transcript = Transcript(state["turns"].values())
        self._counters: dict[str, int] = {}
        self.counter = state["counters"].get(self.name, 0)
        self.locks = dict(state["locks"])
        self.stop_reason = state["stop_reason"]
        self._result = state["result"]
        self._turns: list[Turn] = []
        self._begun = 0
        self._infers_kind = self.kind == "auto"  # from all of this node's replies so far
        self._refusal: BudgetError | None = None
        self._replies: dict[str, JsonObject] = {}  # a person's, until they are stored
        self._caller = Caller(run, placed, self.transcript, self.task, self.seed, emit)

    @property
    def visits(self) -> int:
        return len({turn["step"] for turn in self.transcript.turns if turn["node"] == self.name})

    def read(self, names: Sequence[str]) -> list[Turn]:
        turns: list[Turn] = []
        for name in names:
            node, _, seat = name.partition(".")
            found = (
                self.transcript.positions()
                if name == POSITIONS
                else self.transcript.latest(self._placed.prefix + node)
            )
            if not found and self._placed.prefix and node == self._placed.owner.start:
                # That opening was skipped, and the inherited positions stand for it.
                outer = takewhile(
                    lambda turn: not turn["node"].startswith(self._placed.prefix), self.transcript.turns
                )
                found = Transcript(outer).positions()
            turns += [turn for turn in found if seat in ("", turn["agent"])]
        return turns

    def _seated(self, entry: E) -> E:
        """Parallel branches seat their agents on one panel, each after those of the branch before."""
        if not (self._placed.first_seat and entry.type == "position" and entry.replaces is None):
            return entry
        seat, name = entry.speaker.seat + self._placed.first_seat, f"{self.name}-{entry.speaker.name}"
        return replace(entry, speaker=replace(entry.speaker, seat=seat, name=name))

    def _begin(self, entry: Entry) -> Turn:
        index, self._begun = self._begun, self._begun + 1
        turn: Turn = {
            "id": f"{self.name}/{self.step}/{index}",
            "node": self.name,
            "step": self.step,
            "index": index,
            "round": entry.round,
            "type": entry.type,
            "panel": entry.replaces["panel"] if entry.replaces else self.step,
            "seat": entry.speaker.seat,
            "agent": entry.speaker.name,
            "role": str(entry.speaker.role),
            "model": entry.speaker.model or "",
            "text": "",
            "answer": None,
            "error": None,
            "flags": [str(flag) for flag in entry.flags],
            "shown": [],
            "about": [turn["id"] for turn in entry.about],
            "follows": entry.follows["id"] if entry.follows else None,
            "messages": [],
            "calls": [],
            "usage": total_usage([]),
            "data": {},
        }
        kept = entry.replaces.get("weight", 1.0) if entry.replaces else 1.0
        if (weight := kept if entry.weight is None else entry.weight) != 1:
            turn["weight"] = weight
        return turn

    def _add(self, turn: Turn) -> None:
        self._turns.append(turn)
        if turn["type"] == "position" and turn["error"] is None:
            self._result = None

    def _announce(self, turn: Turn, calls: Sequence[CallSpan] = ()) -> None:
        self._run.turns[turn["id"]] = turn
        self._emit({"event": "turn_ended", "turn": turn, "calls": list(calls)})

    def record(self, entry: Entry, text: str, answer: str | None = None, **data: Any) -> Turn:
        turn = self._begin(self._seated(entry))
        turn["text"], turn["answer"], turn["data"] = text, answer, cast(TurnData, data)
        for earlier in self.transcript if answer else ():
            if (
                earlier["answer"] == answer and "tool_calls" in earlier
            ):  # to take up that answer is to make those calls
                turn["text"], turn["tool_calls"] = earlier["text"], earlier["tool_calls"]
        self._add(turn)
        self._announce(turn)
        return turn

    async def _read_answer(self, turn: Turn) -> None:
        if turn["type"] == "position" and turn["error"] is None:
            structured = self.task["chat"] is not None  # checking a schema can be slow
            read = partial(self.answer_type.read_turn, turn)
            turn["answer"] = await self.compute(read) if structured else read()

    async def _take(self, pending: PendingTurn) -> bool:
        self._emit({"event": "turn_started", "turn": pending.turn.copy()})
        try:
            await self._caller.call(pending)
        except BudgetError as refusal:
            self._refusal = self._refusal or refusal
            return False
        await self._read_answer(pending.turn)
        self._announce(pending.turn, pending.spans)
        return True

    async def _prepare(self, speech: Speech) -> PendingTurn:
        node, speech = self._placed.node, self._seated(speech)
        if not isinstance(node, Speaking):
            raise TypeError(f"A node kind that speaks must derive from Speaking: {type(node).__name__}")
        if speech.follows and not self.transcript.conversation(speech.follows):
            speech = replace(speech, follows=None)  # a judge's ruling, say, has no conversation behind it
        turn, quotes = self._begin(speech), {"notes": self.read(node.reads), **speech.quotes}
        turn["messages"], repair = compose(self._placed.owner, node, self.task, speech, quotes)
        turn["shown"] = list(dict.fromkeys(shown["id"] for shown in quoted(quotes)))
        return await self._caller.prepare(node, speech, turn, repair)

    async def _settle_kind(self) -> None:
        taken = [turn for turn in self._turns if turn["type"] == "position" and turn["error"] is None]
        if not taken:
            return
        structured = is_structured(self.task["chat"])
        prose = [turn["text"] for turn in taken if not (structured or "tool_calls" in turn)]
        self.kind = infer_kind(self.task["question"], prose) if prose else "text"
        self.answer_type = answer_type_for(self.task, self.kind)
        for turn in taken:
            await self._read_answer(turn)

    async def speak(
        self, speeches: Sequence[Speech], *, quorum: int | None = None, vital: bool = True
    ) -> list[Turn]:
        pending = [await self._prepare(speech) for speech in speeches]
        if quorum and quorum < len(pending):
            ended = await until_quorum(pending, self._take, quorum, self.seed, self._services.store)
        else:
            ended = await together(pending, self._take)
        turns = [pending[index].turn for index in ended]
        for turn in turns:
            self._add(turn)
        if self._infers_kind:
            await self._settle_kind()
        errors = [each.error for each in pending if each.error]
        if vital and errors and not any(turn["calls"] for turn in self._turns):
            raise Halted("failed", errors[0])
        if self._refusal:
            raise Halted("budget", self._refusal)
        return turns

    def ask_person(self, request: Review, read: Callable[[Any], Read]) -> Read:
        run = self._run
        if run.approve is not None:
            return read(run.approve)
        # Unlike a call's, this key holds the node's name: one person's approval is not the next one's.
        key = digest("person", self.seed, self.task, request, self.name, self.visits)
        asked = cast(Interrupt, {"node": self.name, "question": self.task["question"], **request})
        # A reply that was given to this very run comes before one that another run of the same seed stored.
        awaited = digest(asked) == digest(run.awaited)
        if not awaited and (stored := self._services.store.peek(key)) is not None:
            return cast(Read, stored)
        # If the draft is no longer the one that the person saw, their reply does not hold, and they are asked again.
        given, run.reply, run.interrupt = run.reply if awaited else None, None, asked
        self._replies[key] = reply = read(interrupt(asked) if given is None else given)
        run.interrupt = None
        return reply

    async def store_replies(self) -> None:
        store = self._services.store
        for key, reply in self._replies.items():
            await store.do(store.put_call, key, reply)

    async def is_right(self, answer: str) -> bool:
        if self._run.gold is None:
            raise InputError(NO_GOLD)
        return await self._run.gold.matches(answer, self)

    def random(self, label: str) -> Random:
        return Random(f"{self.seed}|{self.task['question']}|{label}")

    def reset_inner_loops(self) -> None:
        self._counters = {name: 0 for name in self._state["counters"] if name.startswith(f"{self.name}/")}

    def conclude(self, turns: Sequence[Turn], tally: Tally) -> None:
        self._result = outcome_of(turns, tally)

    async def finish(self) -> None:
        """A graph that ends without a verdict gives the plurality of its positions."""
        if self._result is None:
            panel = Transcript([*self.transcript.turns, *self._turns]).positions()
            self.conclude(panel, await self.tally(panel))

    def update(self) -> State:
        """Only what changed, so that it undoes nothing of a parallel node's."""
        now = State(kind=self.kind, locks=self.locks, stop_reason=self.stop_reason, result=self._result)
        changed = cast(State, {key: value for key, value in now.items() if value != self._state.get(key)})
        return {
            **changed,
            "turns": {turn["id"]: turn for turn in self._turns},
            "counters": {**self._counters, self.name: self.counter},
            "step": self.step + 1,
        }
