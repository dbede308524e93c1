"""How alike two texts are: by embeddings, or by word overlap where there are none."""

import logging
import math
import threading
from collections.abc import Callable, Sequence

from langchain_core.embeddings import Embeddings

from moot.errors import InputError
from moot.voting import overlap

log = logging.getLogger("moot")

OVERLAP = "overlap"


class Similarity:
    def __init__(self, chosen: str | Embeddings | None) -> None:
        self._chosen = chosen
        self.set_up = chosen not in (None, OVERLAP)
        self._lock = threading.Lock()

    def embeddings(self) -> Embeddings | None:
        """Loads the model on first use. Only the default may be missing: a chosen one must load."""
        with self._lock:
            if not isinstance(self._chosen, Embeddings) and self._chosen != OVERLAP:
                from moot.models.embeddings import LocalEmbeddings

                model = LocalEmbeddings(model=self._chosen) if self._chosen else LocalEmbeddings()
                try:
                    model.load()
                    self._chosen = model
                except InputError as error:
                    if self.set_up:
                        raise
                    log.warning("Texts are compared by their words, without embeddings. %s", error)
                    self._chosen = OVERLAP
            return self._chosen if isinstance(self._chosen, Embeddings) else None

    def over(self, texts: Sequence[str]) -> Callable[[str, str], float]:
        """A measure for any two of these texts. It blocks while it embeds them."""
        distinct = list(dict.fromkeys(texts))
        if len(distinct) < 2 or (model := self.embeddings()) is None:
            return overlap
        vectors = dict(zip(distinct, model.embed_documents(distinct), strict=True))

        def cosine(a: str, b: str) -> float:
            lengths = math.hypot(*vectors[a]) * math.hypot(*vectors[b])
            return (
                sum(x * y for x, y in zip(vectors[a], vectors[b], strict=True)) / lengths if lengths else 0.0
            )

        return cosine
