import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.experiments.baseline.matching import sentence, versus, vote_size


def compare(graph, vote, **changes):
    usual = {"samples": 5, "tokens": 900.0, "matched_by": "tokens", "capped": False, "comparisons": 1}
    return versus(graph, vote, **usual | changes)


def say(result, accuracy=1.0, **changes):
    return sentence(
        "debate", accuracy, result, **{"scorer": "equivalence", "oracle": False, "simulated": False} | changes
    )


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 900), st.lists(st.integers(10, 90), min_size=1, max_size=8))
def test_no_size_is_nearer_in_cost(cost, slots):
    extended = slots + [sum(slots) / len(slots)] * 100
    size, capped = vote_size(cost, slots, 200)
    assert not capped
    assert (
        abs(sum(extended[:size]) - cost) <= min(abs(sum(extended[:n]) - cost) for n in range(1, 100)) + 1e-9
    )


@pytest.mark.parametrize(
    ("cost", "slots", "expected"),
    [
        (0, [10], (1, False)),
        (25, [10], (3, False)),
        (25, [10] * 5, (3, False)),
        (404, [10], (40, False)),
        (406, [10], (40, True)),
        (1e15, [10], (40, True)),
        (0, [0, 0], (1, False)),
    ],
)
def test_ties_the_cap_and_free_samples(cost, slots, expected):
    assert vote_size(cost, slots, 40) == expected


def test_only_questions_that_both_scored_are_paired():
    result = compare([1, None, 1, 0], [0, 1, None, 0])
    assert (result["questions"], result["difference"], result["accuracy"]) == (2, 0.5, 0)
    assert compare([1, None], [None, 1]) is None


def test_unmatched_costs_give_no_verdict():
    result = compare([1] * 30, [0] * 30, matched_by="unmatched")
    assert (result["verdict"], result["more_questions"]) == ("unclear", None)
    assert "unmatched" in say(result) and "same" not in say(result)


def test_each_verdict_in_words():
    assert say(compare([1] * 20, [0] * 20)).startswith(
        "debate beat a 5-sample vote of about the same tokens: 100.0%"
    )
    assert "worse than an 8-sample" in say(compare([0] * 20, [1] * 20, samples=8))
    assert "more questions would tell" in say(compare([1, 0], [0, 1]))
    assert "no vote" in say(None)
    assert "41.0 bleu" in say(None, 0.41, scorer="bleu")
    assert "no labels" in say(None, None, scorer=None)


def test_every_caveat_is_said():
    words = say(compare([1] * 20, [0] * 20, capped=True), oracle=True, simulated=True)
    assert all(word in words for word in ("capped", "oracle", "simulated"))
    assert "same tokens" not in words
