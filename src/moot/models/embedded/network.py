"""Runs a transformers model one forward pass at a time."""

import threading
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, GradientCheckpointingLayer, PreTrainedModel

from moot.models.embedded.attention import block_size, packed_attention
from moot.models.embedded.int8 import quantize
from moot.models.embedded.kv import Chunk

_ATTENTION = "moot_packed"
AttentionInterface.register(_ATTENTION, packed_attention)


class Network:
    def __init__(self, model: PreTrainedModel, device: torch.device, int8_engine: str | None = None) -> None:
        """Takes the model over, and changes it in place."""
        config = model.config.get_text_config()
        self.device = device
        self.context_length = _context_length(config)
        self.is_packed = _can_pack(model)
        self.halt = threading.Event()
        """Once set, a pass ends at the next layer with InterruptedError."""
        if self.is_packed:
            model.set_attn_implementation(_ATTENTION)
            if int8_engine:
                quantize(model, int8_engine)
        self._model: nn.Module = model
        self._model.to(device, torch.float32 if device.type == "cpu" else None).eval()
        for layer in model.modules():
            if isinstance(layer, GradientCheckpointingLayer):
                layer.register_forward_pre_hook(self._check_halt)
        heads = getattr(config, "num_attention_heads", 1)
        channels = getattr(config, "head_dim", None) or config.hidden_size // heads
        width = (getattr(config, "num_key_value_heads", None) or heads) * channels
        self.bytes_per_token: int = 2 * config.num_hidden_layers * width * model.dtype.itemsize

    def capacity_for(self, tokens: int) -> int:
        return tokens + -tokens % block_size(self.device)

    @torch.inference_mode()
    def forward(self, chunks: list[Chunk]) -> Tensor:
        """Append each chunk to its sequence, and give the logits after each, on the CPU.

        After an error, the same chunks can be tried again if `is_packed`.
        """
        logits = self._packed(chunks) if self.is_packed else torch.stack([self._alone(c) for c in chunks])
        logits = logits.float().cpu()
        for chunk in chunks:
            chunk.kv.tokens += chunk.tokens
        return logits

    def _packed(self, chunks: list[Chunk]) -> Tensor:
        tokens = [token for chunk in chunks for token in chunk.tokens]
        positions = [len(chunk.kv.tokens) + i for chunk in chunks for i in range(len(chunk.tokens))]
        ends = list(accumulate(len(chunk.tokens) for chunk in chunks))
        logits: Tensor = self._model(
            input_ids=torch.tensor([tokens], device=self.device),
            position_ids=torch.tensor([positions], device=self.device),
            logits_to_keep=torch.tensor(ends, device=self.device) - 1,
            use_cache=False,
            chunks=chunks,
        ).logits
        return logits[0]

    def _alone(self, chunk: Chunk) -> Tensor:
        tokens = torch.tensor([chunk.tokens], device=self.device)
        output = self._model(input_ids=tokens, use_cache=True, **(chunk.kv.native or {}))
        chunk.kv.native = {name: part for name, part in output.items() if name != "logits"}
        logits: Tensor = output.logits
        return logits[0, -1]

    def _check_halt(self, *_: object) -> None:
        if self.halt.is_set():
            raise InterruptedError("the model was shut down")


def _can_pack(model: PreTrainedModel) -> bool:
    """Whether tokens meet only in plain attention: no recurrence, convolution, sinks or latent keys."""
    config = model.config.get_text_config()
    return (
        model._supports_attention_backend
        and set(getattr(config, "layer_types", None) or ()) <= {"full_attention", "sliding_attention"}
        and not any(getattr(config, name, None) for name in ("kv_lora_rank", "num_kv_shared_layers"))
        and not any(isinstance(layer, nn.Conv1d) or hasattr(layer, "sinks") for layer in model.modules())
    )


def _context_length(config: Any) -> int:
    rope = getattr(config, "rope_parameters", None) or {}
    # Past this length, LongRoPE changes the frequencies for the whole batch and spoils every cached key.
    if rope.get("rope_type") == "longrope" and "original_max_position_embeddings" in rope:
        return int(rope["original_max_position_embeddings"])
    return int(getattr(config, "max_position_embeddings", None) or 2048)
