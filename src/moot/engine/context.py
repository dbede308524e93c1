"""The context that the engine hands to a node."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from random import Random
from typing import Any

from langgraph.types import interrupt

from moot.answers import extract, infer_kind
from moot.answers.structured import is_calls, must_be_structured, read_structured
from moot.core.calls import digest
from moot.core.state import Outcome, State, Turn, total_usage
from moot.core.transcript import Transcript, spoken
from moot.engine.prompting import compose, quoted
from moot.engine.quorum import together, until_quorum
from moot.engine.session import Halted, Session
from moot.engine.speaking import Utterance, Voice
from moot.engine.tallying import Tallying
from moot.errors import BudgetError, InputError
from moot.nodes import Entry, Speaking, Speech
from moot.nodes.base import POSITIONS
from moot.spec import Placed
from moot.voting import Tally

NO_GOLD = "The oracle lock needs the right answer. Give it with --gold, or as `gold` in the input."


class NodeContext(Tallying):
    """Collects what one visit to a node does, to be handed to LangGraph as one update."""

    def __init__(self, placed: Placed, state: State, session: Session) -> None:
        super().__init__(
            session.services, state["task"], state.get("kind", state["task"]["kind"]), state["seed"]
        )
        self._placed, self._session = placed, session
        self.name, self.step, self.forks = placed.name, state.get("step", 0), placed.forks
        self.transcript = Transcript(state.get("turns", {}).values())
        self._counters = dict(state.get("counters", {}))
        self.counter = self._counters.get(self.name, 0)
        self.locks = dict(state.get("locks", {}))
        self.stop_reason = state.get("stop_reason", "done")
        self._result = state.get("result")
        self._turns: list[Turn] = []
        self._begun = 0
        self._infers_kind = self.kind == "auto"  # from all of this node's replies so far
        self._refusal: BudgetError | None = None
        self._voice = Voice(session, self.transcript, self.task, self.seed)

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

    def _begin(self, entry: Entry) -> Turn:
        index, self._begun = self._begun, self._begun + 1
        return {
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
            "flags": list(entry.flags),
            "shown": [],
            "about": [turn["id"] for turn in entry.about],
            "follows": entry.follows["id"] if entry.follows else None,
            "messages": [],
            "calls": [],
            "usage": total_usage([]),
            "data": {},
        }

    def _add(self, turn: Turn) -> None:
        self._turns.append(turn)
        if turn["type"] == "position" and turn["error"] is None:
            self._result = None

    def _announce(self, turn: Turn) -> None:
        self._session.turns[turn["id"]] = turn
        self._session.observer.turn_ended(turn)

    def record(self, entry: Entry, text: str, answer: str | None = None, **data: Any) -> Turn:
        turn = self._begin(entry)
        turn["text"], turn["answer"], turn["data"] = text, answer, data
        self._add(turn)
        self._announce(turn)
        return turn

    def _read_answer(self, turn: Turn) -> None:
        if turn["type"] == "position" and turn["error"] is None:
            choices, chat = self.task["choices"] or None, self.task["chat"]
            turn["answer"] = read_structured(turn["text"], chat) if chat else None
            if turn["answer"] or (chat and (must_be_structured(chat) or is_calls(turn["text"]))):
                return
            turn["answer"] = extract(turn["text"], self.kind, choices, truncated="truncated" in turn["flags"])

    async def _utter(self, utterance: Utterance) -> bool:
        self._session.observer.turn_started(utterance.turn)
        try:
            await self._voice.say(utterance)
        except BudgetError as refusal:
            self._refusal = self._refusal or refusal
            return False
        self._read_answer(utterance.turn)
        self._announce(utterance.turn)
        return True

    async def _prepare(self, speech: Speech) -> Utterance:
        node, spec = self._placed.node, self._placed.owner
        if not isinstance(node, Speaking):
            raise TypeError(f"A node kind that speaks must derive from Speaking: {type(node).__name__}")
        if speech.follows and not self.transcript.conversation(speech.follows):
            speech = replace(speech, follows=None)  # a judge's ruling, say, has no conversation behind it
        turn, quotes = self._begin(speech), {"notes": self.read(node.reads), **speech.quotes}
        turn["messages"], repair = compose(spec, node, self.task, speech, quotes)
        turn["shown"] = list(dict.fromkeys(shown["id"] for shown in quoted(quotes)))
        return await self._voice.prepare(
            node, speech, turn, spec.agents[speech.speaker.role], repair, self._placed.model
        )

    async def speak(
        self, speeches: Sequence[Speech], *, quorum: int | None = None, vital: bool = True
    ) -> list[Turn]:
        utterances = [await self._prepare(speech) for speech in speeches]
        if quorum and quorum < len(utterances):
            ended = await until_quorum(utterances, self._utter, quorum, self.seed, self._services.store)
        else:
            ended = await together(utterances, self._utter)
        turns = [utterances[index].turn for index in ended]
        for turn in turns:
            self._add(turn)
        taken = [turn for turn in self._turns if turn["type"] == "position" and turn["error"] is None]
        if taken and self._infers_kind:
            chat = self.task["chat"]
            prose = [
                turn["text"]
                for turn in taken
                if not (chat and (must_be_structured(chat) or is_calls(turn["answer"])))
            ]
            self.kind = infer_kind(self.task["question"], prose) if prose else "text"
            for turn in taken:
                self._read_answer(turn)
        errors = [utterance.error for utterance in utterances if utterance.error]
        if vital and errors and not any(turn["calls"] for turn in self._turns):
            raise Halted("failed", errors[0])
        if self._refusal:
            raise Halted("budget", self._refusal)
        return turns

    def ask_person(self, request: dict[str, Any], read: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        if self._session.approve is not None:
            return read(self._session.approve)
        # Unlike a call's, this key holds the node's name: one person's approval is not the next one's.
        key = digest("person", self.seed, self.task, request, self.name, self.visits)
        store = self._services.store
        if (reply := store.get_call(key)) is None:
            reply = read(interrupt({"node": self.name, "question": self.task["question"], **request}))
            store.put_call(key, reply)
        return reply

    async def is_right(self, answer: str) -> bool:
        if self._session.gold is None:
            raise InputError(NO_GOLD)
        return await self._session.gold.matches(answer, self)

    def random(self, label: str) -> Random:
        return Random(f"{self.seed}|{self.task['question']}|{label}")

    def reset_inner_loops(self) -> None:
        self._counters = {
            name: 0 if name.startswith(f"{self.name}/") else n for name, n in self._counters.items()
        }

    def conclude(self, turns: Sequence[Turn], tally: Tally) -> None:
        # With no answer anywhere, the first reply still shows the user what was said.
        voice = turns[tally.winner or 0] if turns else None
        self._result = Outcome(
            answer=voice["answer"] if voice else None,
            text=spoken(voice) if voice else "",
            votes={str(turns[members[0]]["answer"]): len(members) for members in tally.groups},
            tie=tally.tie,
            ballot=[turn["id"] for turn in turns],
        )

    async def finish(self) -> None:
        """A graph that ends without a verdict gives the plurality of its positions."""
        if self._result is None:
            panel = Transcript([*self.transcript.turns, *self._turns]).positions()
            self.conclude(panel, await self.tally(panel))

    def update(self) -> State:
        return {
            "task": self.task,
            "seed": self.seed,
            "kind": self.kind,
            "turns": {turn["id"]: turn for turn in self._turns},
            "counters": {**self._counters, self.name: self.counter},
            "locks": self.locks,
            "step": self.step + 1,
            "stop_reason": self.stop_reason,
            "result": self._result,
        }
