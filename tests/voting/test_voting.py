from itertools import product
from operator import eq

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta

from moot.voting import Stopping, central, overlap, plurality

quick = settings(derandomize=True, max_examples=150, deadline=None)
ballots = st.lists(st.sampled_from(["a", "b", "c", None]), max_size=12)


def winner(answers, seed="s"):
    index = plurality(answers, eq, seed).winner
    return None if index is None else answers[index]


def sampled(stopping, answers):
    taken = 0
    while wave := stopping.wave(answers[:taken], eq):
        taken += wave
    return taken


@quick
@given(ballots, st.randoms())
def test_the_winner_is_a_most_common_answer_in_any_order(answers, random):
    assert winner(answers) == winner(random.sample(answers, len(answers)))
    if given_answers := [answer for answer in answers if answer]:
        assert answers.count(winner(answers)) == max(map(answers.count, given_answers))


@quick
@given(ballots.filter(len))
def test_the_exact_rule_never_changes_the_winner(answers):
    assert winner(answers[: sampled(Stopping("exact", len(answers)), answers)]) == winner(answers)


@quick
@given(ballots.filter(len), st.sampled_from(["lead", "beta", "exact"]))
def test_waves_take_no_more_samples_than_going_one_by_one(answers, rule):
    stopping = Stopping(rule, len(answers))
    one_by_one = next(n for n in range(len(answers) + 1) if not stopping.wave(answers[:n], eq))
    assert sampled(stopping, answers) == one_by_one


def test_the_beta_rule_agrees_with_scipy():
    for first, second in product(range(25), repeat=2):
        if first >= second:
            stops = not Stopping("beta", 99).wave(["a"] * first + ["b"] * second, eq)
            assert stops == (beta.sf(0.5, first + 1, second + 1) >= 0.95)


def test_the_share_counts_replies_with_no_answer():
    assert plurality(["a", "a", None, "b"], eq, "s").share == 0.5


def test_overlap_reads_text_without_spaces():
    assert overlap("他在银行工作", "他在河岸工作") == pytest.approx(4 / 6)


def test_near_copies_back_the_central_text():
    texts = ["a b c d e f", "a b c d e g", "x y z", None, "a b c d e f"]
    assert [sorted(group) for group in central(texts, overlap, "s").groups] == [[0, 1, 4], [2]]
