"""Says whether two answers are the same."""

import re
from functools import lru_cache

from moot.answers.choice import read_choice
from moot.answers.code import same_program
from moot.answers.kinds import Kind, check_kind
from moot.answers.marks import LONGEST
from moot.answers.markup import unstyled
from moot.answers.number import bare_number, read_number
from moot.answers.short import short_key
from moot.answers.symbolic import same_value
from moot.errors import InputError

_EVERY_LETTER = [""] * 26
_SHORT = 200
_SURE = ("number", "choice", "short")  # comparing mathematics can time out, which is not worth remembering
_LAYOUT = re.compile(r"\\(?:left|right|displaystyle)\b|\\[,;:! ]|\s")


def equivalent(a: str, b: str, kind: Kind) -> bool:
    """Whether two extracted answers agree. Either may also be a data set's raw label."""
    check_kind(kind)
    if not (isinstance(a, str) and isinstance(b, str)):
        raise InputError("Answers are compared as strings. Leave out None, and pass a number as str(number).")
    if a.strip() == b.strip():
        return True
    # The same few answers meet again and again, in every round's count.
    return (_remembered if len(a) + len(b) <= _SHORT and kind in _SURE else _compare)(a, b, kind)


def _compare(a: str, b: str, kind: Kind) -> bool:
    if kind == "code":
        return same_program(a, b)
    if kind == "text":
        return a.casefold().split() == b.casefold().split()
    if kind == "choice":
        first, second = (read_choice(text, _EVERY_LETTER, truncated=False) for text in (a, b))
        return first is not None and first == second
    if kind == "number":
        first, second = (bare_number(text) or read_number(text, truncated=False) for text in (a, b))
        return first is not None and first == second
    if max(len(a), len(b)) > LONGEST:
        return False
    # In mathematics "1,2" is a list, not a decimal.
    if not re.search(r",\d\d?(?!\d)", a + " " + b):
        first, second = bare_number(a), bare_number(b)
        if first and second and (first == second or "%" not in a + b):
            return first == second
    if kind == "math" or (kind == "auto" and "\\" in a + b):
        return _same_expression(a, b)
    return short_key(a) == short_key(b)


_remembered = lru_cache(maxsize=4096)(_compare)


def _same_expression(a: str, b: str) -> bool:
    a, b = (re.sub(r"^\\[(\[]|\\[)\]]$|(?<!\\)\$", "", text.strip().rstrip(".")) for text in (a, b))
    first, second = (_LAYOUT.sub("", unstyled(text)) for text in (a, b))
    if first == second and not re.search(r"\d \d", a + "," + b):
        return True
    # math-verify reads a word as a product of letters, which would make anagrams equal.
    if all(re.fullmatch(r"[A-Za-z]{4,}", text) for text in (first, second)):
        return first.lower() == second.lower()
    return same_value(*sorted((a, b)))
