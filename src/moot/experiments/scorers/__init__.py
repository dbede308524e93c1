"""Scores an answer from 0 to 1."""

from moot.experiments.scorers.base import Bench, Scorer
from moot.experiments.scorers.overlap import diversity
from moot.experiments.scorers.registry import make_scorer, scorer_names

__all__ = ["Bench", "Scorer", "diversity", "make_scorer", "scorer_names"]
