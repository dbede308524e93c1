import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from moot.experiments.statistics import mean_interval, paired

quick = settings(derandomize=True, max_examples=80, deadline=None)
scores = st.one_of(st.sampled_from([0.0, 1.0]), st.floats(0, 1))


def counts(wins, losses, ties, comparisons=1):
    return paired([1] * wins + [0] * losses + [1] * ties, [0] * wins + [1] * losses + [1] * ties, comparisons)


@quick
@given(st.lists(scores, min_size=1, max_size=40))
def test_a_mean_lies_in_its_interval_which_has_a_width(values):
    low, high = mean_interval(values)
    assert 0 <= low <= sum(values) / len(values) <= high <= 1
    assert high - low > 0.02


@pytest.mark.parametrize("right", [0, 1, 12, 20])
def test_right_or_wrong_scores_get_the_exact_interval(right):
    assert mean_interval([1] * right + [0] * (20 - right)) == pytest.approx(
        binomtest(right, 20).proportion_ci()
    )


@pytest.mark.parametrize("size", [1, 3, 10, 30])
@pytest.mark.parametrize("right", [1.0, 0.99])
def test_a_mean_is_covered_on_few_questions(size, right):
    intervals = [mean_interval([right] * hits + [0.0] * (size - hits)) for hits in range(size + 1)]
    for chance in (0.02, 0.1, 0.3, 0.5, 0.8, 0.95):
        held = [hits for hits, (low, high) in enumerate(intervals) if low <= chance * right <= high]
        assert binom.pmf(held, size, chance).sum() >= 0.94


@quick
@given(st.lists(st.tuples(scores, scores), min_size=1, max_size=40), st.integers(1, 9))
def test_a_paired_result_is_consistent_symmetric_and_wider_for_more_graphs(pairs, comparisons):
    graph, vote = zip(*pairs, strict=True)
    result = paired(graph, vote, comparisons)
    low, high = result.interval
    assert -1 <= low <= result.difference <= high <= 1
    assert result.verdict == ("better" if low > 0 else "worse" if high < 0 else "unclear")
    assert (result.more_questions or 0) > 0 if result.verdict == "unclear" else result.more_questions is None
    assert paired(vote, graph, comparisons).interval == pytest.approx([-high, -low])
    wider = paired(graph, vote, comparisons + 1).interval
    assert wider[0] <= low and high <= wider[1]


def test_one_question_tells_nothing():
    assert counts(1, 0, 0).interval == [-1, 1]


def test_agreement_on_every_question_leaves_room_for_a_difference():
    low, high = counts(0, 0, 20).interval
    assert low < -0.1 and high > 0.1


@pytest.mark.parametrize("ties", [0, 20, 1000])
def test_a_handful_of_discordant_pairs_needs_what_the_mid_p_sign_test_needs(ties):
    for wins in range(1, 9):
        for losses in range(3):
            if counts(wins, losses, ties).verdict != "unclear":
                assert (
                    2 * binom.cdf(losses, wins + losses, 0.5) - binom.pmf(losses, wins + losses, 0.5) < 0.05
                )


def test_a_clear_effect_on_few_questions_is_found():
    assert counts(20, 0, 0, comparisons=10).verdict == "better"
    assert counts(0, 8, 12).verdict == "worse"


def test_a_small_steady_gain_in_a_metric_is_found():
    rng = random.Random(0)
    vote = [rng.uniform(0.2, 0.4) for _ in range(100)]
    assert paired([score + rng.gauss(0.025, 0.04) for score in vote], vote, 1).verdict == "better"


def test_the_advised_questions_settle_the_same_rates():
    times = 1 + -(-counts(15, 10, 75).more_questions // 100)
    assert counts(15 * times, 10 * times, 75 * times).verdict == "better"
    assert times < 12


def test_a_difference_near_zero_aims_at_two_points():
    assert counts(12, 12, 76).more_questions == pytest.approx(2.8**2 * 0.25 / 0.02**2, rel=0.05)
