from itertools import product
from math import comb
from operator import eq

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.answers import answer_type
from moot.voting import Ballot, Stopping, overlap, plurality

quick = settings(derandomize=True, max_examples=150, deadline=None)
answers = st.sampled_from(["a", "b", "c", None])
equal = st.lists(st.builds(Ballot, answers), max_size=12)
weighted = st.lists(st.builds(Ballot, answers, st.sampled_from([0, 0.1, 0.2, 0.3, 1, 2.5])), max_size=12)


def cast(*given):
    return [Ballot(answer) for answer in given]


def winner(ballots, seed="s"):
    index = plurality(ballots, eq, seed).winner
    return None if index is None else ballots[index].answer


def wave(stopping, ballots, taken):
    return stopping.wave(plurality(ballots[:taken], eq, "s"), [ballot.weight for ballot in ballots[taken:]])


def sampled(stopping, ballots):
    taken = 0
    while more := wave(stopping, ballots, taken):
        taken += more
    return taken


@quick
@given(equal | weighted, st.randoms())
def test_the_winner_has_the_most_weight_in_any_order(ballots, random):
    def weight(answer):
        return sum(ballot.weight for ballot in ballots if ballot.answer == answer)

    assert winner(ballots) == winner(random.sample(ballots, len(ballots)))
    if given_answers := [ballot.answer for ballot in ballots if ballot.answer]:
        assert weight(winner(ballots)) == pytest.approx(max(map(weight, given_answers)))


@quick
@given((equal | weighted).filter(len))
def test_the_exact_rule_never_changes_the_winner(ballots):
    assert winner(ballots[: sampled(Stopping("exact"), ballots)]) == winner(ballots)


@quick
@given((equal | weighted).filter(len), st.sampled_from(["lead", "beta", "exact"]))
def test_waves_take_no_more_samples_than_going_one_by_one(ballots, rule):
    stopping = Stopping(rule)
    one_by_one = next(n for n in range(len(ballots) + 1) if not wave(stopping, ballots, n))
    assert sampled(stopping, ballots) == one_by_one


def test_the_beta_rule_agrees_with_the_binomial_tail():
    for first, second in product(range(25), repeat=2):
        if first >= second:
            trials, ballots = first + second + 1, cast(*"a" * first, *"b" * second, *"c" * 50)
            tail = sum(comb(trials, k) for k in range(first + 1)) / 2**trials
            assert (not wave(Stopping("beta"), ballots, first + second)) == (tail >= 0.95)


def test_the_share_counts_replies_with_no_answer():
    assert plurality(cast("a", "a", None, "b"), eq, "s").share == 0.5


def test_weights_decide_the_winner_its_share_and_a_tie():
    tally = plurality([Ballot("a"), Ballot("a"), Ballot("b", 3), Ballot(None)], eq, "s")
    assert (tally.groups, tally.share, tally.tie) == ([[2], [0, 1]], 0.5, False)
    assert plurality([Ballot("a", 0.1), Ballot("a", 0.2), Ballot("b", 0.3)], eq, "s").tie


def test_overlap_reads_text_without_spaces():
    assert overlap("他在银行工作", "他在河岸工作") == pytest.approx(4 / 6)


def test_only_equal_texts_vote_together_and_likeness_chooses_among_the_rest():
    text = answer_type("text")
    tally = text.combine(cast("a b c d e f", "a b c d e g", "x y z", None, "A b c  d e f"), "s")
    assert tally.groups == [[0, 4], [1], [2]]
    central = text.combine(cast("x y z w", "a b x y", "a b c d"), "s")
    assert (central.winner, central.tie, central.share) == (1, False, 1 / 3)
