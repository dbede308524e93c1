import pytest

from moot.answers import extract


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Paris.", "Paris"),
        ("It lies on the Seine.\nAnswer: **Paris**", "Paris"),
        ('The answer is "Paris", because it is the seat of government.', "Paris"),
        ("The capital of France is Paris.", "Paris"),
        ("Paris is the capital of France.", "Paris"),
        ("**Paris** has been the capital for centuries.", "Paris"),
        ("The answer is not Lyon but Paris.", "Paris"),
        ("答案是巴黎。", "巴黎"),
        ("Answer: John F. Kennedy", "John F. Kennedy"),
        ("Answer: St. Louis (Missouri)", "St. Louis"),
        ("Answer: The Who", "The Who"),
        ("Answer: Letter from Birmingham Jail", "Letter from Birmingham Jail"),
        ("Answer: correct", "correct"),
        ("Yes, whales breathe air. They have lungs.", "Yes"),
        ("Answer: <answer>", None),
        ("Answer: Paris or Lyon", None),
        ("I don't know.", None),
        ("The city that you are looking for is the", None),
    ],
)
def test_reads_the_short_answer(reply, answer):
    assert extract(reply, "short") == answer
