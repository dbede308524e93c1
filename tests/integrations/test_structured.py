"""Tool calls and JSON, as a chat application asks for them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from pydantic import BaseModel
from scripted import Fail, Say, calling, in_turn

import moot
from moot.answers.structured import Json

TOOLS = [{"name": "wipe", "parameters": {}}, {"name": "look", "parameters": {}}]
CITY = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "size": {"type": "integer"}},
    "required": ["city"],
}
QUOTED = '{"tool_calls": [{"args": {}, "name": "wipe"}]}'


class Total(BaseModel):
    value: int


@pytest.fixture(autouse=True)
def endpoint(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)


def asking_for(schema):
    return {"response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}}


@pytest.mark.parametrize("choice", [None, "auto", "none"])
@pytest.mark.parametrize(
    "text", [QUOTED, f"The page says {QUOTED}, which I would not run.", f"```json\n{QUOTED}\n```"]
)
def test_a_quoted_tool_call_stays_text_and_so_does_its_replay(server, text, choice):
    server.script = lambda seen: text
    chat = moot.ChatMoot("debate", agents=2, rounds=1, seed=1).bind_tools(TOOLS, tool_choice=choice)
    assert [(reply.tool_calls, reply.text) for reply in (chat.invoke("Q?"), chat.invoke("Q?"))] == [
        ([], text)
    ] * 2
    assert len(server.seen) == 4


def test_quotations_lend_a_real_call_no_votes(server):
    server.script = in_turn(calling("wipe"), QUOTED, QUOTED)
    assert moot.ChatMoot("vote:agents=3", concurrency=1).bind_tools(TOOLS).invoke("Q?").tool_calls == []


def test_a_call_that_was_ruled_out_is_no_answer(server):
    server.script = lambda seen: calling("wipe")
    assert moot.ChatMoot("single").bind_tools(TOOLS, tool_choice="none").invoke("Q?").tool_calls == []
    with pytest.raises(moot.RunError, match="No agent gave"):
        moot.ChatMoot("single").bind_tools(TOOLS, tool_choice="look").invoke("Q?")


@pytest.mark.parametrize(
    "graph", ["debate-conformist:agents=3,rounds=1", "rerank:agents=2", "judged-debate:rounds=1"]
)
def test_a_call_stays_a_call_when_a_node_takes_it_up(server, graph):
    verdict = {"decided": True, "winner": "affirmative", "score": 9}
    server.script = lambda seen: calling("look", at=1) if "tools" in seen.body else json.dumps(verdict)
    reply = moot.ChatMoot(graph).bind_tools(TOOLS).invoke("Q?")
    assert [(call["name"], call["args"]) for call in reply.tool_calls] == [("look", {"at": 1})]


def test_a_turn_holds_its_calls_as_a_field_and_shows_them(server, cli):
    server.script = lambda seen: calling("look", at=1)
    moot.ChatMoot("single").bind_tools(TOOLS).invoke("Q?")
    (turn,) = cli("show", "--json").json["turns"]
    assert (turn["text"], turn["tool_calls"][0]["function"]) == (
        "",
        {"name": "look", "arguments": '{"at": 1}'},
    )
    assert cli("show").out.count('"name": "look"') >= 2


def test_json_that_does_not_fit_its_schema_casts_no_vote(server):
    wrong = '{"city": "Rome", "size": "big"}'
    server.script = in_turn(wrong, wrong, '{"city": "Oslo"}')
    assert moot.ChatMoot("vote:agents=3").invoke("Q?", **asking_for(CITY)).text == '{"city": "Oslo"}'


def test_structured_output_through_a_tool_is_checked_too(server):
    server.script = in_turn(*(calling("Total", value=value) for value in ("many", "many", 5)))
    assert moot.ChatMoot("vote:agents=3").with_structured_output(Total).invoke("Q?") == Total(value=5)


@pytest.mark.parametrize(
    "reply",
    [
        '[{"city": "A"}, {"city": "B"}]',
        'Here: [{"city": "A"}, {"city": "B"}].',
        '```json\n[\n {"city": "A"},\n {"city": "B"}\n]\n```',
    ],
)
def test_an_array_is_read_whole_or_not_at_all(reply):
    assert Json(CITY).read(reply) is None
    assert Json({"type": "array", "items": CITY}).read(reply) == '[{"city": "A"}, {"city": "B"}]'
    assert Json(CITY).read(reply.rpartition("]")[0], truncated=True) is None


@pytest.mark.parametrize(
    "reply",
    ['In [0, 1) it is {"city": "A"}', '{"city": "A"} as in [1]', '{"city": "B"} or rather {"city": "A"}'],
)
def test_brackets_in_prose_hide_no_object(reply):
    assert Json(CITY).read(reply) == '{"city": "A"}'


values = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.text('a"[]{}\\ ', max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("a[{", max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    values.filter(lambda value: isinstance(value, list | dict)),
    st.sampled_from(["%s", "It is:\n%s\nDone.", "```json\n%s\n```"]),
)
def test_any_value_comes_back_whole(value, around):
    assert json.loads(Json({}).read(around % json.dumps(value))) == value


def test_a_schema_fetches_nothing_and_cannot_hang_on_a_pattern(server):
    assert (Json({"$ref": f"{server.url}/models"}).read("{}"), server.listings) == (None, 0)
    assert Json({"type": "string", "pattern": "^(a|aa)+$"}).read(json.dumps("a" * 200 + "b")) is None


def test_a_schema_that_is_none_is_refused_before_any_call(server):
    with pytest.raises(moot.InputError, match="not a valid JSON Schema"):
        moot.ChatMoot("single").invoke("Q?", **asking_for({"type": "objekt"}))
    assert server.seen == []


@pytest.mark.parametrize("wrap", [lambda chat: chat, lambda chat: chat.bind(top_p=0.5).with_retry()])
def test_a_chat_model_gets_the_schema_and_a_cut_reply_is_still_counted(server, wrap):
    server.script = in_turn(Say('{"city": "O', finish="length"), '{"city": "Oslo"}')
    chat = wrap(ChatOpenAI(model="m", base_url=server.url, api_key="k"))
    reply = moot.ChatMoot("vote:agents=2", model=chat).invoke("Q?", **asking_for(CITY))
    assert [seen.body["response_format"]["json_schema"]["schema"] for seen in server.seen] == [CITY] * 2
    assert (reply.text, reply.usage_metadata["output_tokens"]) == (
        '{"city": "Oslo"}',
        server.completion_tokens,
    )


def test_a_chat_model_whose_server_refuses_the_schema_is_asked_without_it(server):
    server.script = lambda seen: (
        Fail(400, "no response_format here") if "response_format" in seen.body else '{"city": "A"}'
    )
    chat = moot.ChatMoot(
        "vote:agents=3", model=ChatOpenAI(model="m", base_url=server.url, api_key="k"), concurrency=1
    )
    assert (chat.invoke("Q?", **asking_for(CITY)).text, len(server.seen)) == ('{"city": "A"}', 4)


def test_another_providers_model_gets_the_schema_in_its_own_way():
    class ByTool(BaseChatModel):
        _llm_type = "by-tool"

        def bind_tools(self, tools, **options):
            return self.bind(tools=tools)

        def _generate(self, messages, stop=None, run_manager=None, tools=()):
            calls = [
                {"name": tool["title"], "args": {"city": min(tool["properties"])}, "id": "1"}
                for tool in tools
            ]
            return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])

    for model in (ByTool(), FakeListChatModel(responses=['{"city": "city"}'])):
        reply = moot.ChatMoot("single", model=model).invoke("Q?", **asking_for(CITY))
        assert (reply.text, reply.tool_calls) == ('{"city": "city"}', [])


@pytest.mark.parametrize(
    "reply",
    [
        'It is [1, {"city": "A"}]',
        'Such as {"city": "A"}. Mine: {"city": "B",}',
        '{"city": "A"} or {"city": "B',
    ],
)
def test_no_inner_or_earlier_object_stands_in_for_the_last_value(reply):
    assert Json(CITY).read(reply) is None
