import pytest

torch = pytest.importorskip("torch")

from moot.models.embedded.int8 import Int8Linear, quantize  # noqa: E402


@pytest.mark.parametrize("engine", ["fbgemm", "qnnpack"])
def test_survives_outliers_and_ignores_other_rows(engine):
    if engine not in torch.backends.quantized.supported_engines:
        pytest.skip(f"this torch has no {engine}")
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(2048, 128)).requires_grad_(False)
    # The outlier adds nothing to the right result, so any damage that it does shows.
    model[0].weight[:, 7] = 0
    rows = torch.randn(9, 2048)
    rows[:, 7] = 100
    rows[0] *= 1000
    expected = model(rows)
    quantize(model, engine)
    result = model(rows)
    assert isinstance(model[0], Int8Linear)
    assert ((result - expected).norm(dim=1) / expected.norm(dim=1)).max() < 0.06
    assert torch.equal(model(rows[3:4]), result[3:4])
