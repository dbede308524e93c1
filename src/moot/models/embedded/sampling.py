"""Picks the next token."""

import torch
from torch import Tensor


def sample(logits: Tensor, temperature: float, top_p: float, generator: torch.Generator) -> int:
    """Nucleus sampling as an exponential race.

    Every token gets its own noise, so a small change in the logits seldom changes the winner.
    """
    best = logits.max()
    if not best.isfinite():
        raise ArithmeticError("its logits are not finite")
    if temperature < 1e-5:
        return int(logits.argmax())
    chances = ((logits - best) / temperature).softmax(-1)
    race = chances / torch.rand(chances.shape, generator=generator).clamp_(min=1e-12).log_().neg_()
    while True:
        winner = int(race.argmax())
        if top_p == 1:
            return winner
        # Checking that the winner is in the nucleus is far cheaper than sorting the vocabulary.
        likelier = chances > chances[winner]
        if (chances * likelier).sum() < top_p:
            return winner
        race *= likelier
