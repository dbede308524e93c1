"""The kinds of answer."""

from typing import Literal, get_args

from moot.errors import InputError, suggest

Kind = Literal["auto", "number", "choice", "math", "short", "text", "code"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def check_kind(kind: object) -> None:
    if kind not in KINDS:
        raise InputError(f"Unknown answer kind {kind!r}. {suggest(kind, KINDS)}")
