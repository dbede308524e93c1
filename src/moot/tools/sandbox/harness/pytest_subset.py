"""What `import pytest` gives in the sandbox, which has only the standard library."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from .wording import Failure


@contextmanager
def raises(expected: Any, match: str = "") -> Iterator[SimpleNamespace]:
    caught = SimpleNamespace()
    try:
        yield caught
    except expected as error:
        caught.value, caught.type = error, type(error)
        if not re.search(match, str(error)):
            raise Failure(f"got the message {str(error)!r}, expected it to match {match!r}") from None
    else:
        raise Failure(f"nothing was raised, expected {getattr(expected, '__name__', expected)}")


class approx:
    def __init__(self, expected: Any, rel: float | None = None, abs: float | None = None) -> None:
        self.expected = expected
        self.rel = rel if rel is not None else 1e-6 if abs is None else 0
        self.abs = 1e-12 if abs is None else abs

    def __eq__(self, got: object) -> bool:
        return self._near(got, self.expected)

    def _near(self, got: Any, want: Any) -> bool:
        if isinstance(want, dict):
            same_keys = isinstance(got, dict) and got.keys() == want.keys()
            return same_keys and all(self._near(got[key], want[key]) for key in want)
        if isinstance(want, list | tuple):
            return isinstance(got, list | tuple) and len(got) == len(want) and all(map(self._near, got, want))
        try:
            return bool(got == want or abs(got - want) <= max(self.rel * abs(want), self.abs) < float("inf"))
        except TypeError:
            return False

    def __repr__(self) -> str:
        return f"about {self.expected!r}"


def fail(reason: str = "") -> None:
    raise Failure(reason or "pytest.fail was called")


class _Marks:
    def parametrize(
        self, argnames: str | Sequence[str], argvalues: Iterable[Any], **_: Any
    ) -> Callable[[Any], Any]:
        names = re.findall(r"\w+", argnames) if isinstance(argnames, str) else argnames
        bare = isinstance(argnames, str) and len(names) == 1
        rows = [dict(zip(names, [row] if bare else row, strict=True)) for row in argvalues]

        def decorate(test: Any) -> Any:
            test.cases = [{**case, **row} for case in getattr(test, "cases", [{}]) for row in rows]
            return test

        return decorate

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Other marks change nothing."""
        return lambda *given, **_: given[0] if given and callable(given[0]) else lambda test: test


mark = _Marks()


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    raise Failure(f"pytest.{name} is not supported; there are raises, approx, fail and mark.parametrize")
