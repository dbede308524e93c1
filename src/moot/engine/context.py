"""The context that the engine hands to a node."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from moot.answers import equivalent, extract, infer_kind
from moot.engine.session import Halted, Session
from moot.engine.speaking import Utterance, Voice
from moot.engine.wording import compose, quoted
from moot.errors import BudgetError
from moot.nodes import Speaking, Speech
from moot.nodes.base import POSITIONS
from moot.spec import GraphSpec, NodeSpec
from moot.state import Outcome, State, Turn, total_usage
from moot.transcript import Transcript, spoken
from moot.voting import Tally, central, overlap, plurality


class NodeContext:
    """Collects what one visit to a node does, to be handed to LangGraph as one update."""

    def __init__(self, spec: GraphSpec, node: NodeSpec, state: State, session: Session) -> None:
        self._spec, self._node, self._session = spec, node, session
        self.name = node.name
        self.task, self.seed, self.step = state["task"], state["seed"], state.get("step", 0)
        self.kind = state.get("kind", self.task["kind"])
        self.transcript = Transcript(state.get("turns", {}).values())
        self.forks = node.forks
        self.counter = state.get("counters", {}).get(self.name, 0)
        self.stop_reason = state.get("stop_reason", "done")
        self._result = state.get("result")
        self._turns: list[Turn] = []
        self._voice = Voice(session, self.transcript, self.seed)

    @property
    def visits(self) -> int:
        return len({turn["step"] for turn in self.transcript.turns if turn["node"] == self.name})

    def read(self, names: Sequence[str]) -> list[Turn]:
        turns: list[Turn] = []
        for name in names:
            node, _, seat = name.partition(".")
            found = self.transcript.positions() if name == POSITIONS else self.transcript.latest(node)
            turns += [turn for turn in found if seat in ("", turn["agent"])]
        return turns

    def _blank(self, speech: Speech, index: int) -> Turn:
        return {
            "id": f"{self.name}/{self.step}/{index}",
            "node": self.name,
            "step": self.step,
            "index": index,
            "round": speech.round,
            "type": speech.type,
            "panel": speech.replaces["panel"] if speech.replaces else self.step,
            "seat": speech.speaker.seat,
            "agent": speech.speaker.name,
            "role": str(speech.speaker.role),
            "model": "",
            "text": "",
            "answer": None,
            "error": None,
            "flags": list(speech.flags),
            "shown": [],
            "about": [turn["id"] for turn in speech.about],
            "follows": speech.follows["id"] if speech.follows else None,
            "messages": [],
            "calls": [],
            "usage": total_usage([]),
            "data": {},
        }

    def _read_answer(self, turn: Turn) -> None:
        if turn["type"] == "position" and turn["error"] is None:
            choices = self.task["choices"] or None
            turn["answer"] = extract(turn["text"], self.kind, choices, truncated="truncated" in turn["flags"])

    async def _utter(self, node: Speaking, utterance: Utterance) -> BudgetError | None:
        turn, observer = utterance.turn, self._session.observer
        observer.turn_started(turn)
        try:
            await self._voice.say(node, utterance, short_answer=self.task["kind"] not in ("text", "code"))
        except BudgetError as refusal:
            return refusal
        self._read_answer(turn)
        self._turns.append(turn)
        self._session.turns[turn["id"]] = turn
        observer.turn_ended(turn)
        return None

    async def speak(self, speeches: Sequence[Speech]) -> list[Turn]:
        node = self._node.node
        if not isinstance(node, Speaking):
            raise TypeError(f"A node kind that speaks must derive from Speaking: {type(node).__name__}")
        utterances = []
        for index, speech in enumerate(speeches, len(self._turns)):
            turn = self._blank(speech, index)
            quotes = {"notes": self.read(node.reads), **speech.quotes}
            turn["messages"] = compose(self._spec, node, self.task, speech, quotes)
            turn["shown"] = list(dict.fromkeys(shown["id"] for shown in quoted(quotes)))
            utterances.append(await self._voice.prepare(speech, turn, self._spec.agents[speech.speaker.role]))
        # All are prepared before any starts, so that they reach the budget in the order of their seats.
        tasks = [asyncio.create_task(self._utter(node, utterance)) for utterance in utterances]
        try:
            refusals = [refusal for refusal in await asyncio.gather(*tasks) if refusal]
        finally:
            for task in tasks:
                task.cancel()
        self._turns.sort(key=lambda turn: turn["index"])
        self._note_positions()
        errors = [utterance.error for utterance in utterances if utterance.error]
        if errors and all(turn["error"] for turn in self._turns):
            raise Halted("failed", errors[0])
        if refusals:
            raise Halted("budget", refusals[0])
        return [utterance.turn for utterance in utterances]

    def _note_positions(self) -> None:
        taken = [turn for turn in self._turns if turn["type"] == "position" and turn["error"] is None]
        if taken:
            self._result = None
        if taken and self.kind == "auto":
            self.kind = infer_kind(self.task["question"], [turn["text"] for turn in taken])
            for turn in taken:
                self._read_answer(turn)

    def same(self, a: str, b: str) -> bool:
        return a == b or equivalent(a, b, self.kind)

    async def compute(self, work: Callable[[], Any]) -> Any:
        return await asyncio.to_thread(work) if self.kind in ("math", "text") else work()

    async def tally(self, turns: Sequence[Turn]) -> Tally:
        answers, lot = [turn["answer"] for turn in turns], f"{self.seed}|{self.task['question']}"
        tally: Tally = await self.compute(
            lambda: (
                central(answers, overlap, lot) if self.kind == "text" else plurality(answers, self.same, lot)
            )
        )
        return tally

    async def similarity(self, a: str, b: str) -> float:
        return overlap(a, b)

    def conclude(self, turns: Sequence[Turn], tally: Tally) -> None:
        # With no answer anywhere, the first reply still shows the user what was said.
        voice = turns[tally.winner or 0] if turns else None
        self._result = Outcome(
            answer=voice["answer"] if voice else None,
            text=spoken(voice) if voice else "",
            votes={str(turns[members[0]]["answer"]): len(members) for members in tally.groups},
            tie=tally.tie,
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
            "counters": {self.name: self.counter},
            "step": self.step + 1,
            "stop_reason": self.stop_reason,
            "result": self._result,
        }
