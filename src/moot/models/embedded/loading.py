"""Puts a model together from its name."""

import torch

from moot.errors import InputError
from moot.models.embedded.checkpoint import read_checkpoint
from moot.models.embedded.codec import Codec
from moot.models.embedded.hardware import best_device, best_dtype, cache_bytes
from moot.models.embedded.int8 import best_engine
from moot.models.embedded.network import Network
from moot.models.embedded.scheduler import Scheduler


def load_scheduler(name: str) -> Scheduler:
    device = best_device()
    model, tokenizer = read_checkpoint(name, best_dtype(device))
    ends = model.generation_config.eos_token_id
    codec = Codec(tokenizer, ends if isinstance(ends, list) else [ends])
    try:
        network = Network(model, device, best_engine() if device.type == "cpu" else None)
    except torch.OutOfMemoryError as error:
        raise InputError(
            f"'{name}' does not fit in the GPU's free memory. Use a smaller model, "
            "or set CUDA_VISIBLE_DEVICES= to run on the CPU."
        ) from error
    return Scheduler(network, codec, cache_bytes(device))
