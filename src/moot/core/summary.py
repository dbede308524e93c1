"""The JSON that sums up an experiment. Accuracies and shares run from 0 to 1; None means unknown."""

from typing import Literal, TypedDict

from moot.core.turns import Turn

Verdict = Literal["better", "worse", "unclear"]
MatchedBy = Literal["tokens", "calls", "price", "openings", "unmatched"]
Effect = Literal["fixed", "broke", "none"]


class Versus(TypedDict):
    """A graph against one vote, paired over the questions that both finished."""

    samples: int
    tokens: float | None  # the vote's mean per question
    accuracy: float  # the vote's
    questions: int
    difference: float  # the graph's less the vote's
    interval: list[float]  # 95%, corrected for the number of graphs
    verdict: Verdict
    more_questions: int | None  # if unclear, about how many more would tell
    matched_by: MatchedBy
    capped: bool  # `max_samples` kept the vote cheaper than the graph


class Round(TypedDict):
    round: int
    accuracy: float | None  # of the vote at that point; a question that ended earlier keeps its last value
    agent_accuracy: float | None
    agreement: float


class Judging(TypedDict):
    verdicts: int
    fallbacks: int
    by_side: dict[str, int]  # wins
    by_model: dict[str, int]
    own_model: (
        float | None
    )  # where the sides' models differed and one was the judge's, how often that one won


class Dynamics(TypedDict):
    right_to_wrong: int  # counted over agents and rounds
    wrong_to_right: int
    yielded: float | None  # how often an agent outside the majority joined it in the next round
    lost: float | None  # questions on which some agent was right and the final answer was not
    emerged: float | None  # questions on which a right answer first appeared after the openings
    fixed: int  # questions that the vote over the openings got wrong and the graph got right
    broke: int
    revision_gains: list[float]  # the mean change in score from the first revision, the second...
    diversity_first: float | None  # 100 less Self-BLEU, among the openings
    diversity_last: float | None
    judge: Judging | None


class Split(TypedDict):
    questions: int
    accuracy: float | None
    vote_accuracy: float | None


class GraphSummary(TypedDict):
    name: str
    data: str
    models: list[str]
    oracle: bool
    sentence: str  # the verdict in plain words
    questions: int  # those that finished, which every figure here is over
    failed: int  # questions that did not finish
    failed_calls: int
    unreadable: (
        float  # questions with no readable answer, which score 0; a mean where a graph runs several times
    )
    wrong: float | None  # readable and wrong, for a right-or-wrong scorer
    accuracy: float | None  # the main scorer's mean
    interval: list[float] | None
    scores: dict[str, float | None]  # every scorer's mean
    agreement: float | None
    calls: float  # means per question
    tokens: float | None
    money: float | None
    cost_versus_cot: float | None
    versus_vote: Versus | None
    versus_vote_by_calls: Versus | None
    versus_openings: Versus | None
    rounds: list[Round]
    dynamics: Dynamics
    splits: dict[str, dict[str, Split]]  # by column, then by value


class Point(TypedDict):
    samples: int
    tokens: float | None
    accuracy: float


class Curve(TypedDict):
    """A plain vote at each size."""

    data: str
    name: str
    points: list[Point]


class DataSummary(TypedDict):
    name: str
    kind: str
    scorer: str | None  # None if unlabelled
    questions: int
    credit: str


class Latency(TypedDict):
    """Seconds along a question's longest chain of calls, as they took when they were first made."""

    name: str
    data: str
    mean: float
    p95: float


class Spent(TypedDict):
    calls: int
    tokens: int | None
    money: float | None


class Summary(TypedDict):
    run_id: str
    name: str
    seed: int
    extractor: str
    simulated: bool
    questions: int
    spent: Spent  # what was really sent; each graph above is charged what it would cost alone
    warnings: list[str]
    data: list[DataSummary]
    graphs: list[GraphSummary]
    curves: list[Curve]
    latency: list[Latency]


class Row(TypedDict):
    """One graph on one question."""

    graph: str
    data: str
    id: str
    question: str
    choices: list[str]
    gold: str | None
    answer: str | None
    score: float | None
    status: Literal["answered", "unreadable", "failed"]
    openings_answer: str | None
    vote_answer: str | None  # the matched vote's
    effect: Effect  # against the vote over its own openings
    agreement: float | None
    calls: float
    tokens: float | None
    columns: dict[str, str]


class Example(Row):
    turns: list[Turn]
