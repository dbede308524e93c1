"""A debate of 5 agents and 2 rounds, as one would write it without Moot.

Usage: python -m rig.rivals NAME URL QUESTIONS.jsonl IN_FLIGHT. Each imports only what it uses.
"""

import asyncio
import json
import re
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated, Any, TypedDict

AGENTS, ROUNDS, MODEL = 5, 2, "stand-in"
SYSTEM = "Solve the problem step by step, and end with a line `Answer: ...`."

Debate = Callable[[str], Awaitable[str]]
Thread = list[dict[str, str]]


def vote(replies: Iterable[str]) -> str:
    return Counter(re.findall(r"Answer: (\S+)", reply)[-1] for reply in replies).most_common(1)[0][0]


def next_messages(question: str, seat: int, threads: dict[int, Thread]) -> Thread:
    if not threads:
        return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": question}]
    peers = "\n\n".join(thread[-1]["content"] for other, thread in threads.items() if other != seat)
    return [*threads[seat], {"role": "user", "content": f"Others said:\n{peers}\n\nAnswer again: {question}"}]


def bare(url: str, closing: AsyncExitStack) -> Debate:
    import aiohttp

    http = aiohttp.ClientSession()
    closing.push_async_callback(http.close)

    async def speak(messages: Thread) -> Thread:
        async with http.post(f"{url}/chat/completions", json={"model": MODEL, "messages": messages}) as reply:
            return [*messages, (await reply.json())["choices"][0]["message"]]

    async def debate(question: str) -> str:
        threads: dict[int, Thread] = {}
        for _ in range(ROUNDS + 1):
            turns = (speak(next_messages(question, seat, threads)) for seat in range(AGENTS))
            threads = dict(enumerate(await asyncio.gather(*turns)))
        return vote(thread[-1]["content"] for thread in threads.values())

    return debate


class State(TypedDict):
    question: str
    round: int
    threads: Annotated[dict[int, Thread], lambda old, new: old | new]
    answer: str


def langgraph(url: str, closing: AsyncExitStack) -> Debate:
    from langchain_openai import ChatOpenAI
    from langgraph.graph import START, StateGraph
    from langgraph.types import Send

    chat = ChatOpenAI(model=MODEL, base_url=url, api_key="none")

    async def agent(task: dict[str, Any]) -> dict[str, Any]:
        reply = {"role": "assistant", "content": (await chat.ainvoke(task["messages"])).text}
        return {"threads": {task["seat"]: [*task["messages"], reply]}}

    async def count(state: State) -> dict[str, Any]:
        replies = (thread[-1]["content"] for thread in state["threads"].values())
        return {"round": state["round"] + 1, "answer": vote(replies)}

    async def fan_out(state: State) -> list[Send]:
        return [
            Send(
                "agent", {"seat": seat, "messages": next_messages(state["question"], seat, state["threads"])}
            )
            for seat in range(AGENTS if state["round"] <= ROUNDS else 0)
        ]

    builder = StateGraph(State).add_node(agent).add_node(count).add_edge("agent", "count")
    graph = builder.add_conditional_edges(START, fan_out).add_conditional_edges("count", fan_out).compile()

    async def debate(question: str) -> str:
        return (await graph.ainvoke({"question": question, "round": 0, "threads": {}}))["answer"]

    return debate


def autolog(url: str, closing: AsyncExitStack) -> Debate:
    import mlflow

    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    mlflow.set_experiment("debate")
    mlflow.langchain.autolog()
    closing.callback(mlflow.flush_trace_async_logging)
    return langgraph(url, closing)


def autogen(url: str, closing: AsyncExitStack) -> Debate:
    from autogen_agentchat.agents import AssistantAgent
    from autogen_agentchat.teams import RoundRobinGroupChat
    from autogen_ext.models.openai import OpenAIChatCompletionClient

    abilities = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), False)
    client = OpenAIChatCompletionClient(
        model=MODEL, base_url=url, api_key="none", model_info={**abilities, "family": "unknown"}
    )
    closing.push_async_callback(client.close)

    async def debate(question: str) -> str:
        agents = [AssistantAgent(f"agent{seat}", client, system_message=SYSTEM) for seat in range(AGENTS)]
        ran = await RoundRobinGroupChat(agents, max_turns=AGENTS * (ROUNDS + 1)).run(task=question)
        return vote(message.to_text() for message in ran.messages[-AGENTS:])

    return debate


async def main(name: str, url: str, data: Path, in_flight: int) -> None:
    questions = (json.loads(line)["question"] for line in data.read_text().splitlines())  # noqa: ASYNC240
    async with AsyncExitStack() as closing:
        debate = {rival.__name__: rival for rival in (bare, langgraph, autolog, autogen)}[name](url, closing)

        async def work() -> None:
            for question in questions:
                await debate(question)

        # A group chat's agents speak one at a time.
        await asyncio.gather(
            *(work() for _ in range(in_flight if name == "autogen" else in_flight // AGENTS))
        )


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), int(sys.argv[4])))
