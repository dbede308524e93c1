import pytest

from moot.answers import extract

COLOURS = ["red", "dark blue", "green", "blue", "pink", "grey", "white", "black", "teal", "gold"]


@pytest.mark.parametrize(
    "reply",
    [
        "C",
        "c",
        "(C)",
        "**C.**",
        "C) green",
        "(C) green\nGrass reflects it.",
        "Option C",
        "Choice: C",
        "Answer: <letter> C",
        "Answer: (A) is wrong; (C) is right",
        "Green.",
        "A careful look shows C",
        "I think it is C.",
        "I would go with C because of the grass.",
        "Answer: C",
        "answer: c",
        "Answer: (c) green",
        "Answer:\n\n**C**",
        "Answer: Option C",
        "Answer: green",
        "The answer is (C).",
        r"\boxed{\text{C}}",
        r"$\boxed{\textbf{(C)}}$",
        'Answer("C")',
        '{"answer": "C"}',
        '{"answer": "green"}',
        "答案是C。",
        "故选C",
        "The answer is not A but C.",
        "It is not A but C.",
        "The answer is A. Wait, it's C.",
        "The answer is C, not B.",
        "Answer: C. A is wrong, and B is too.",
        "The answer is C, and B is a trap.",
        "Answer: A green one, so C.",
        "Answer: I think C",
        "A is incorrect, so C is the best choice.",
        "C is correct. Grass reflects that light.",
        "So the colour of grass is green.",
        "The best fit:\n\nC. green\n\nGrass reflects it.",
        "The correct option is C. Agent 2 says the answer is B, but that is the sky.",
        "Answer: C\n\nA. red: no\nB. dark blue: no",
        "Answer: C\nThe answer is not D.",
    ],
)
def test_finds_the_choice(reply):
    assert extract(reply, "choice", COLOURS) == "C"


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("Answer: I", "I"),
        ("The answer is I because it mixes two.", "I"),
        ("The answer is A because it is warm.", "A"),
        ("Answer: dark blue", "B"),
        ("So it must be dark blue.", "B"),
        ("The answer is a blue one.", "D"),
    ],
)
def test_letters_that_are_words_and_texts_that_overlap(reply, letter):
    assert extract(reply, "choice", COLOURS) == letter


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: <letter>",
        "The answer is (X).",
        "Answer: K",
        "I am not sure.",
        "I cannot answer this.",
        "A colour is hard to name.",
        "Answer: I don't know",
        "Answer: A or B",
        "The answer is either (B) or (C).",
        "Answer: B/C",
        "Answer: B. dark blue or C. green",
        "Answer: red or green",
        'Answer("A") or Answer("B")',
        "Answer: none of the above",
        "The answer is not C.",
        "It is not green.",
        "B is wrong. Option C says that the",
        "A. red\nB. dark blue\nC. green",
        "Carrots hold vitamin C.",
        "Agent 1 says the answer is B.",
        "The answer is B. On reflection the answer is not listed.",
        "B is correct. C is correct too, I suppose. Hard.",
    ],
)
def test_never_guesses(reply):
    assert extract(reply, "choice", COLOURS) is None


@pytest.mark.parametrize(
    ("reply", "choices", "letter"),
    [
        ("Answer: D", None, "D"),
        ("Answer: 0.5", ["1/4", "1/2"], "B"),
        ("Answer: -3", ["3", "-3"], "B"),
        ("Answer: none of the above", ["1", "None of these"], "B"),
        ("Answer: (C) A and B", ["x", "y", "A and B"], "C"),
        ("Answer: E. coli", ["E. coli", "b1", "c1", "d1", "e1"], "A"),
        ("Answer: yes", ["yes", "yes"], None),
    ],
)
def test_reads_against_the_choices_given(reply, choices, letter):
    assert extract(reply, "choice", choices) == letter
