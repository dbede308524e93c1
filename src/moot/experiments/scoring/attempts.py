"""One stored attempt, read and scored. It depends on no other, so many can be scored at once."""

from dataclasses import dataclass

from moot.core.records import Attempt
from moot.core.task import Kind
from moot.core.transcript import Transcript
from moot.core.turns import Turn
from moot.experiments.data.items import Item
from moot.experiments.scoring.grading import Grader, Plurality, Score


@dataclass(frozen=True)
class Panel:
    """The agents' positions at one time, and the vote over them."""

    turns: list[Turn]
    vote: Plurality


@dataclass(frozen=True)
class ScoredAttempt:
    attempt: Attempt
    transcript: Transcript
    kind: Kind
    panels: list[Panel]  # the openings, then the positions as they stood after each round
    answer: str | None
    score: float | None
    openings_score: float | None
    other_scores: dict[str, float | None]  # by scorer
    score_of: Score

    @property
    def openings(self) -> Panel:
        return self.panels[0]

    @property
    def panels_of_several(self) -> list[Panel]:
        return [panel for panel in self.panels if len(panel.turns) > 1]

    @property
    def agreement(self) -> float | None:
        return several[-1].vote.agreement if (several := self.panels_of_several) else None


def _stages(transcript: Transcript) -> list[list[Turn]]:
    openings = transcript.openings()
    rounds = [
        Transcript(turn for turn in transcript.turns if turn["round"] <= round_).positions()
        for round_ in range(transcript.round + 1)
    ]
    # A judge or a rater can end a run within the opening round.
    return [openings, *(rounds[1:] or [stage for stage in rounds if stage != openings])]


async def score_attempt(grader: Grader, item: Item, attempt: Attempt) -> ScoredAttempt:
    result = attempt["result"]
    kind, answer = result["kind"], result["answer"]
    transcript, score_of = Transcript(result["turns"]), grader.remembering(item)
    if grader.reread(item, transcript.turns, kind):
        answer = (await grader.vote(item, [transcript[turn] for turn in result["ballot"]], kind)).answer
    panels = [Panel(stage, await grader.vote(item, stage, kind)) for stage in _stages(transcript)]
    return ScoredAttempt(
        attempt,
        transcript,
        kind,
        panels,
        answer,
        score=await score_of(answer),
        openings_score=await score_of(panels[0].vote.answer),
        other_scores={other.name: await grader.score(item, answer, other) for other in grader.scorers[1:]},
        score_of=score_of,
    )
