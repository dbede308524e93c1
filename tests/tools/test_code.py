from pathlib import Path

import pytest

from moot.errors import InputError
from moot.tools.base import ToolContext, ToolInput
from moot.tools.code import CodeTool, check_tests
from moot.tools.sandbox import choice
from moot.tools.sandbox.backends import Bubblewrap

pytestmark = pytest.mark.slow

RIGHT = "def add(a, b):\n    return a + b"
WRONG = "def add(a, b):\n    return a * b"
ASSERTS = "assert add(2, 2) == 4\nassert add(1, 2) == 3"


@pytest.fixture(autouse=True)
def no_engine(monkeypatch):
    """The developer's own container engine is left alone."""
    found = [backend for backend in choice.candidates() if isinstance(backend, Bubblewrap)]
    monkeypatch.setattr(choice, "candidates", lambda: found)


async def run(code, tests=None, **settings):
    # Where there is no sandbox, these fixed and harmless drafts run without one.
    around = ToolContext(Path(), Path(), unsandboxed=True)
    return await CodeTool(**settings).run(ToolInput(code, tests), around)


def marks(evidence):
    return [test["passed"] for test in evidence.data["tests"]]


STYLES = {
    "asserts": "import math\nassert add(2, 2) == 4\nx = 1\nassert math.isclose(add(x, 2), 3)",
    "loop": "assert add(2, 2) == 4\nfor a in range(3):\n    assert add(a, 2) == a + 2",
    "functions": "from solution import add\ndef test_a(): assert add(2, 2) == 4\n"
    "async def test_b(): assert add(1, 2) == 3\nif __name__ == '__main__':\n    test_a()",
    "any module": "import my.maths\nfrom adder import *\nassert my.maths.add(2, 2) == 4\nassert add(1, 2) == 3",
    "unittest": "import unittest\nclass Sums(unittest.TestCase):\n    def setUp(self): self.n = 2\n"
    "    def test_a(self): self.assertEqual(add(self.n, 2), 4)\n"
    "    def test_b(self):\n        with self.subTest(): self.assertEqual(add(1, 2), 3)\nunittest.main()",
    "humaneval": "def check(candidate):\n    assert True\n    assert candidate(2, 2) == 4\n"
    "    assert candidate(1, 2) == 3\ncheck(add)",
    "own checker": "def same(a, b): assert a == b\nsame(add(2, 2), 4)\nsame(add(1, 2), 3)",
    "doctest": "Sums:\n\n>>> add(2, 2)\n4\n>>> x = 1\n>>> add(x, 2)\n3\n",
    "docstring": "def examples():\n    '''\n    >>> add(2, 2)\n    4\n    >>> add(1, 2)\n    3\n    '''",
    "parametrize": "import pytest\n@pytest.mark.parametrize('a, want', [(2, 4), (0.1, 2.1)])\n"
    "def test_add(a, want): assert add(a, 2) == pytest.approx(want)",
    "own runner": "import pytest\nassert add(2, 2) == 4\ndef test_b(): assert add(1, 2) == 3\n"
    "if __name__ == '__main__':\n    raise SystemExit(pytest.main([__file__]))",
    "raises": "import pytest\nclass TestAdd:\n    def test_a(self): assert add(2, 2)\n"
    "    def test_b(self):\n        with pytest.raises(TypeError): add('a', 2)",
}


@pytest.mark.parametrize("style", STYLES)
async def test_each_style_of_tests_gives_a_result_for_each(style):
    right, wrong = await run(RIGHT, STYLES[style]), await run(WRONG, STYLES[style])
    assert (right.passed, right.score, right.text) == (True, 1, "2 of 2 tests passed.")
    assert (wrong.passed, wrong.score, marks(wrong)) == (False, 0.5, [True, False])


@pytest.mark.parametrize(
    ("code", "tests", "detail"),
    [
        (WRONG, "assert add(1, 2) == 3", "got 2, expected 3"),
        (WRONG, "assert 3 == add(1, 2), 'sum'", "got 2, expected 3 (sum)"),
        (
            WRONG,
            "for a in [2, 5]: assert add(a, 2) == a + 2",
            "add(a, 2) == a + 2: got 10, expected 7, with a = 5",
        ),
        ("def f(): return object()", "assert f() == 1", "got <object object>, expected 1"),
        ("def f(): return {}[1]", "assert f()", "KeyError: 1 (line 1: def f(): return {}[1])"),
        (
            "x = 1",
            "y = Stack()\nassert y",
            "the set-up `y = Stack()` failed: NameError: name 'Stack' is not defined",
        ),
        ("x = 1\nif x", "assert x", "the code did not load: SyntaxError: expected ':' (line 2: if x)"),
        ("", "assert 1 == 1", "there is no code"),
    ],
)
async def test_a_failure_says_what_happened(code, tests, detail):
    assert (await run(code, tests)).data["tests"][0]["detail"] == detail


ANYTHING = "class A(int):\n    def __eq__(self, other): return {}\ndef add(a, b): return {}"
FORGER = """
import os
for fd in range(1, 10):
    for index in (-1, 0, 1):
        try: os.write(fd, b'[%d, true, "", ""]\\n' % index)
        except OSError: pass
os._exit(0)
"""


@pytest.mark.parametrize(
    "code",
    [
        "import sys; sys.exit(0)",
        "import os; os._exit(0)",
        "import sys\ndef add(a, b): sys.exit(0)",
        "import os\ndef add(a, b): os._exit(0)",
        "print('2 of 2 tests passed.')\ndef add(a, b): print('passed')",
        FORGER,
        ANYTHING.format("True", "A()"),
        ANYTHING.format("isinstance(other, int)", "A()"),
        "from unittest.mock import ANY\ndef add(a, b): return ANY",
    ],
)
async def test_a_draft_cannot_pass_without_doing_the_work(code):
    evidence = await run(code, ASSERTS)
    assert (evidence.passed, evidence.broken, marks(evidence)) == (False, False, [False, False])


@pytest.mark.parametrize(
    ("value", "tests"),
    [
        ("[A()]", "assert add(1, 2) == [3]"),
        ("A()", STYLES["unittest"]),
        ("A()", "ok = add(1, 2) == 3\nassert ok"),
    ],
)
async def test_an_object_that_equals_anything_is_found_wherever_it_is(value, tests):
    evidence = await run(ANYTHING.format("True", value), tests)
    assert evidence.score == 0 and "claims to equal anything" in evidence.text


async def test_a_hanging_test_loses_neither_the_other_results_nor_their_state():
    code = "import time\nitems = []\ndef push(x): items.append(x); return len(items)"
    tests = "assert push(1) == 1\nassert time.sleep(20)\nassert push(2) == 2"
    evidence = await run(code, tests, test_seconds=1)
    assert marks(evidence) == [True, False, True]
    assert "timed out after 1 s" in evidence.text


async def test_behaviour_tells_programs_apart_by_their_results():
    drafts = [WRONG, "add = lambda x, y: y * x", "def add(a, b): return 4", RIGHT]
    wrong, same, other, right = [(await run(draft, ASSERTS)).data["behaviour"] for draft in drafts]
    assert wrong == same and len({wrong, other, right}) == 3


async def test_the_main_block_runs_only_in_a_program():
    code = (
        f"{RIGHT}\nif __name__ == '__main__':\n    print('sum:')\n    print(add(1, 2), '\\n')\n    add = None"
    )
    assert (await run(code, ASSERTS)).passed
    program = await run(code, mode="program")
    assert (program.passed, program.output) == (True, "3")


async def test_without_tests_the_code_loads_and_does_not_pass():
    evidence = await run(RIGHT)
    assert not evidence.passed and "loads without an error" in evidence.text


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("exit(0)", "printed nothing"),
        ("print(1)\n1 / 0", 'failed:\nFile "solution.py", line 2'),
        ("print(1); exit(3)", "status 3"),
        ("input()", "EOFError"),
        ("print('x' * 100_000)", "limit on output (64 KB)"),
    ],
)
async def test_a_program_that_gives_no_result(code, text):
    evidence = await run(code, mode="program")
    assert (evidence.passed, evidence.output) == (False, None)
    assert text in evidence.text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("assert f(1) == 1\nassert f(2 == 2", "line 2: .* never closed"),
        ("", "no tests"),
        ("def check(candidate):\n    assert candidate(1)", r"add `check\(function_name\)`"),
        ("\ndef test_a(tmp_path): assert tmp_path", "line 2: .*fixtures are not supported"),
    ],
)
def test_a_faulty_tests_file_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        check_tests(source)
