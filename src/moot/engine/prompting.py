"""A speech, put into the messages that a model is sent."""

import json
from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from moot.answers import answer_type_for
from moot.core.json import JsonObject
from moot.core.messages import Message, text_of
from moot.core.task import Chat, Task
from moot.core.turns import Turn, spoken
from moot.nodes import Speaking, Speech
from moot.nodes.context import View
from moot.spec import GraphSpec
from moot.spec.library import SYSTEM_PROMPT

Quotes = Mapping[str, Turn | Sequence[Turn]]


def quoted(quotes: Quotes) -> list[Turn]:
    return [turn for value in quotes.values() for turn in (value if isinstance(value, Sequence) else [value])]


def lettered(choices: Sequence[str]) -> list[dict[str, str]]:
    return [{"letter": ascii_uppercase[i], "text": text} for i, text in enumerate(choices)]


def view_of(turn: Turn) -> View:
    """What a prompt may know of a turn. Its author's own messages and thinking are not part of it."""
    return {
        "agent": turn["agent"],
        "node": turn["node"].rpartition("/")[2],
        "round": turn["round"],
        "type": turn["type"],
        "text": spoken(turn),
        "answer": turn["answer"],
        "query": turn["data"].get("query"),
    }


def _reply_form(task: Task) -> JsonObject:
    chat = task["chat"]
    schema = chat and chat["schema"]
    return {
        "instruction": answer_type_for(task, task["kind"]).instruction,
        "tools": bool(chat and chat["tools"]),
        "schema": json.dumps(schema, ensure_ascii=False) if schema else None,
    }


def _as_text(message: Message) -> Message:
    calls = [json.dumps(call["function"], ensure_ascii=False) for call in message.get("tool_calls", ())]
    return {"role": message["role"], "content": "\n".join(filter(None, [text_of(message), *calls]))}


def _told(chat: Chat) -> list[Message]:
    system: list[Message] = [{"role": "system", "content": chat["system"]}] if chat["system"] else []
    return [*system, *chat["before"], *chat["after"]]


def compose(
    spec: GraphSpec, node: Speaking, task: Task, speech: Speech, quotes: Quotes
) -> tuple[list[Message], str | None]:
    """The messages that the speech adds to its conversation, and its prompt for a repair."""
    chat = task["chat"]
    # The kind as it was asked, never as inferred, so that late samples get the same prompt as early ones.
    known = {
        "question": task["question"],
        "choices": lettered(task["choices"]),
        "tests": task["tests"],
        "reply": _reply_form(task),
        "kind": task["kind"],
        "name": speech.speaker.name,
    }
    mask = speech.mask or (lambda view: view)
    views = {
        name: [mask(view_of(turn)) for turn in value] if isinstance(value, Sequence) else mask(view_of(value))
        for name, value in quotes.items()
    }
    fresh = speech.follows is None
    variables = {**node.vars, **known, "round": speech.round, "fresh": fresh, "words": node.words}
    messages: list[Message] = []
    # An agent that answers is in the user's conversation. A critic or a judge is told of it.
    joins = chat if chat and fresh and speech.type == "position" else None
    if fresh:
        extras = {
            "role": spec.prompts.render(f"@{speech.speaker.role}", known),
            "knowledge": spec.agents[speech.speaker.role].knowledge.strip(),
            "instructions": joins["system"] if joins else "",
            "conversation": [*map(_as_text, _told(chat))] if chat and not joins else [],
        }
        if system := spec.prompts.render(SYSTEM_PROMPT, {**known, **extras}):
            messages.append({"role": "system", "content": system})
    variables = {**variables, **speech.variables, **views}
    prompt: Message = {"role": "user", "content": spec.prompts.render(speech.prompt, variables)}
    messages += [*joins["before"], prompt, *joins["after"]] if joins else [prompt]
    return messages, spec.prompts.render(speech.repair, variables) if speech.repair else None
