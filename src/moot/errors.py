"""Errors that Moot raises on purpose. Each message names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class MootError(Exception):
    """Base of every error that Moot raises on purpose."""


class InputError(MootError, ValueError):
    """A file, name, option or question is wrong. The command exits with status 2."""


class RunError(MootError):
    """A run could not go on. The command exits with status 1."""


class EndpointError(RunError):
    """No call to this model can succeed: a wrong key, an unknown model, a spent quota."""


class CallError(RunError):
    """One call failed for good. Other calls may still succeed."""


def suggest(name: object, known: Iterable[str]) -> str:
    """The sentence that follows "unknown name": the closest match, or else what there is."""
    names = sorted(known)
    if close := get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."
