import pytest

from moot.errors import InputError
from moot.experiments.scoring.extractors import get_extractor


@pytest.mark.parametrize(
    ("reply", "kind", "expected"),
    [
        ("So:\nAnswer: 1,250\n", "number", ("1250", "1250", "1250")),
        ("Answer: -3.5", "number", ("-3.5", "-3.5", "-3.5")),
        ("Answer: 12\nThat took 3 steps.", "number", ("12", None, "3")),
        ("**Answer:** $7", "number", ("7", None, "7")),
        ("Answer: B", "choice", ("B", "B", "B")),
        ("Answer: B\nA was close, I think.", "choice", ("B", None, "A")),
        ("Answer: Z", "choice", (None, None, None)),
        ("", "number", (None, None, None)),
        ("It has 3 legs.", "text", ("It has 3 legs.",) * 3),
    ],
)
def test_three_readings(reply, kind, expected):
    choices = ["red", "blue"] if kind == "choice" else []
    assert (
        tuple(get_extractor(name)(reply, kind, choices, False) for name in ("moot", "strict", "last"))
        == expected
    )


def test_the_default_distrusts_a_cut_reply():
    assert get_extractor("moot")("Answer: 12", "number", [], True) is None


def test_the_users_own_function(tmp_path, monkeypatch):
    (tmp_path / "own_reader.py").write_text("def read(reply, kind, choices):\n    return eval(reply)\n")
    monkeypatch.syspath_prepend(tmp_path)
    read = get_extractor("own_reader:read")
    assert read("3", "number", [], False) == "3"
    assert read("None", "number", [], False) is None
    with pytest.raises(InputError, match="ZeroDivisionError"):
        read("1/0", "number", [], False)
    with pytest.raises(InputError, match="string or None"):
        read("[1]", "number", [], False)


@pytest.mark.parametrize(
    ("name", "message"),
    [("strcit", "Did you mean 'strict'"), ("no_such:f", "PYTHONPATH"), ("math:pi", "function")],
)
def test_a_bad_name(name, message):
    with pytest.raises(InputError, match=message):
        get_extractor(name)
