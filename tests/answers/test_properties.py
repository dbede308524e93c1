from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.answers import KINDS, ends_with_answer, equivalent, extract, infer_kind

PIECES = [
    "Answer: ",
    "the answer is ",
    "\\boxed{",
    "\\frac{",
    '"answer": ',
    "Answer(",
    "<think>",
    "</think>",
    "```",
    "####",
    " or ",
    "not ",
    "So ",
    "Agent 2 says ",
    "Wait, that's wrong",
    "one",
    "hundred",
    "def f():",
    "1",
    "0",
    ",000",
    "e9",
    "10^",
    "½",
    "²",
    "٣",
    "ſix",
    *"{}()[]$*\\\"'\n .,-/=%ABI\x00\ud800",
]
replies = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@seeded
@given(replies, st.booleans())
def test_any_reply_gives_an_answer_or_none(reply, truncated):
    for kind in KINDS:
        answer = extract(reply, kind, truncated=truncated)
        assert answer is None or answer.strip()
    assert extract(reply, "choice", ["one", "1"], truncated=truncated) in ("A", "B", None)
    assert not ends_with_answer(reply + "x")


@seeded
@given(st.fractions(-(10**9), 10**9, max_denominator=500))
def test_a_number_keeps_its_value_and_reads_back_as_itself(value):
    answer = extract(f"Answer: {value}", "number")
    assert Fraction(answer) == value
    assert extract(answer, "number") == answer


@seeded
@given(replies, replies, st.sampled_from(["number", "choice", "short", "text", "code"]))
def test_equivalence_is_symmetric(a, b, kind):
    assert equivalent(a, b, kind) == equivalent(b, a, kind)


@seeded
@given(st.lists(replies, max_size=4))
def test_the_inferred_kind_ignores_order(several):
    assert infer_kind("", several) == infer_kind("", sorted(several)) != "auto"


@pytest.mark.parametrize("piece", ["\\boxed{", "(", "9", " ", "Answer: ", "`", "1,"])
def test_a_degenerate_run_does_not_hide_the_answer_after_it(piece):
    assert extract(piece * 50_000 + "\nAnswer: 7") == "7"
