import pytest

torch = pytest.importorskip("torch")

from moot.models.embedded.sampling import sample  # noqa: E402


@pytest.mark.parametrize(
    ("temperature", "top_p", "weights"),
    [(1, 1, [1, 5, 3, 1]), (1, 0.7, [0, 5, 3, 0]), (0.5, 1, [1, 25, 9, 1]), (0, 1, [0, 1, 0, 0])],
)
def test_follows_the_distribution(temperature, top_p, weights):
    logits, generator = torch.tensor([0.1, 0.5, 0.3, 0.1]).log(), torch.Generator().manual_seed(0)
    draws = [sample(logits, temperature, top_p, generator) for _ in range(2000)]
    shares = [draws.count(token) / len(draws) for token in range(4)]
    assert shares == pytest.approx([weight / sum(weights) for weight in weights], abs=0.03)


def test_refuses_broken_logits():
    with pytest.raises(ArithmeticError):
        sample(torch.tensor([0, torch.nan]), 1, 0.9, torch.Generator())
