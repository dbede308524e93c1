import sys
from importlib.machinery import ModuleSpec
from importlib.metadata import EntryPoint, EntryPoints
from statistics import fmean
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import BLEU

from moot.errors import InputError, RunError
from moot.experiments.data.items import Item
from moot.experiments.scorers import Bench, diversity, make_scorer, registry
from moot.tools.base import Evidence

METRICS = ["rouge-1", "rouge-2", "rouge-l", "bleu", "chrf"]
STUB = 'import math\n\ndef half(x):\n    return x / 2\n\ndef area(r):\n    """Half a disc.\n      More.\n      """\n'


async def run_tests(code, tests):
    try:
        exec(f"{code}\n{tests}", {})
    except Exception as error:
        return Evidence(False, str(error), score=0.5, broken="broken" in tests)
    return Evidence(True, "")


async def rate(item, answer):
    return 0.75


def score(name, kind, answer, **fields):
    return make_scorer(name, kind, Bench(run_tests, rate)).score(Item("1", "问", **fields), answer)


async def test_equivalence():
    assert await score("equivalence", "number", "0.5", gold="1/2") == 1
    assert await score("equivalence", "math", "3", gold="4") == 0


@pytest.mark.parametrize("name", ["equivalence", "tests", *METRICS])
async def test_no_label_is_no_score(name):
    assert await score(name, "code" if name == "tests" else "text", "x") is None


async def test_a_rater_needs_no_label():
    assert await score("rater", "text", "x") == 0.75


@pytest.mark.parametrize("stub", [STUB, STUB.replace("    ", "\t"), STUB.partition('\n    """')[0]])
@pytest.mark.parametrize(
    "answer",
    [
        "return half(math.pi * r * r)",
        "import operator\nif r:\n    return half(math.pi * operator.mul(r, r))",
        "def square(x):\n    return x * x\nreturn half(math.pi * square(r))",
        "def area(r):\n    return math.pi * r * r\nreturn half(area(r))",
        "def area(r):\n    return half(math.pi * r * r)",
        "from __future__ import annotations\ndef area(r: Real):\n    return half(math.pi * r * r)",
    ],
)
async def test_a_stub_is_completed_or_replaced(stub, answer):
    assert await score("tests", "code", answer, stub=stub, hidden_tests="assert 6.28 < area(2) < 6.29") == 1


async def test_some_tests_passed_is_wrong_and_a_broken_tool_is_no_score():
    assert await score("tests", "code", "x = 1", hidden_tests="assert x == 2") == 0
    assert await score("tests", "code", "x = 1", hidden_tests="broken") is None


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize(
    ("gold", "near"),
    [
        ("the cat sat on the mat", "the cat sat on a rug"),
        ("他们消灭了敌人一个师", "他们吃掉了敌人一个师"),
        ("кошка сидит на старом ковре", "кошка сидит на новом ковре"),
    ],
)
async def test_metrics_rank_answers_in_any_script(name, gold, near):
    same, close, empty = [await score(name, "text", answer, gold=gold) for answer in (gold, near, "")]
    assert same == pytest.approx(1) and 1 >= same > close > 0.2 and empty == 0


def test_diversity():
    assert diversity(["a b c d e"] * 3) == 0
    assert diversity(["a b c", "x y z"]) == 100
    assert diversity(["alone", " "]) is None


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("blue", "text", "Did you mean 'bleu"),
        ("bleu", "number", "equivalence"),
        ("tests", "text", "for code"),
    ],
)
def test_a_bad_scorer(name, kind, message):
    with pytest.raises(InputError, match=message):
        score(name, kind, "")


@pytest.fixture
def install(monkeypatch):
    """Declares the plug-ins, and returns a function that installs a stand-in for a module."""
    learned = "moot.experiments.scorers.learned"
    targets = {
        "comet": f"{learned}:Comet",
        "bleurt": f"{learned}:Bleurt",
        "odd": "math:pi",
        "gone": "no_such:X",
    }
    entries = EntryPoints(EntryPoint(name, target, registry.GROUP) for name, target in targets.items())
    monkeypatch.setattr(registry, "entry_points", entries.select)
    return lambda name, **members: monkeypatch.setitem(
        sys.modules, name, SimpleNamespace(__spec__=ModuleSpec(name, None), **members)
    )


@pytest.mark.parametrize(
    ("name", "message"), [("odd", "subclass"), ("gone", "Cannot load"), ("comet", "unbabel")]
)
def test_a_plug_in_that_cannot_work(install, monkeypatch, name, message):
    monkeypatch.setitem(sys.modules, "comet", None)
    with pytest.raises(InputError, match=message):
        score(name, "text", "")


async def test_comet_is_given_the_source(install, monkeypatch):
    seen = []

    def predict(samples, **options):
        seen.extend(samples)
        return SimpleNamespace(scores=[0.8])

    install("comet", download_model=str, load_from_checkpoint=lambda path: SimpleNamespace(predict=predict))
    assert await score("comet", "text", "mt", gold="ref", columns={"source": "源"}) == 0.8
    await score("comet", "text", "mt", gold="ref")
    assert seen == [{"src": source, "mt": "mt", "ref": "ref"} for source in "源问"]


async def test_bleurt_needs_a_checkpoint_and_is_clipped(install, monkeypatch, tmp_path):
    def predict(*, references, candidates):
        return [{"mt": 1.04}[candidates[0]]]

    install("bleurt")
    install("bleurt.score", BleurtScorer=lambda folder: SimpleNamespace(score=predict))
    monkeypatch.delenv("MOOT_BLEURT_CHECKPOINT", raising=False)
    with pytest.raises(InputError, match="MOOT_BLEURT_CHECKPOINT"):
        score("bleurt", "text", "")
    monkeypatch.setenv("MOOT_BLEURT_CHECKPOINT", str(tmp_path))
    assert await score("bleurt", "text", "mt", gold="ref") == 1
    with pytest.raises(RunError, match="bleurt"):
        await score("bleurt", "text", "other", gold="ref")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "c,", "1.5", "\n"]), min_size=0, max_size=12).map(" ".join),
        max_size=5,
    )
)
def test_diversity_agrees_with_sacrebleu(texts):
    said, bleu = [text for text in texts if text.strip()], BLEU(effective_order=True)
    scores = [
        bleu.sentence_score(text, said[:i] + said[i + 1 :]).score for i, text in enumerate(said[1:] and said)
    ]
    assert diversity(texts) == (pytest.approx(100 - fmean(scores), abs=1e-6) if scores else None)
