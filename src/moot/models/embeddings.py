"""Sentence embeddings in this process. torch and transformers are imported at first use."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from langchain_core.embeddings import Embeddings

from moot.core.loop import detached
from moot.errors import InputError
from moot.models.embedded.exclusive import loading
from moot.workspace.folders import typed_path

if TYPE_CHECKING:
    from torch import Tensor

DEFAULT_EMBEDDINGS = "sentence-transformers/all-MiniLM-L6-v2"

_POOLINGS = {
    "cls_token": "cls",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean",  # the same direction, and vectors are normalised
    "max_tokens": "max",
    "lasttoken": "lasttoken",
}
_BATCH = 32
_loaded: dict[str, "_Encoder"] = {}


class LocalEmbeddings(Embeddings):
    """Unit vectors from a sentence-transformers model, given by its Hugging Face name or its folder."""

    def __init__(self, model: str = DEFAULT_EMBEDDINGS) -> None:
        self.model = model

    def load(self) -> None:
        """Load the model, once per process. Blocks, and downloads it if need be."""
        if self.model in _loaded:
            return
        with loading("A local embedding model", "set MOOT_EMBEDDINGS=overlap"):
            if self.model not in _loaded:
                _loaded[self.model] = _open(self.model)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        if not texts:
            return []
        self.load()
        return _loaded[self.model].encode(texts)

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]

    async def aembed_documents(self, texts: list[str]) -> list[list[float]]:
        return await detached(lambda: self.embed_documents(texts))

    async def aembed_query(self, text: str) -> list[float]:
        return await detached(lambda: self.embed_query(text))


def _open(name: str) -> "_Encoder":
    from huggingface_hub import snapshot_download

    from moot.models.embedded.checkpoint import first_line, quietly

    folder = typed_path(name)
    wanted = ["*.json", "model*.safetensors", "*.txt", "*.model"]
    try:
        with quietly():
            if folder.exists() or folder.is_absolute() or name.startswith("."):
                return _Encoder(folder)
            # A model that is already here needs no network. One that fails to read may be half downloaded.
            with suppress(Exception):
                return _Encoder(_cached(name))
            return _Encoder(Path(snapshot_download(name, allow_patterns=wanted)))
    except Exception as error:
        raise InputError(
            f"Could not load the embedding model '{name}': {first_line(error)} Name a sentence-transformers "
            f"model with safetensors weights, such as {DEFAULT_EMBEDDINGS}, or its folder. "
            "The first use of a name needs the network."
        ) from error


def _cached(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, "modules.json", local_files_only=True)).parent


def _pooling(folder: Path) -> str:
    modules = json.loads((folder / "modules.json").read_bytes())
    paths = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
    if extra := set(paths) - {"Transformer", "Pooling", "Normalize"}:
        raise ValueError(f"Its {min(extra)} layer is not supported")
    config = json.loads((folder / paths["Pooling"] / "config.json").read_bytes())
    asked = [key.removeprefix("pooling_mode_") for key, on in config.items() if "pooling_mode_" in key and on]
    modes = [_POOLINGS.get(mode, mode) for mode in asked or [str(config.get("pooling_mode"))]]
    if len(modes) > 1 or modes[0] not in _POOLINGS.values():
        raise ValueError(f"Its pooling ({', '.join(modes)}) is not supported")
    return modes[0]


class _Encoder:
    def __init__(self, folder: Path) -> None:
        import torch
        from transformers import AutoModel, AutoTokenizer

        from moot.models.embedded.hardware import best_device

        self._pooling = _pooling(folder)
        options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, **options)
        loaded: Any = AutoModel.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True, **options
        )
        network, report = loaded
        # transformers fills missing weights with random numbers. The pooler's are not used.
        if missing := [key for key in report["missing_keys"] if not key.startswith("pooler.")]:
            raise ValueError(f"It lacks weights, such as {min(missing)}")
        self._network = network.to(best_device()).eval()
        settings = folder / "sentence_bert_config.json"
        trained = json.loads(settings.read_bytes()).get("max_seq_length") if settings.exists() else None
        positions = getattr(network.config, "max_position_embeddings", 512)
        self._window = trained or min(self._tokenizer.model_max_length, positions)
        self._busy = threading.Lock()  # the tokenizer keeps its truncation settings between calls

    def encode(self, texts: list[str]) -> list[list[float]]:
        import torch
        from torch.nn.functional import normalize

        with self._busy, torch.inference_mode():
            cut = self._tokenizer(
                texts, truncation=True, max_length=self._window, return_overflowing_tokens=True
            )
            chunks, owners = cut["input_ids"], cut["overflow_to_sample_mapping"]
            sums = torch.zeros(len(texts), self._network.config.hidden_size)
            # Chunks of like length go together, which saves padding.
            order = sorted(range(len(chunks)), key=lambda at: len(chunks[at]))
            for start in range(0, len(order), _BATCH):
                batch = order[start : start + _BATCH]
                for at, vector in zip(
                    batch, normalize(self._pool([chunks[at] for at in batch])).cpu(), strict=True
                ):
                    sums[owners[at]] += vector * len(chunks[at])
            vectors: list[list[float]] = normalize(sums).tolist()
            return vectors

    def _pool(self, chunks: list[list[int]]) -> "Tensor":
        import torch

        width, device = max(map(len, chunks)), self._network.device
        pad = self._tokenizer.pad_token_id or 0
        tokens = torch.tensor([chunk + [pad] * (width - len(chunk)) for chunk in chunks], device=device)
        lengths = torch.tensor([len(chunk) for chunk in chunks], device=device)
        real = torch.arange(width, device=device) < lengths[:, None]
        states: Tensor = self._network(input_ids=tokens, attention_mask=real.long()).last_hidden_state
        if self._pooling == "cls":
            return states[:, 0]
        if self._pooling == "lasttoken":
            return states[torch.arange(len(chunks)), lengths - 1]
        if self._pooling == "max":
            return states.masked_fill(~real[..., None], -torch.inf).amax(1)
        return (states * real[..., None]).sum(1) / lengths[:, None]
