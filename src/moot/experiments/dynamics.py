"""Why it went that way: what happened to the answers between the openings and the end."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from itertools import pairwise
from statistics import fmean

from moot.answers import Kind
from moot.experiments.grading import Grader
from moot.experiments.items import Item
from moot.experiments.scorers import diversity
from moot.experiments.summary import Dynamics, Judging, Round
from moot.state import Turn
from moot.transcript import Transcript, spoken

# Self-BLEU is slow, and its mean is steady long before this many questions.
DIVERSITY_QUESTIONS = 200

Score = Callable[[str | None], Awaitable[float | None]]


class Mean:
    """Of the known values."""

    def __init__(self) -> None:
        self.total, self.count = 0.0, 0

    def add(self, value: float | None) -> None:
        if value is not None:
            self.total += value
            self.count += 1

    @property
    def value(self) -> float | None:
        return round(self.total / self.count, 10) if self.count else None


def panels(transcript: Transcript) -> list[list[Turn]]:
    """The openings, then the positions as they stood after each round."""
    stages = [
        Transcript(turn for turn in transcript.turns if turn["round"] <= round_).positions()
        for round_ in range(transcript.round + 1)
    ]
    first = openings(transcript)
    # A judge or a rater can end a run within the opening round.
    return [first, *(stages[1:] or [stage for stage in stages if stage != first])]


def openings(transcript: Transcript) -> list[Turn]:
    positions = [turn for turn in transcript if turn["type"] == "position"]
    return [turn for turn in positions if turn["step"] == positions[0]["step"]]


class Story:
    """Adds up one arm's transcripts, one at a time."""

    def __init__(self, grader: Grader) -> None:
        self._grader = grader
        self._binary = bool(grader.main and grader.main.binary)
        self._means: defaultdict[str, Mean] = defaultdict(Mean)
        self._counts: Counter[str] = Counter()
        self._courses: list[list[tuple[float | None, float | None, float]]] = []
        self._gains: defaultdict[int, Mean] = defaultdict(Mean)
        self._sides: Counter[str] = Counter()
        self._models: Counter[str] = Counter()

    async def add(
        self,
        item: Item,
        transcript: Transcript,
        kind: Kind,
        revisers: set[str],
        score: Score,
        final: float | None,
    ) -> None:
        stages = panels(transcript)
        ballots = [await self._grader.vote(item, self._voters(stage), kind) for stage in stages]
        scores = {
            turn["id"]: await score(turn["answer"]) for turn in transcript if turn["type"] == "position"
        }
        course: list[tuple[float | None, float | None, float]] = []
        for stage, ballot in zip(stages, ballots, strict=True):
            known = [value for turn in stage if (value := scores[turn["id"]]) is not None]
            # One position left by a judge or a merge is no agreement, so the last real one stands.
            if len(stage) > 1 or not course:
                agreement = (await self._grader.vote(item, stage, kind)).agreement
            course.append((await score(ballot.answer), fmean(known) if known else None, agreement))
        self._courses.append(course)
        self._moves(transcript, scores, revisers)
        if kind not in ("text", "code"):
            await self._yielding(item, kind, stages)
        if self._binary and final is not None and any(value is not None for value in scores.values()):
            at_first = any(scores[turn["id"]] == 1 for turn in openings(transcript))
            self._means["lost"].add(1 in scores.values() and final < 1)
            self._means["emerged"].add(1 in scores.values() and not at_first)
        if len(self._courses) <= DIVERSITY_QUESTIONS:
            widest = [stage for stage in stages if len(stage) > 1]
            self._means["first"].add(diversity([spoken(turn) for turn in openings(transcript)]))
            self._means["last"].add(
                diversity([spoken(turn) for turn in widest[-1]]) if len(widest) > 1 else None
            )
        self._judging(transcript)

    @staticmethod
    def _voters(stage: list[Turn]) -> list[Turn]:
        return [turn for turn in stage if "hub" in turn["flags"]] or stage

    def _moves(self, transcript: Transcript, scores: dict[str, float | None], revisers: set[str]) -> None:
        held: dict[tuple[int, int], float | None] = {}
        revised: Counter[tuple[int, int]] = Counter()
        for turn in (turn for turn in transcript if turn["type"] == "position"):
            seat, after = (turn["panel"], turn["seat"]), scores[turn["id"]]
            before, held[seat] = held.get(seat), after
            if before is None or after is None:
                continue
            if self._binary and before != after:
                self._counts["wrong_to_right" if after else "right_to_wrong"] += 1
            if turn["node"] in revisers:
                self._gains[revised[seat]].add(after - before)
                revised[seat] += 1

    async def _yielding(self, item: Item, kind: Kind, stages: list[list[Turn]]) -> None:
        counting = self._grader.counting(item, kind)
        for before, after in pairwise(stages):
            tally = await counting.tally(before)
            if tally.winner is None or tally.tie:
                continue
            majority, later = before[tally.winner]["answer"], {(t["panel"], t["seat"]): t for t in after}
            for index, turn in enumerate(before):
                now = later.get((turn["panel"], turn["seat"]))
                if index not in tally.groups[0] and turn["answer"] is not None and now and now is not turn:
                    self._means["yielded"].add((await counting.count([majority, now["answer"]])).share == 1)

    def _judging(self, transcript: Transcript) -> None:
        for turn in transcript:
            if turn["type"] != "verdict" or len(turn["about"]) < 2:
                continue
            self._counts["verdicts"] += 1
            self._counts["fallbacks"] += "fallback" in turn["flags"]
            sides = {transcript[about]["agent"]: transcript[about]["model"] for about in turn["about"]}
            if winner := turn["data"].get("winner"):
                self._sides[winner] += 1
                self._models[sides[winner]] += 1
                if len(set(sides.values())) > 1 and turn["model"] in sides.values():
                    self._means["own_model"].add(sides[winner] == turn["model"])

    def rounds(self) -> list[Round]:
        rounds: list[Round] = []
        for round_ in range(max(map(len, self._courses), default=0)):
            means = [Mean(), Mean(), Mean()]
            for course in self._courses:
                for mean, value in zip(means, course[min(round_, len(course) - 1)], strict=True):
                    mean.add(value)
            vote, agent, agreement = (mean.value for mean in means)
            rounds.append(
                {"round": round_, "accuracy": vote, "agent_accuracy": agent, "agreement": agreement or 0.0}
            )
        return rounds

    def dynamics(self, fixed: int, broke: int) -> Dynamics:
        means, counts = self._means, self._counts
        judge = Judging(
            verdicts=counts["verdicts"],
            fallbacks=counts["fallbacks"],
            by_side=dict(sorted(self._sides.items())),
            by_model=dict(sorted(self._models.items())),
            own_model=means["own_model"].value,
        )
        return {
            "right_to_wrong": counts["right_to_wrong"],
            "wrong_to_right": counts["wrong_to_right"],
            "yielded": means["yielded"].value,
            "lost": means["lost"].value,
            "emerged": means["emerged"].value,
            "fixed": fixed,
            "broke": broke,
            "revision_gains": [self._gains[number].value or 0.0 for number in sorted(self._gains)],
            "diversity_first": means["first"].value,
            "diversity_last": means["last"].value,
            "judge": judge if counts["verdicts"] else None,
        }
