import pytest

from moot.answers import extract

ADD = "def add(a, b):\n    return a + b"
DRAFT = "def add(a, b):\n    return a - b"


def fenced(code, language="python"):
    return f"```{language}\n{code}\n```\n"


@pytest.mark.parametrize(
    "reply",
    [
        ADD,
        f"Here it is:\n\n{ADD}\n\nThis adds the two.",
        fenced(ADD, ""),
        fenced(ADD).replace("\n", "\r\n"),
        f"~~~py\n{ADD}\n~~~",
        f"```python\n{ADD}",
        f"```python\n{ADD}```",
        "1. The code:\n   ```python\n   def add(a, b):\n       return a + b\n   ```",
        fenced(DRAFT) + "Fixed:\n" + fenced(ADD),
        fenced(ADD)
        + "Use it:\n"
        + fenced("total = add(1, 2)\nprint(total)\nprint(add(3, 4))")
        + fenced("3", "text"),
        fenced(ADD) + fenced("def test_add():\n    assert add(1, 2) == 3"),
        fenced(ADD) + "Example:\n" + fenced("def demo():\n    print(add(1, 2))\n\ndemo()"),
        fenced("pip install nothing-at-all-and-a-long-name", "bash") + fenced(ADD),
        f"<think>{fenced(DRAFT)}</think>{fenced(ADD)}",
    ],
)
def test_finds_the_solution(reply):
    assert extract(reply, "code") == ADD


def test_keeps_earlier_blocks_that_the_solution_needs():
    double = "def double(a):\n    return add(a, a)"
    assert (
        extract(fenced("import os") + fenced(ADD) + fenced(double), "code")
        == f"import os\n\n{ADD}\n\n{double}"
    )


def test_a_bare_function_body_keeps_its_shape():
    assert extract("    total = a + b\n    return total\n", "code") == "total = a + b\nreturn total"


def test_a_program_may_mention_think_tags():
    code = 'def strip(text):\n    return text.split("</think>")[-1]'
    assert extract(fenced(code), "code") == code


@pytest.mark.parametrize(
    "reply", ["Sorry", "I cannot write that.", "Answer: unknown", "```python\ndef add(a,"]
)
def test_prose_and_stumps_are_not_programs(reply):
    assert extract(reply, "code") is None
