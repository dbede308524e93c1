"""Loads the draft, and performs each step of the tests against it."""

import builtins
import random
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import CoroutineType, ModuleType
from typing import Any

from . import pytest_subset
from .assertions import Witness, instrument
from .steps import Step
from .wording import Failure, describe, tidy

LOAD = -1  # the index under which loading the draft is reported


def perform(code: str, steps: list[Step], skipped: set[int]) -> Iterator[tuple[int, bool, str, str]]:
    """Yields the index, whether it passed, why not, and a digest of the values that were checked."""
    witness = Witness(allow_any=any(re.search(r"\bANY\b", step.source) for step in steps))
    draft, tests = ModuleType("solution"), ModuleType("tests")
    sys.modules.update(solution=draft, tests=tests)

    def attempt(index: int, action: Callable[[], None]) -> tuple[int, bool, str, str]:
        witness.reset()
        random.seed(index)
        try:
            action()
        except BaseException as error:
            return index, False, describe(error, code), witness.digest()
        return index, not witness.cheat, witness.cheat, witness.digest()

    def find(name: str, *arguments: Any, **options: Any) -> ModuleType:
        if name == "pytest":
            return pytest_subset
        try:
            return __import__(name, *arguments, **options)
        except ImportError:
            if name.partition(".")[0] in sys.stdlib_module_names:
                raise
            if len(arguments) > 2 and not arguments[2]:  # `import a.b` looks b up in a
                for part in name.split(".")[1:]:
                    setattr(draft, part, draft)
            return draft

    def load() -> None:
        own = {**vars(builtins), "__import__": find, "__witness__": witness}
        draft.__file__ = tests.__file__ = str(Path("solution.py").absolute())
        exec(compile(code, "solution.py", "exec"), vars(draft))
        vars(tests).update({name: value for name, value in vars(draft).items() if not name.startswith("__")})
        vars(tests)["__builtins__"] = own

    yield attempt(LOAD, load)
    for index, step in enumerate(steps):
        if index not in skipped:
            yield attempt(index, partial(KINDS[step.kind], step, vars(tests), witness))


def statement(step: Step, names: dict[str, Any], witness: Witness) -> None:
    exec(instrument(step.source), names)


def call(step: Step, names: dict[str, Any], witness: Witness) -> None:
    first, _, method = step.source.partition(".")
    if method and hasattr(names[first], "assertEqual"):
        return unit_test(names[first](method), witness)
    owner = names[first]() if method else None
    function = getattr(owner, method) if method else names[first]
    cases = getattr(function, "cases", [{}])
    if not cases:
        raise Failure("it has no cases")
    for case in cases if step.case is None else [cases[step.case]]:
        hook(owner, "setup_method", function)
        try:
            result = function(**case)
            if isinstance(result, CoroutineType):
                import asyncio

                asyncio.run(result)
            elif result is False or hasattr(result, "__next__"):
                raise Failure("the test returned False or yielded; it should assert")
        finally:
            hook(owner, "teardown_method", function)
    return None


def hook(owner: object, name: str, test: object) -> None:
    if method := getattr(owner, name, None):
        method(*[test][: method.__code__.co_argcount - 1])


def unit_test(case: Any, witness: Witness) -> None:
    import unittest  # slow, and most tests do without it

    errors: list[BaseException] = []

    class Result(unittest.TestResult):
        def addError(self, test: Any, err: Any) -> None:
            errors.append(err[1])

        addFailure = addError

        def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
            if err:
                self.addError(test, err)

    for name in dir(unittest.TestCase):
        if name.startswith("assert") and not name.startswith(("assertRaises", "assertWarns")):
            setattr(case, name, witness.watching(getattr(case, name)))
    result = unittest.TestSuite([case]).run(Result())
    if errors:
        raise errors[0]
    if result.skipped or result.testsRun != 1 or not result.wasSuccessful():
        raise Failure("it was skipped, or passed when marked to fail")


def example(step: Step, names: dict[str, Any], witness: Witness) -> None:
    import doctest

    class Runner(doctest.DocTestRunner):
        def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
            got = got.strip().splitlines()[-1] if got.startswith("Traceback") else got.strip()
            raise Failure(f"got {tidy(got) or 'nothing'}, expected {tidy(example.want.strip())}")

        def report_unexpected_exception(self, out: Any, test: Any, example: Any, exc_info: Any) -> None:
            raise exc_info[1]

    test = doctest.DocTestParser().get_doctest(step.source, {}, "tests", None, 0)
    test.globs = names
    Runner(verbose=False).run(test, clear_globs=False)


KINDS = {"code": statement, "call": call, "example": example}
