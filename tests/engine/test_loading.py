import inspect

import pytest

import moot
from moot.models.options import Options

GRAPH = """
params: {retries: 0, tools: none}
nodes:
  open: {kind: generate, next: more}
  more: {kind: repeat, times: $retries, next: {again: talk}}
  talk: {kind: exchange, vars: {with: $tools}, next: more}
"""


@pytest.fixture(autouse=True)
def graph(write, server, monkeypatch):
    write("graphs/g.yaml", GRAPH)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)


def ran(pipeline):
    """Its calls, and the option `retries`."""
    return pipeline.invoke("Q?").calls, pipeline._services.options.retries


@pytest.mark.parametrize("function", [moot.load, moot.Steps, moot.ChatMoot.__init__])
def test_every_option_is_in_the_signature(function):
    assert set(Options.model_fields) <= set(inspect.signature(function).parameters)


def test_a_keyword_that_names_an_option_and_a_parameter_sets_both_and_says_so(monkeypatch):
    monkeypatch.setattr("moot.engine.loading.log.warning", lambda *said: warned.append(said))
    warned = []
    assert (ran(moot.load("g", retries=2)), len(warned)) == ((3, 2), 1)
    assert ran(moot.load("g", params={"retries": 2})) == (3, None)
    assert ran(moot.load("g", retries=7, params={"retries": 1})) == (2, 7)
    assert (ran(moot.load("g:retries=1", retries=7)), len(warned)) == ((2, 7), 1)


def test_a_value_that_only_one_of_them_can_take_goes_to_that_one():
    assert moot.load("g", tools="search").name == "g:tools=search"
    assert moot.load("g", tools={}).name == "g"


def test_a_chat_models_own_field_swallows_no_parameter():
    early, cut = (moot.ChatMoot("vote", stop=stop).invoke("Q?") for stop in ("lead", [":"]))
    assert (early.response_metadata["moot"]["calls"], early.text.endswith("Answer: 42")) == (2, True)
    assert (cut.response_metadata["moot"]["calls"], cut.text.endswith("Answer")) == (5, True)
