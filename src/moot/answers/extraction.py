"""The one entry point for reading a reply."""

from collections.abc import Sequence
from string import ascii_uppercase
from textwrap import dedent

from moot.answers.choice import read_choice
from moot.answers.code import read_code
from moot.answers.expression import read_expression
from moot.answers.inference import infer_kind
from moot.answers.kinds import Kind, check_kind
from moot.answers.number import read_number
from moot.answers.short import read_short
from moot.core.thinking import visible
from moot.errors import InputError

_READERS = {"number": read_number, "math": read_expression, "short": read_short, "code": read_code}


def extract(
    reply: str, kind: Kind = "auto", choices: Sequence[str] | None = None, *, truncated: bool = False
) -> str | None:
    """The reply's final answer in canonical form, or None when it gives none.

    `truncated` says that the server cut the reply at its token limit. Then only an answer that is
    explicitly marked and complete counts.
    """
    check_kind(kind)
    if not isinstance(reply, str):
        raise InputError(
            f"The reply must be a string, not {type(reply).__name__}. For a chat message, pass message.text."
        )
    _check_choices(choices)
    if kind == "auto":
        kind = "choice" if choices else infer_kind("", [reply])
    # Stripping only the first line of an indented function body would break it.
    text = visible(dedent(reply) if kind == "code" else reply)
    if not text or kind == "text":
        return text or None
    # A final newline is the proof that the last line of a truncated reply is whole.
    if reply.rstrip(" \t").endswith("\n"):
        text += "\n"
    if kind == "choice":
        return read_choice(text, choices, truncated=truncated)
    return _READERS[kind](text, truncated=truncated)


def read_value(value: object, kind: Kind, choices: Sequence[str] | None = None) -> str | None:
    """A value that is known to be an answer, such as a label or a tool's output, in canonical form."""
    return extract(f"Answer: {value}", kind, choices)


def _check_choices(choices: object) -> None:
    if choices is None:
        return
    if (
        isinstance(choices, str)
        or not isinstance(choices, Sequence)
        or not all(isinstance(c, str) for c in choices)
    ):
        raise InputError('The choices must be a list of strings, such as choices=["red", "blue"].')
    if len(choices) > len(ascii_uppercase):
        raise InputError(f"There are {len(choices)} choices and only 26 letters. Use kind='short' instead.")
