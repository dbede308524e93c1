"""COMET and BLEURT: plug-ins that score a translation with a trained model."""

import math
import os
import threading
from abc import abstractmethod
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from moot.core.loop import detached
from moot.errors import InputError, RunError
from moot.experiments.data.items import Item
from moot.experiments.scorers.base import PROSE, Scorer

# A model is loaded once, and neither package says that it can predict in two threads.
_TURN = threading.Lock()


class Learned(Scorer):
    kinds = PROSE
    cheap = False

    @abstractmethod
    def predict(self, source: str, answer: str, reference: str) -> float: ...

    async def score(self, item: Item, answer: str) -> float | None:
        if (reference := item.gold) is None:
            return None

        def work() -> float:
            with _TURN:
                return float(self.predict(item.columns.get("source", item.question), answer, reference))

        try:
            value = await detached(work)
        except Exception as error:
            raise RunError(f"The scorer '{self.name}' could not load or run its model: {error}") from error
        # Both are regressions, which now and then step outside their scale.
        return None if math.isnan(value) else min(1.0, max(0.0, value))


class Comet(Learned):
    def check(self) -> None:
        if find_spec("comet") is None:
            raise InputError("The scorer 'comet' needs its package: pip install unbabel-comet")

    def predict(self, source: str, answer: str, reference: str) -> float:
        model = _comet(os.environ.get("MOOT_COMET_MODEL", "Unbabel/wmt22-comet-da"))
        sample = {"src": source, "mt": answer, "ref": reference}
        return float(model.predict([sample], batch_size=1, gpus=0, progress_bar=False).scores[0])


class Bleurt(Learned):
    def check(self) -> None:
        if find_spec("bleurt") is None:
            raise InputError(
                "The scorer 'bleurt' needs its package: pip install git+https://github.com/google-research/bleurt.git"
            )
        # With no checkpoint the package falls back on a toy one, whose scores mean nothing.
        if not (folder := os.environ.get("MOOT_BLEURT_CHECKPOINT")) or not Path(folder).is_dir():
            raise InputError("Set MOOT_BLEURT_CHECKPOINT to the folder of a checkpoint, such as BLEURT-20.")

    def predict(self, source: str, answer: str, reference: str) -> float:
        model = _bleurt(os.environ["MOOT_BLEURT_CHECKPOINT"])
        return float(model.score(references=[reference], candidates=[answer])[0])


@cache
def _comet(name: str) -> Any:
    from comet import download_model, load_from_checkpoint

    return load_from_checkpoint(name if Path(name).is_file() else download_model(name))


@cache
def _bleurt(checkpoint: str) -> Any:
    from bleurt.score import BleurtScorer

    return BleurtScorer(checkpoint)
