"""Where the model runs, and how much memory its keys and values may take."""

import os

import torch


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def best_dtype(device: torch.device) -> torch.dtype | str:
    if device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16
    # On a CPU the file is mapped as it is and converted a layer at a time, which keeps the peak low.
    return "auto"


def cache_bytes(device: torch.device) -> int:
    """Half of what is free on a CUDA device once the model is there; else a quarter of RAM."""
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0] // 2
    if not hasattr(os, "sysconf"):
        return 2 * 2**30
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4
