import pytest

from moot.answers import extract


@pytest.mark.parametrize(
    ("reply", "latex"),
    [
        (r"So $\boxed{\dfrac{\sqrt{3}}{2}}$.", r"\frac{\sqrt{3}}{2}"),
        (r"\boxed{1} no: \boxed{\boxed{x^{2}}}", "x^{2}"),
        (r"\boxed{\{1, 2\}}", r"\{1, 2\}"),
        (r"\boxed{2x} and then \boxed{\frac{1}{", "2x"),
        (r"The roots are $\boxed{1}$ and $\boxed{-2}$.", "1, -2"),
        (r"Answer: $2\pi$.", r"2\pi"),
        (r"The final answer is \(x + 1\). I hope it is correct.", "x + 1"),
        ("The answer is:\n$$\n\\sqrt{2}\n$$", r"\sqrt{2}"),
        ("Answer: (1, 2]", "(1, 2]"),
        ("Answer: **3*x**", "3*x"),
        ("Answer: x**2 + 1", "x^2 + 1"),
        ("Answer: 12 apples", "12"),
        ("Answer: 5!", "5!"),
        (r"Therefore the area is $A = 4\pi$.", r"4\pi"),
        ("So the derivative is 2x + 3.", "2x + 3"),
        (r"\boxed{\text{even}}", r"\text{even}"),
        (r"\boxed{1} or \boxed{2}", None),
        (r"The answer is $x$ or $y$.", None),
        (r"Answer: \boxed{}", None),
        (r"Answer: \boxed{<answer>}", None),
        (r"Answer: \boxed{\frac{1}{2", None),
        (r"We expand $x^2$ and get $x^2 +", None),
        ("I cannot solve $x^5 = x + 1$.", None),
    ],
)
def test_reads_the_final_expression(reply, latex):
    assert extract(reply, "math") == latex
