"""Speed and quality of the embedded model, beside plain transformers.

python benchmarks/embedded.py {vote,debate,quality} [--model NAME]
"""

import argparse
import asyncio
import time
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from moot.models.embedded import DEFAULT_MODEL, EmbeddedChatModel

PROBLEMS = [
    "A bakery makes 14 trays of 12 rolls each morning. It sells three quarters of them before noon and "
    "gives 9 of the rest to a shelter. How many rolls are left?",
    "Mira cycles 18 km to work at 12 km per hour, and comes home by a 24 km route at 16 km per hour. "
    "She works five days a week. How many hours a week does she cycle?",
    "A tank holds 600 litres and is one third full. A pump adds 25 litres a minute while a leak loses 5 "
    "litres a minute. After how many minutes is the tank full?",
    "Tickets cost $8 for adults and $5 for children. A school buys 6 adult tickets and seven times as many "
    "child tickets, and gets $20 off. How much does it pay?",
    "Omar has twice as many stamps as Lena, who has 15 more than Ivo. Together they have 205 stamps. "
    "How many does Omar have?",
]
INSTRUCTION = "\n\nThink step by step, then end with a line of the form 'Answer: <number>'."
SAMPLING: dict[str, Any] = {"temperature": 0.7, "top_p": 0.95}


def ask_together(model: EmbeddedChatModel, chats: list[list[BaseMessage]], tokens: int) -> list[AIMessage]:
    async def ask() -> list[AIMessage]:
        calls = (model.ainvoke(chat, seed=i, max_tokens=tokens, **SAMPLING) for i, chat in enumerate(chats))
        return await asyncio.gather(*calls)

    return asyncio.run(ask())


def count(replies: list[AIMessage]) -> tuple[int, int, int]:
    """Tokens in the prompts, read from the cache, and generated."""
    usage = [reply.usage_metadata for reply in replies if reply.usage_metadata]
    return (
        sum(u["input_tokens"] for u in usage),
        sum(u["input_token_details"]["cache_read"] for u in usage),
        sum(u["output_tokens"] for u in usage),
    )


def vote(name: str, tokens: int) -> None:
    """Five samples of one question. Both sides are warmed up, and pay for their prompts."""
    model = EmbeddedChatModel(model=name)
    model.invoke([("system", "Warm up."), ("user", "Hi")], max_tokens=2)

    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from moot.models.embedded.hardware import best_device

    plain: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16)
    plain.to(best_device())
    question = PROBLEMS[0] + INSTRUCTION
    prompt: Any = AutoTokenizer.from_pretrained(name).apply_chat_template(
        [{"role": "user", "content": question}], add_generation_prompt=True, return_tensors="pt"
    )
    prompt = prompt.to(plain.device)
    plain.generate(prompt["input_ids"][:, :4], max_new_tokens=2)

    start = time.perf_counter()
    *_, made = count(ask_together(model, [[HumanMessage(question)]] * 5, tokens))
    ours = made / (time.perf_counter() - start)
    print(f"embedded: {made} tokens, {ours:.1f} tokens/s", flush=True)

    torch.manual_seed(0)
    start, made = time.perf_counter(), 0
    for _ in range(5):
        output = plain.generate(**prompt, do_sample=True, max_new_tokens=tokens, **SAMPLING)
        made += output.shape[1] - prompt["input_ids"].shape[1]
    theirs = made / (time.perf_counter() - start)
    print(f"generate: {made} tokens, {theirs:.1f} tokens/s\nratio: {ours / theirs:.1f}")


def debate(name: str, tokens: int) -> None:
    """Three agents answer, read each other and answer again. The load is timed too."""
    began = time.perf_counter()
    model = EmbeddedChatModel(model=name)
    model.load()
    print(f"load: {time.perf_counter() - began:.0f} s", flush=True)
    chats: list[list[BaseMessage]] = [[HumanMessage(PROBLEMS[1] + INSTRUCTION)] for _ in range(3)]
    for stage in ("opening", "round 1"):
        start = time.perf_counter()
        replies = ask_together(model, chats, tokens)
        prompt, cached, made = count(replies)
        seconds = time.perf_counter() - start
        print(f"{stage}: {seconds:.0f} s, {prompt} prompt tokens ({cached} cached), {made} generated")
        for chat, own in zip(chats, replies, strict=True):
            peers = "\n\n".join(f"Another agent wrote:\n{peer.text}" for peer in replies if peer is not own)
            chat += [own, HumanMessage(f"{peers}\n\nSolve the problem again.{INSTRUCTION}")]
    print(f"total: {time.perf_counter() - began:.0f} s")


def quality(name: str, tokens: int) -> None:
    """Next-token predictions against float32, on replies that plain float32 sampled."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from moot.models.embedded.int8 import best_engine
    from moot.models.embedded.kv import Chunk, KeyValues
    from moot.models.embedded.network import Network

    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    chats = [[{"role": "user", "content": problem + INSTRUCTION}] for problem in PROBLEMS]
    batch: Any = tokenizer.apply_chat_template(
        chats, add_generation_prompt=True, padding=True, return_tensors="pt"
    )
    model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    torch.manual_seed(0)
    output = model.generate(
        **batch, do_sample=True, max_new_tokens=tokens, output_logits=True, return_dict_in_generate=True
    )
    replies = output.sequences[:, batch["input_ids"].shape[1] :]
    prompts = [ids[mask == 1].tolist() for ids, mask in zip(*batch.values(), strict=True)]

    network = Network(model, torch.device("cpu"), best_engine())
    chunks = [Chunk(KeyValues(network.capacity_for(len(p) + tokens)), p, is_prompt=True) for p in prompts]
    steps = []
    for column in replies.T.tolist():
        steps.append(network.forward(chunks))
        chunks = [Chunk(c.kv, [token], is_prompt=False) for c, token in zip(chunks, column, strict=True)]

    real = replies != tokenizer.pad_token_id
    exact, ours = (torch.stack(list(logits), 1)[real].log_softmax(-1) for logits in (output.logits, steps))
    for label, predictions in (("float32", exact), ("embedded", ours)):
        print(f"{label} perplexity: {torch.nn.functional.nll_loss(predictions, replies[real]).exp():.3f}")
    print(f"top-1 agreement: {(exact.argmax(-1) == ours.argmax(-1)).float().mean():.1%} of {len(exact)}")
    print(f"mean KL divergence: {(exact.exp() * (exact - ours)).sum(-1).mean():.4f} nats")


if __name__ == "__main__":
    parts = {"vote": (vote, 32), "debate": (debate, 256), "quality": (quality, 48)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--tokens", type=int, help="the most tokens in a reply")
    arguments = parser.parse_args()
    measure, default_tokens = parts[arguments.part]
    measure(arguments.model, arguments.tokens or default_tokens)
