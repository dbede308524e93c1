import pytest

from moot import extract


@pytest.mark.parametrize(
    ("reply", "number"), [("$18K", "18000"), ("18k", "18000"), ("300K", "300"), ("$18", "18")]
)
def test_a_capital_k_is_a_thousand_for_money_and_a_unit_otherwise(reply, number):
    assert extract(f"Answer: {reply}", "number") == number
