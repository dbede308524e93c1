"""Questions to run, as every data source gives them."""

from dataclasses import dataclass, field

from moot.core.task import Kind


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    question: str
    choices: list[str] = field(default_factory=list)
    gold: str | None = (
        None  # as `moot.extract` would give it: a letter for a choice, the reference for a text
    )
    tests: str | None = None  # the agents see these
    hidden_tests: str | None = None  # for scoring only
    stub: str | None = None  # the start of a program, which a reply may complete and not repeat
    columns: dict[str, str] = field(default_factory=dict)  # the rest of its row, to split results by

    @property
    def labelled(self) -> bool:
        return self.gold is not None or self.hidden_tests is not None


@dataclass(frozen=True)
class Dataset:
    name: str
    kind: Kind  # `auto` only if there are no labels and no choices to tell by
    items: list[Item]
    scorers: list[str]  # the usual ones for it, the main one first
    credit: str = ""  # who wrote and labelled it
