"""What every scorer is."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from moot.answers import answer_kinds
from moot.core.task import Kind
from moot.experiments.data.items import Item

if TYPE_CHECKING:
    from moot.tools.base import Evidence

PROSE: tuple[Kind, ...] = ("text", "short", "auto")


@dataclass(frozen=True)
class Bench:
    """What a run offers its scorers."""

    run_tests: Callable[[str, str], Awaitable["Evidence"]]  # code, tests
    rate: Callable[[Item, str], Awaitable[float | None]]  # a model's rating, from 0 to 1


class Scorer(ABC):
    kinds: ClassVar[Collection[Kind]] = answer_kinds().keys()
    binary: ClassVar[bool] = False  # every score is 0 or 1
    cheap: ClassVar[bool] = True  # False if it calls a model, so that only final answers are scored
    needs_label: ClassVar[bool] = True

    def __init__(self, name: str, kind: Kind, bench: Bench) -> None:
        self.name = name
        self.kind = kind
        self.bench = bench

    def check(self) -> None:  # noqa: B027
        """Runs before any call. Raises InputError, with the fix, if the scorer cannot work here."""

    @abstractmethod
    async def score(self, item: Item, answer: str) -> float | None:
        """From 0 to 1, or None if there is no telling: the item has no label, or a tool broke."""
