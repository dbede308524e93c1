"""Checks of how a server answers small requests."""

import json
import secrets
from contextlib import suppress

from moot.cli.doctor.findings import Finding
from moot.cli.doctor.probe import Probe

LIMIT = 8
SAMPLES = 3
_SCHEMA = {
    "type": "object",
    "properties": {"colour": {"type": "string", "enum": ["red", "blue"]}},
    "required": ["colour"],
    "additionalProperties": False,
}


def system_role(probe: Probe) -> Finding:
    probe.ask("Say hello.", 4, system="You are brief.")
    if "system" in probe.refused:
        fix = "Moot moves instructions into the first user message. To keep them apart, change the chat template."
        return Finding("system role", "warn", "The server refuses it.", fix)
    return Finding("system role", "ok", "Accepted.")


def samples(probe: Probe) -> Finding:
    question = "Invent a strange name for a dragon, then tell its story."
    texts = {probe.ask(question, 32).text for _ in range(SAMPLES)}
    if len(texts) > 1:
        return Finding("samples", "ok", f"{len(texts)} different replies to {SAMPLES} seeds.")
    found = f"{SAMPLES} seeds gave identical replies at temperature {probe.temperature:g}."
    if texts.pop().startswith("<think>"):
        fix = "They were cut off while reasoning, which often starts alike. Compare the turns of a vote."
        return Finding("samples", "warn", found, fix)
    fix = "A vote would count one sample many times. Turn on sampling at the server, and turn off any reply cache."
    return Finding("samples", "fail", found, fix)


def token_limit(probe: Probe) -> Finding:
    reply = probe.ask("Describe the sea in about sixty words.", LIMIT)
    tokens = reply.usage["completion"]
    # A word is at least a token. Some servers count the end marker too.
    length = max(tokens or 0, len(reply.text.split()))
    if length > LIMIT + 1:
        fix = "Budgets and --reply-tokens would not hold. Upgrade the server, or let its proxy pass `max_tokens` on."
        return Finding(
            "token limit", "fail", f"Ignored: asked for {LIMIT} tokens, got {length} or more.", fix
        )
    if reply.truncated or tokens == LIMIT:
        return Finding("token limit", "ok", f"A reply stopped at the limit of {LIMIT}.")
    return Finding("token limit", "warn", "Not shown: the reply ended before the limit.", "Run this again.")


def schema(probe: Probe) -> Finding:
    # The question does not mention JSON, so only a server that enforces the schema passes.
    reply = probe.ask("Name a colour.", 48, schema=_SCHEMA)
    fix = "Moot reads a verdict from free text, and repairs it once. Turn on structured output for fewer fallbacks."
    if "schema" in probe.refused:
        return Finding("JSON schema", "warn", "The server refuses it.", fix)
    with suppress(ValueError):
        if json.loads(reply.text) in ({"colour": "red"}, {"colour": "blue"}):
            return Finding("JSON schema", "ok", "Enforced.")
    if reply.truncated and reply.text.lstrip().startswith(("<think>", "{")):
        return Finding("JSON schema", "warn", "Not shown: the reply was cut off.", "Look at a judge's turn.")
    return Finding("JSON schema", "warn", "The server ignores it.", fix)


def usage(probe: Probe) -> Finding:
    counts = probe.ask("Say hello.", 4).usage
    if not counts["prompt"] or counts["completion"] is None:
        fix = "Costs in tokens and money would be unknown. Turn on usage at the server or its proxy."
        return Finding("usage", "fail", "The server reports no token counts.", fix)
    return Finding("usage", "ok", "Reported.")


def cached_tokens(probe: Probe) -> Finding:
    # Several of vLLM's blocks long, since it caches only whole ones.
    question = f"{secrets.token_hex(4)} {'one two three four ' * 20}Say hello."
    probe.ask(question, 4)
    counts = probe.ask(question, 4).usage
    if counts["cached"] is None:
        fix = "`tokens.cached` will be null. On vLLM, add --enable-prompt-tokens-details."
        return Finding("cached tokens", "warn", "The server does not report them.", fix)
    if not counts["cached"]:
        fix = "On vLLM, add --enable-prefix-caching. A hosted API may cache only longer prompts."
        return Finding("cached tokens", "warn", "None, for a short prompt sent twice.", fix)
    return Finding(
        "cached tokens", "ok", f"{counts['cached']} of {counts['prompt']}, for a prompt sent twice."
    )
