import pytest
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import MaxMessageTermination
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient
from scripted import answering, calling

import moot
from moot.autogen import AutoGenSeat, MootAgent

INFO = {
    "vision": False,
    "function_calling": True,
    "json_output": False,
    "family": "unknown",
    "structured_output": False,
}


def client(server):
    return OpenAIChatCompletionClient(model="scripted", base_url=server.url, api_key="none", model_info=INFO)


async def test_a_moot_graph_takes_its_turns_in_a_round_robin(server, other_server):
    other_server.script = lambda seen: "Are you sure?"
    doubter = AssistantAgent("doubter", client(other_server))
    panel = MootAgent("panel", "vote", agents=3, base_url=server.url)
    team = RoundRobinGroupChat([panel, doubter], termination_condition=MaxMessageTermination(4))
    messages = (await team.run(task="What is 6 * 7?")).messages
    assert [message.source for message in messages] == ["user", "panel", "doubter", "panel"]
    assert "Answer: 42" in other_server.seen[0].text
    assert ("6 * 7" in server.seen[-1].text, "doubter: Are you sure?" in server.seen[-1].last) == (True, True)
    assert sum(message.models_usage.prompt_tokens for message in messages[1::2]) == server.prompt_tokens


async def test_a_graph_that_waits_for_a_person_says_nothing_to_the_team(server, write):
    write(
        "graphs/vetted.yaml",
        "nodes: {a: {kind: generate, next: b}, b: {kind: vote, next: c}, c: {kind: human}}",
    )
    with pytest.raises(moot.RunError, match="waits for a person"):
        await MootAgent("panel", "vetted", base_url=server.url).run(task="Q?")


async def test_an_assistant_with_its_own_tool_takes_a_seat_and_its_calls_are_counted(server, other_server):
    def times(a: int, b: int) -> int:
        """Multiplies."""
        return a * b

    def script(seen):
        return (
            answering(seen.last)(seen) if seen.messages[-1]["role"] == "tool" else calling("times", a=6, b=7)
        )

    other_server.script, model = script, client(other_server)
    seat = AutoGenSeat(lambda: AssistantAgent("sums", model, tools=[times], reflect_on_tool_use=True))
    debate = moot.load(
        "debate", agents=2, rounds=1, personas=["solver", "sums"], seats={"sums": seat}, base_url=server.url
    )
    result = await debate.ainvoke("What is 6 * 7?")
    assert (result.votes, result.calls, result.spent["calls"], len(other_server.seen)) == ({"42": 2}, 6, 6, 4)
    assert result.tokens["prompt"] == server.prompt_tokens + other_server.prompt_tokens
    assert server.seen[0].mark in other_server.seen[2].last
