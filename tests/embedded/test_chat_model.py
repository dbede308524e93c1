import asyncio
import signal
import subprocess
import sys

import pytest

from moot.errors import CallError, InputError
from moot.models.embedded import EmbeddedChatModel

STORY = "Tell me a long story about a fox."


def test_answers_and_counts_tokens(model, tokenizer):
    question = "What is the capital of France? Answer in one word."
    reply = model.invoke(question, temperature=0, max_tokens=40)
    prompt = tokenizer.apply_chat_template(
        [{"role": "user", "content": question}], add_generation_prompt=True
    )
    assert "Paris" in reply.content
    assert reply.response_metadata["finish_reason"] == "stop"
    assert reply.usage_metadata["input_tokens"] == len(prompt["input_ids"])
    assert reply.usage_metadata["output_tokens"] == len(tokenizer.encode(reply.content)) + 1


async def test_a_batch_shares_its_prompt_and_keeps_its_seeds(model):
    def ask(seed):
        other = EmbeddedChatModel(model=model.model)
        return other.ainvoke("Invent a name for a boat.", seed=seed, temperature=1.2, max_tokens=8)

    replies = await asyncio.gather(*map(ask, range(4)))
    usage = [reply.usage_metadata for reply in replies]
    assert len({reply.content for reply in replies}) > 1
    assert sum(u["input_token_details"]["cache_read"] == u["input_tokens"] - 1 for u in usage) == 3
    assert (await ask(2)).content == replies[2].content


def test_the_next_round_reuses_the_last_request_and_reply(model):
    first = model.invoke(STORY, temperature=0, max_tokens=6)
    second = model.invoke([STORY, first, "Go on."], temperature=0, max_tokens=1)
    assert first.response_metadata["finish_reason"] == "length"
    assert first.usage_metadata["output_tokens"] == 6
    assert (
        second.usage_metadata["input_token_details"]["cache_read"] == first.usage_metadata["total_tokens"] - 1
    )


def test_streams_and_stops_at_a_line(model):
    shown, asked = [], []
    reply = model.invoke(
        "List five fruits, one on each line.",
        temperature=0,
        max_tokens=60,
        on_text=shown.append,
        stop_when=lambda text: asked.append(text) or True,
    )
    assert reply.response_metadata["finish_reason"] == "stop"
    assert asked == [reply.content]
    assert reply.content.endswith("\n")
    assert len(shown) > 1
    assert shown[-1] == reply.content
    assert all(reply.content.startswith(text) for text in shown)


def test_a_stop_string_is_cut_off(model):
    reply = model.invoke("What is the capital of France?", temperature=0, max_tokens=40, stop=[" of"])
    assert reply.content == "The capital"


@pytest.mark.parametrize(
    ("prompt", "options", "message"),
    [
        ("word " * 9000, {}, "context length"),
        (STORY, {"temperature": -1}, "temperature"),
        (STORY, {"top_p": 0}, "top_p"),
        (STORY, {"max_tokens": 0}, "max_tokens"),
        (STORY, {"on_text": lambda text: 1 / 0}, "ZeroDivisionError"),
    ],
    ids=["long", "temperature", "top_p", "max_tokens", "callback"],
)
async def test_a_bad_call_fails_alone(model, prompt, options, message):
    good = asyncio.ensure_future(model.ainvoke(STORY, temperature=0, max_tokens=3))
    with pytest.raises(CallError, match=message):
        await model.ainvoke(prompt, **options)
    assert (await good).usage_metadata["output_tokens"] == 3


async def test_a_cancelled_call_leaves_the_batch(model):
    loop, shown = asyncio.get_running_loop(), []

    def cancel(text):
        shown.append(text)
        loop.call_soon_threadsafe(call.cancel)

    call = asyncio.ensure_future(model.ainvoke(STORY, temperature=0, on_text=cancel))
    with pytest.raises(asyncio.CancelledError):
        await call
    await model.ainvoke(STORY, temperature=0, max_tokens=2)
    count = len(shown)
    await model.ainvoke(STORY, temperature=0, max_tokens=2)
    assert len(shown) == count


def test_torch_is_imported_at_load_and_ctrl_c_is_clean(folder):
    script = f"""
import sys
from moot.models.embedded import EmbeddedChatModel
assert not {{"torch", "transformers.modeling_utils"}} & set(sys.modules)
model = EmbeddedChatModel(model={str(folder)!r})
try:
    while True:
        model.invoke("Hello", on_text=lambda text: print(flush=True))
except KeyboardInterrupt:
    sys.exit(130)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        _, errors = run.communicate(timeout=120)
    assert (run.returncode, errors) == (130, b"")


def test_a_missing_extra_names_the_fix(monkeypatch):
    monkeypatch.delitem(sys.modules, "moot.models.embedded.loading", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"\.\[local\]"):
        EmbeddedChatModel(model="not/loaded").load()
