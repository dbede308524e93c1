"""The keys and values that one sequence has computed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from torch import Tensor


@dataclass(eq=False)
class KeyValues:
    capacity: int
    """The most tokens that it will hold."""
    tokens: list[int] = field(default_factory=list)
    """The tokens that it holds."""
    layers: dict[int, Tensor] = field(default_factory=dict)
    """By layer, a tensor of [key or value, head, position, channel]."""
    native: Any = None
    """The model's own cache, for a model that cannot use `layers`."""

    def prefix(self, length: int, capacity: int) -> "KeyValues":
        """A copy of the first `length` tokens, with room to grow to `capacity`."""
        copy = KeyValues(capacity, self.tokens[:length])
        for index, layer in self.layers.items():
            copy.layers[index] = layer.new_empty(2, layer.shape[1], capacity, layer.shape[3])
            copy.layers[index][:, :, :length] = layer[:, :, :length]
        return copy


@dataclass(frozen=True)
class Chunk:
    """Tokens to append to a sequence in one forward pass."""

    kv: KeyValues
    tokens: list[int]
    is_prompt: bool


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
