"""Sentence embeddings in this process. sentence-transformers is imported at first use."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from langchain_core.embeddings import Embeddings

from moot.core.loop import detached
from moot.errors import InputError
from moot.models.embedded.exclusive import loading
from moot.workspace.folders import typed_path

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

DEFAULT_EMBEDDINGS = "sentence-transformers/all-MiniLM-L6-v2"

_loaded: dict[str, "SentenceTransformer"] = {}
_encoding = threading.Lock()  # a tokenizer keeps its truncation settings between calls


def _open(name: str) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer

    from moot.models.embedded.checkpoint import first_line, quietly

    folder = typed_path(name)
    options: Any = {"trust_remote_code": False, "model_kwargs": {"use_safetensors": True}}
    try:
        with quietly():
            if folder.exists() or folder.is_absolute() or name.startswith("."):
                return SentenceTransformer(str(folder.resolve()), local_files_only=True, **options)
            with suppress(Exception):  # a model that is already here needs no network
                return SentenceTransformer(name, local_files_only=True, **options)
            return SentenceTransformer(name, **options)
    except Exception as error:
        raise InputError(
            f"Could not load the embedding model '{name}': {first_line(error)} Name a sentence-transformers "
            f"model with safetensors weights, such as {DEFAULT_EMBEDDINGS}, or its folder. "
            "The first use of a name needs the network."
        ) from error


def _pieces(model: "SentenceTransformer", text: str) -> list[tuple[str, int]]:
    """A text in pieces that each fit the model, which would drop the rest, and their lengths in tokens."""
    cut = model.tokenizer(
        text,
        truncation=True,
        max_length=model.max_seq_length,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    spans = [[span for span in offsets if span[1]] or [(0, 0)] for offsets in cut["offset_mapping"]]
    return [(text[tokens[0][0] : tokens[-1][1]], len(tokens)) for tokens in spans]


class LocalEmbeddings(Embeddings):
    """Unit vectors from a sentence-transformers model, given by its Hugging Face name or its folder."""

    def __init__(self, model: str = DEFAULT_EMBEDDINGS) -> None:
        self.model = model

    def load(self) -> "SentenceTransformer":
        """Load the model, once per process. Blocks, and downloads it if need be."""
        if self.model not in _loaded:
            with loading("A local embedding model", "set MOOT_EMBEDDINGS=overlap"):
                if self.model not in _loaded:
                    _loaded[self.model] = _open(self.model)
        return _loaded[self.model]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        """A long text gets the mean of its pieces."""
        import numpy as np

        if not texts:
            return []
        model = self.load()
        with _encoding:
            pieces = [_pieces(model, text) for text in texts]
            flat = [piece for own in pieces for piece, _ in own]
            vectors = iter(model.encode(flat, normalize_embeddings=True, show_progress_bar=False))
        sums = np.array([sum(length * next(vectors) for _, length in own) for own in pieces])
        units: list[list[float]] = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).tolist()
        return units

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]

    async def aembed_documents(self, texts: list[str]) -> list[list[float]]:
        return await detached(lambda: self.embed_documents(texts))

    async def aembed_query(self, text: str) -> list[float]:
        return await detached(lambda: self.embed_query(text))
