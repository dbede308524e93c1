"""Attention for many sequences packed end to end in one row, each with its own keys and values.

No sequence is padded to another's length, so its arithmetic is the same in any batch.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from moot.models.embedded.kv import Chunk


def block_size(device: torch.device) -> int:
    """Prompts are attended in whole, aligned blocks of this many tokens.

    A position then meets the same shapes, and so the same rounding, wherever its prompt was cut.
    """
    return 32 if device.type == "cpu" else 256


def packed_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    chunks: list[Chunk],
    scaling: float | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """An entry for transformers' `AttentionInterface`. Tensors are [1, head, token, channel]."""
    sizes = [len(chunk.tokens) for chunk in chunks]
    scale = scaling or query.shape[-1] ** -0.5
    outputs = []
    for chunk, queries, new in zip(
        chunks, torch.split(query, sizes, 2), torch.split(torch.cat([key, value]), sizes, 2), strict=True
    ):
        kv = chunk.kv
        if (held := kv.layers.get(id(module))) is None:
            held = kv.layers[id(module)] = new.new_empty(2, new.shape[1], kv.capacity, new.shape[3])
        start = len(kv.tokens)
        end = start + len(chunk.tokens)
        held[:, :, start:end] = new
        if chunk.is_prompt:
            outputs.append(_attend_prompt(queries, held, start, scale, sliding_window, softcap))
        else:
            first = max(0, end - sliding_window) if sliding_window else 0
            outputs.append(_attend_token(queries, held[:, :, first:end], scale, softcap))
    return torch.cat(outputs, 2).transpose(1, 2).contiguous(), None


def _attend_token(query: Tensor, held: Tensor, scale: float, softcap: float | None) -> Tensor:
    # Query heads that share a key head go in as rows, so that its keys are read once.
    grouped = query.reshape(1, held.shape[1], -1, query.shape[-1])
    return _attend(grouped, held, None, scale, softcap).reshape(query.shape)


def _attend_prompt(
    queries: Tensor, held: Tensor, start: int, scale: float, window: int | None, softcap: float | None
) -> Tensor:
    block = block_size(queries.device)
    end = start + queries.shape[2]
    before, after = start % block, -end % block
    held[:, :, end : end + after] = 0  # A mask does not hide a NaN in unwritten memory.
    positions = torch.arange(end + after, device=queries.device)
    outputs = []
    for index, rows in enumerate(torch.split(pad(queries, (0, 0, before, after)), block, 2)):
        low = start - before + index * block
        seen = slice(max(0, low + 1 - window) if window else 0, low + block)
        distance = positions[low : low + block, None] - positions[seen]
        mask = (distance >= 0) & (distance < window) if window else distance >= 0
        outputs.append(_attend(rows, held[:, :, seen], mask, scale, softcap))
    return torch.cat(outputs, 2)[:, :, before : before + queries.shape[2]]


def _attend(query: Tensor, held: Tensor, mask: Tensor | None, scale: float, softcap: float | None) -> Tensor:
    groups = query.shape[1] // held.shape[1]
    if softcap is None:
        return scaled_dot_product_attention(
            query, held[:1], held[1:], mask, scale=scale, enable_gqa=groups > 1
        )
    keys, values = held.repeat_interleave(groups, 1)
    scores = (query @ keys.mT * (scale / softcap)).tanh() * softcap
    if mask is not None:
        scores = scores.masked_fill(~mask, -torch.inf)
    return torch.matmul(scores.softmax(-1, dtype=torch.float32).to(values.dtype), values)
