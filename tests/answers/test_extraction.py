import subprocess
import sys

import pytest

from moot.answers import ends_with_answer, extract, infer_kind
from moot.core.thinking import visible
from moot.errors import InputError


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("<think>a</think>\nb", "b"),
        ("a <think>x</think>b<think>y</think>", "a b"),
        ("a</think>b", "b"),
        ("a<think>b", ""),
        ("Use the `<think>` tag.", "Use the `<think>` tag."),
    ],
)
def test_visible(reply, shown):
    assert visible(reply) == shown


@pytest.mark.parametrize(
    ("reply", "kind", "answer"),
    [
        ("Answer: 12\nTo check, we", "number", "12"),
        ("Answer: 12\n", "number", "12"),
        (r"So \boxed{12}", "number", "12"),
        ("Answer: 12", "number", None),
        ("The answer is 12.", "number", None),
        ('{"answer": "12', "number", None),
        ("So she has 12 apples.", "number", None),
        ("The answer is (B)", "choice", "B"),
        ("The answer is A", "choice", None),
        ("Answer: New", "short", None),
        ("```python\nx = 1\n```\nThis", "code", "x = 1"),
        ("```python\nx = 1", "code", None),
        ("<think>a</think>Once upon a", "text", "Once upon a"),
    ],
)
def test_a_truncated_reply_needs_a_complete_mark(reply, kind, answer):
    assert extract(reply, kind, truncated=True) == answer


@pytest.mark.parametrize(
    ("question", "replies", "kind"),
    [
        (
            "Ann buys apples. How many has she?",
            ["She buys 3, then 9. So she has 12 apples.", "I cannot say."],
            "number",
        ),
        ("", ["She buys 3, then 9. So she has 12 apples."], "number"),
        ("", ["Answer: 12 apples", "Answer: 3/4", "Answer: Paris"], "number"),
        ("", [r"\boxed{\frac{3}{4}}"], "number"),
        ("", [r"\boxed{2\sqrt{3}}", r"\boxed{3}"], "math"),
        ("Differentiate x^2.", ["Answer: 2x"], "math"),
        ("Capital of France?", ["Answer: Paris", "It is Paris."], "short"),
        ("Which mission landed first?", ["Answer: Apollo 11"], "short"),
        ("When did it land?", ["Answer: July 20, 1969"], "short"),
        ("When does it leave?", ["Answer: 3:30 pm"], "short"),
        ("Write a function that adds.", ["```python\ndef add(a, b):\n    return a + b\n```"], "code"),
        ("What is 2 + 2?", ["```python\nprint(2 + 2)\n```\nAnswer: 4"], "number"),
        ("Write a poem about 3 cats.", ["Three cats sat\non 1 mat"], "text"),
        ("", ["Rome rose slowly. It ruled the sea for ages. The west fell in 476."], "text"),
        ("", ["Soft rain at night\nthe roof hums along\nsleep comes"], "text"),
        ("", [], "text"),
    ],
)
def test_infer_kind(question, replies, kind):
    assert infer_kind(question, replies) == infer_kind(question, replies[::-1]) == kind


def test_auto_is_choice_when_there_are_choices():
    assert extract("Answer: blue", choices=["red", "blue"]) == "B"
    assert extract("Answer: blue") == "blue"


@pytest.mark.parametrize(
    ("text", "done"),
    [
        ("6 * 7.\nAnswer: 42\n", True),
        ("6 * 7.\n**Final Answer:** B\n\n", True),
        ("<think>6 * 7</think>Answer: 42\n", True),
        ("6 * 7.\nAnswer: \\boxed{42}\n", True),
        ("It is 6 times 7. Answer: 42\n", True),
        ("6 * 7.\nAnswer: 42", False),
        ("Answer: 42\n", False),
        ("6 * 7.\nAnswer:\n", False),
        ("6 * 7.\nAnswer: <number>\n", False),
        ("6 * 7.\nAnswer: as follows:\n", False),
        ("6 * 7.\nAnswer: Let's think step by step.\n", False),
        ("<think>6 * 7.\nAnswer: 42\n", False),
        ("```\nAnswer: 42\n", False),
        ("Agent 2 wrote:\nAnswer: 42\n", False),
    ],
)
def test_ends_with_answer(text, done):
    assert ends_with_answer(text) is done


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (("1", "numbr"), "Did you mean 'number'"),
        ((None, "number"), "must be a string"),
        (("A", "choice", "red"), "list of strings"),
        (("A", "choice", ["x"] * 27), "26 letters"),
    ],
)
def test_bad_arguments_name_the_fix(arguments, fix):
    with pytest.raises(InputError, match=fix):
        extract(*arguments)


def test_importing_loads_nothing_heavy():
    script = "import sys, moot.answers; print(*{'sympy', 'pebble', 'loky', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
