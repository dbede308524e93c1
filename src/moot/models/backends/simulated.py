"""A simulated model: the Dirichlet belief model of Choi, Zhu and Li's "Debate or Vote".

An agent holds weights over the candidate answers, draws a belief from them and an answer from that
belief, and adds its neighbours' answers to its weights. It reads the call's metadata, never the prompt.
"""

import json
import re
from collections import Counter
from random import Random
from string import ascii_uppercase
from typing import Any

from moot.core.calls import Call, Reply
from moot.core.result import is_simulated
from moot.errors import InputError
from moot.models.backends.base import Backend, Limits

LABEL = "Simulated reply."
REPLY_TOKENS = 150
SKILL = 0.5
STRENGTH = 4.0  # the prior is worth this many neighbours' answers
_WRONG_ANSWERS = 3


def skill_of(model: str) -> float:
    """`sim:0.7` is right 70% of the time when it answers alone."""
    given = model.partition(":")[2] if is_simulated(model) else ""
    if given and not (re.fullmatch(r"0?\.[0-9]{1,6}", given) and float(given)):
        raise InputError(f"In '{model}', the skill must be above 0 and below 1, as in sim:0.7.")
    return float(given or SKILL)


def _prior(model: str, facts: dict[str, Any]) -> dict[str, float]:
    """The same for every agent of one model, and harder for some questions than for others."""
    dice, skill = Random(facts["question"]), skill_of(model)
    letters = list(ascii_uppercase[: len(facts["choices"])])
    gold = facts["gold"] or (dice.choice(letters) if letters else "0")
    others = letters or [str(900_001 + n) for n in range(_WRONG_ANSWERS)]
    lures = {answer: dice.expovariate(1) for answer in others if answer != gold}
    right = min(max(dice.betavariate(STRENGTH * skill, STRENGTH * (1 - skill)), 0.001), 0.999)
    shares = {
        gold: right,
        **{answer: (1 - right) * lure / sum(lures.values()) for answer, lure in lures.items()},
    }
    return {answer: STRENGTH * share for answer, share in shares.items()}


class Simulated(Backend):
    reads_metadata = True

    def __init__(self, model: str = "sim") -> None:
        # Its replies depend on the gold answer, which is no part of a call's identity, so none is stored.
        super().__init__(None, Limits(concurrency=64, timeout=None, retries=0))
        self._model = model

    async def default_model(self) -> str:
        return self._model

    async def send(self, call: Call) -> Reply:
        facts, heard = call.metadata, Counter(call.metadata["heard"])
        weights = {answer: weight + heard[answer] for answer, weight in _prior(call.model, facts).items()}
        # An answer drawn from a belief drawn from Dirichlet(weights) has exactly these odds.
        (answer,) = Random(call.seed).choices(list(weights), list(weights.values()))
        agrees = answer in facts["about"]
        verdict = {
            "reason": LABEL,
            "decided": agrees,
            "winner": "none",
            "answer": answer,
            "score": 9 if agrees else 3,
        }
        text = {
            "position": f"{LABEL}\nAnswer: {answer}",
            "critique": f"{LABEL}\nSeverity: {'minor' if agrees else 'major'}",
            "verdict": json.dumps(verdict),
        }.get(facts["type"], LABEL)
        sent = "".join(message["content"] for message in call.request.messages)
        length = min(REPLY_TOKENS, call.request.max_tokens)
        return Reply(
            text,
            False,
            {"prompt": len(sent) // 4 + length * sent.count(LABEL), "completion": length, "cached": None},
        )
