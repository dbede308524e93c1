"""One piece of a tests file."""

from typing import Literal, NamedTuple


class Step(NamedTuple):
    kind: Literal["code", "call", "example"]
    source: str  # a statement, the dotted name of a test, or a doctest example
    name: str = ""  # empty for set-up
    case: int | None = None  # one row of a parametrized test
