"""Answer types: how an answer is asked for, read, compared, combined and scored."""

from moot.answers.base import AnswerType
from moot.answers.extraction import equivalent, extract, read_value
from moot.answers.inference import infer_kind
from moot.answers.reading.stopping import ends_with_answer
from moot.answers.registry import answer_kind, answer_kinds, answer_type, check_kind
from moot.answers.structured import answer_type_for

__all__ = [
    "AnswerType",
    "answer_kind",
    "answer_kinds",
    "answer_type",
    "answer_type_for",
    "check_kind",
    "ends_with_answer",
    "equivalent",
    "extract",
    "infer_kind",
    "read_value",
]
