"""How long a server's context is, and what it does with a prompt that is longer."""

import re
import secrets
from contextlib import suppress

from moot.cli.doctor.findings import Finding
from moot.cli.doctor.probe import Probe
from moot.errors import CallError

TOO_SHORT = 2048
ROOMY = 8192
PROBE_WORDS = 4200  # just over the commonest silent limit

_LONGER = {
    "vLLM": "Start vLLM with a larger --max-model-len.",
    "llama-server": "Start llama-server with a larger -c, which its -np slots share.",
    "Ollama": "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH.",
}
_UNEXPECTED_SHAPE = (LookupError, TypeError, ValueError, AttributeError)


def _stated(probe: Probe) -> tuple[int, str] | None:
    """The length, and the server whose way of stating it this is."""
    with suppress(*_UNEXPECTED_SHAPE):
        cards = {card["id"]: card for card in probe.page(f"{probe.url}/models")["data"]}
        return int(cards[probe.model]["max_model_len"]), "vLLM"
    root = probe.url.removesuffix("/v1")
    with suppress(*_UNEXPECTED_SHAPE):
        if length := int(probe.page(f"{root}/props")["default_generation_settings"]["n_ctx"]):
            return length, "llama-server"
    with suppress(*_UNEXPECTED_SHAPE):
        loaded = {entry["name"]: entry for entry in probe.page(f"{root}/api/ps")["models"]}
        return int((loaded.get(probe.model) or loaded[f"{probe.model}:latest"])["context_length"]), "Ollama"
    with suppress(*_UNEXPECTED_SHAPE):
        # Not `model_info`, which has the length that the model was trained for.
        parameters = probe.page(f"{root}/api/show", {"model": probe.model})["parameters"]
        return int(re.findall(r"num_ctx\s+(\d+)", parameters)[0]), "Ollama"
    return None


def _judge(length: int, declared: int | None, longer: str, *, silent: bool) -> Finding:
    found = f"{length:,} tokens" + (", and a longer prompt is cut in silence." if silent else ".")
    declare = (
        f"Set `context: {length}` on the endpoint in moot.yaml, so that Moot shortens old peer text first."
    )
    if length < TOO_SHORT:
        return Finding("context", "fail", f"{found} Few debates fit.", longer)
    if declared and declared > length:
        return Finding(
            "context", "fail" if silent else "warn", f"{found} moot.yaml says {declared:,}.", declare
        )
    if silent and not declared:
        return Finding("context", "fail" if length < ROOMY else "warn", found, declare)
    if length < ROOMY:
        return Finding("context", "warn", f"{found} Long debates will be shortened.", longer)
    return Finding("context", "ok", found)


def context(probe: Probe) -> Finding:
    if stated := _stated(probe):
        length, server = stated
        return _judge(length, probe.declared_context, _LONGER[server], silent=server == "Ollama")
    longer = "Start the server with a longer context."
    # A fresh start, as some servers leave cached tokens out of the count.
    question = f"{secrets.token_hex(4)} {'one two three four ' * (PROBE_WORDS // 4)}Say hello."
    try:
        read = probe.ask(question, 4).usage["prompt"]
    except CallError as error:
        return Finding("context", "warn", f"A prompt of {PROBE_WORDS:,} words failed. {error}", longer)
    if not read:
        fix = "If the server cuts long prompts, set `context` on the endpoint in moot.yaml."
        return Finding("context", "warn", "Unknown: the server states no length and counts no tokens.", fix)
    if read < PROBE_WORDS:
        return _judge(read, probe.declared_context, longer, silent=True)
    return Finding("context", "ok", f"Not stated, but a prompt of {read:,} tokens was read whole.")
