"""Errors that Moot raises on purpose. Each message names the cause and the fix."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches


class MootError(Exception):
    """Base of every error that Moot raises on purpose."""


class InputError(MootError, ValueError):
    """A file, name, option or question is wrong. The command exits with status 2."""


class RunError(MootError):
    """A run could not go on. The command exits with status 1."""


class EndpointError(InputError):
    """No call to this model can succeed: a dead address, a wrong key, an unknown model, a spent quota."""


class CallError(RunError):
    """One call failed for good. Other calls may still succeed."""


class ContextOverflow(CallError):
    """The request does not fit the model's context."""


class BudgetError(RunError):
    """A call was not sent, because it would overrun the budget."""


@dataclass(frozen=True)
class Problem:
    """One fault in a file, and the graph node that has it, if any."""

    file: str
    line: int
    message: str
    node: str | None = None
    through: str | None = field(default=None, compare=False)  # the outermost graph's node that leads to it

    def __str__(self) -> str:
        node = f"node '{self.node}': " if self.node else ""
        return f"{self.file}:{self.line}: {node}{self.message}"


class FileError(InputError):
    """Everything that is wrong with a file and the files that it names."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = list(dict.fromkeys(problems))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def suggest(name: object, known: Iterable[str]) -> str:
    """The sentence that follows "unknown name": the closest match, or else what there is."""
    names = sorted(known)
    if close := get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."
