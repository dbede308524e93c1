"""Reads the answer out of a model's reply, and says when two answers are the same."""

from moot.answers.equivalence import equivalent
from moot.answers.extraction import extract, read_value
from moot.answers.inference import infer_kind
from moot.answers.kinds import KINDS, Kind
from moot.answers.markup import well_formed
from moot.answers.stopping import ends_with_answer
from moot.core.thinking import visible

__all__ = [
    "KINDS",
    "Kind",
    "ends_with_answer",
    "equivalent",
    "extract",
    "infer_kind",
    "read_value",
    "visible",
    "well_formed",
]
