import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.answers import equivalent, symbolic
from moot.errors import InputError


@pytest.mark.parametrize(
    ("a", "b", "kind", "same"),
    [
        ("1250", "1,250", "number", True),
        ("0.75", "3/4", "number", True),
        ("18", "9 * 2 = 18\n#### 18", "number", True),
        ("0.33", "1/3", "number", False),
        ("5", "-5", "number", False),
        ("5", ".5", "number", False),
        ("5", "$.5", "number", False),
        ("B", "(b)", "choice", True),
        ("Z", "z", "choice", True),
        ("B", "C", "choice", False),
        ("paris", "Paris.", "short", True),
        ("The Beatles", "beatles", "short", True),
        ("São Paulo", "Sao Paulo", "short", True),
        ("U.S.A.", "USA", "short", True),
        ("three", "3", "short", True),
        ("C++", "C", "short", False),
        ("vitamin A", "vitamin", "short", False),
        ("काम", "कम", "short", False),
        ("One  two", "one two", "text", True),
        ("x = (1)  # one", "x=1", "code", True),
        ("x = 1", "x = 2", "code", False),
        (r"\frac{1}{2}", "0.5", "math", True),
        (r"\sqrt{8}", r"$2\sqrt2$", "math", True),
        ("x^2-1", "(x-1)(x+1)", "math", True),
        ("sqrt(2)/2", r"\frac{1}{\sqrt{2}}", "math", True),
        ("2π", r"2\pi", "math", True),
        ("x = 3", "3", "math", True),
        ("1,2", "2, 1", "math", True),
        (r"5\text{ cm}", "5", "math", True),
        (r"90^\circ", "90", "math", True),
        ("(1,2)", "(2,1)", "math", False),
        ("[0,1)", "[0,1]", "math", False),
        ("3m", "3", "math", False),
        ("listen", "silent", "math", False),
    ],
)
def test_equivalent_both_ways(a, b, kind, same):
    assert equivalent(a, b, kind) is equivalent(b, a, kind) is same


def test_none_is_not_an_answer():
    with pytest.raises(InputError, match="Leave out None"):
        equivalent("1", None, "number")


@pytest.mark.slow
def test_a_runaway_comparison_is_killed_and_the_next_one_works(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(symbolic, "TIMEOUT_SECONDS", 0.3)
        assert not equivalent("9^{9^{9^{9}}}+1", "5", "math")
    assert equivalent("y+y", "2y", "math")


async def test_works_in_an_event_loop_and_from_threads():
    assert equivalent("z+z", "2z", "math")
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(lambda n: equivalent(f"{n}x+x", f"{n + 1}x", "math"), range(2, 10)))


@pytest.mark.slow
def test_an_unguarded_script_runs_once_and_exits_quietly(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from moot.answers import equivalent\nprint('ran')\nprint(equivalent('x+x', '2x', 'math'))"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["ran", "True"], "")


def test_an_answer_is_never_run_as_python(tmp_path):
    target = tmp_path / "made"
    program = f"open('{target}', 'w')"
    for answer in (program, rf"\text{{{program}}}", f"1+{program}"):
        assert not equivalent(answer, "2", "math")
    assert not target.exists()
