import pytest

from moot.answers import extract

WRITTEN = {
    "1250": [
        "$1,250.00",
        "**1250**",
        "1 250 dollars",
        r"\boxed{1{,}250}",
        r"$\$1,\!250$",
        "1.25e3",
        "１２５０",
        r"1.25 \times 10^{3}",
        "1.25 × 10³",
        "one thousand two hundred and fifty",
        "1.25 thousand",
        "€1.250,00",
        r"\boxed{1250 \text{ m}^2}",
        "about 1250 km/h",
        "x = 1250",
        "1000 + 250 = 1250",
        "`1250`",
        "<1250>",
    ],
    "0.75": [
        "3/4",
        "0.75",
        ".75",
        r"\frac{3}{4}",
        r"$\dfrac34$",
        "¾",
        "three quarters",
        "0,75",
        "6/8 of the cake",
    ],
    "-5": ["-5", "−5", "-$5", "$-5", "negative five", "-5°C", r"\(-5\)", "–5.0"],
    "2.5": ["2 1/2", "2½", r"2\frac{1}{2}", "two and a half hours", "2.5 hours (150 minutes)"],
    "1/3": ["1/3", "2/6", "one third", "0.3333333333333333"],
    "60": ["60%", r"60\%", "sixty percent", "60th", "60 minutes, or 1 hour", "60, not 50"],
    "0": ["0", "-0.0", "zero"],
    "1200000": ["$1.2 million", "12,00,000", "120万"],
}


@pytest.mark.parametrize(("value", "written"), [(v, w) for v, ways in WRITTEN.items() for w in ways])
@pytest.mark.parametrize("frame", ["{}", "We add 7 and 9.\nAnswer: {}", "The answer is {}."])
def test_equal_values_give_equal_strings(frame, value, written):
    assert extract(frame.format(written), "number") == value


@pytest.mark.parametrize(
    "reply",
    [
        "9 * 2 = 18\n#### 18",
        "9 * 2 = <<9*2=18>>18\nA: 18",
        "**Final Answer:**\n\n18",
        "**Answer**: 18 eggs in 2 days",
        "### Answer\n18",
        "The answer is:\n\\[\n18\n\\]",
        '```json\n{"reasoning": "the answer is 3", "answer": 18}\n```',
        '{"answer": "18", "why": "One could argue the answer is 3."}',
        "{'steps': 'a \"b\n c', 'final_answer': '$18'",
        '{"answer": "\\frac{36}{2}"}',
        "<answer>18</answer>",
        "所以答案是18个。",
        "答案：１８",
        "Answer: 17\nOn reflection:\nAnswer: 18",
        r"\boxed{17} was a slip; \boxed{\boxed{18}}",
        r"\boxed{18} and to check, \boxed{1",
        "Answer: 18\nAnswer: <number>",
        "Answer: 18\n\nThis answer is consistent with step 2.",
        "Answer: 18\nConfidence: 90%",
        "Answer: 18\n\nQuestion: What is 2 + 2?\nAnswer: 4",
        "The answer is 17. Wait, it should be 18.",
        "Answer: 17\nWait, that's wrong. 9 * 2 = 18. So she has 18 eggs.",
        "The answer is not 17 but 18.",
        "Answer: She starts with 9 eggs. She doubles them. So she has 18 eggs.",
        "Answer: She has 18 eggs.",
        "My answer is 18. Agent 2 says the answer is 5, but they forgot the tax.",
        "Agent 2 says the answer is 5, but I get 18.",
        "Agent 2 says 5, but she has 18 eggs.",
        "Agent 2 says the answer is 18, and I agree.",
        "I agree with Agent 1 that the answer is 18.",
        "Answer: 18\nAgent 3's answer: 5",
        "Answer: 18\n> Answer: 5",
        "The answer is 18. If the answer is 5, the sum fails.",
        "<think>The answer is 5.</think>Answer: 18",
        "She buys 9, twice. So she has 18 apples.",
        "She buys 9, twice. So she has 18 apples",
        "So she gave 18 apples to her 2-year-old.",
        "So she has 18 apples. That is a lot of fruit!",
        "So she has 18 apples. Let me know if you want 2 more examples.",
        "Therefore, after 3 days, Mr. Li has 18 apples.",
        "It takes Sam 18 hours to paint 3 walls and 2 doors.",
        "She has 18 apples because 20 - 2 = 18.",
        "She doubles them.\nThe count is 9 * 2 = 18",
        "So 3 friends eat **18** plums and feel 100% full.",
        "We get 17.6, which rounds up to 18.",
        "She has eighteen apples.",
    ],
)
def test_finds_the_final_number(reply):
    assert extract(reply, "number") == "18"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Answer: <number>",
        "Step 1 gives 12.\nAnswer: [your answer here]",
        "Step 1 gives 12.\nAnswer:",
        r"Put 1 result in \boxed{}.",
        "I cannot answer that without 2 more facts.",
        "The answer is 5. Answer: cannot be determined",
        "Answer: 5 or 6",
        "The answer is either $5 or $6.",
        "It could be 5 or 6.",
        "Answer: 5-6",
        "The answer is between 5 and 6.",
        r"$\boxed{5}$ or $\boxed{6}$",
        "Answer: x - 10",
        r"Answer: 2\sqrt{3}",
        "Answer: 1/0",
        "Answer: 1e999999999",
        "Answer: 9^99999999",
        "Answer: " + "9" * 5000,
        "She has 12 apples, and then 12 +",
        "She has 12 apples. Then she gives 3 to the",
        "She has 12 apples. Her brother takes 3 apples fr",
        "She has 12 apples. Next, we multiply by 3.",
        "The answer is 5. Wait, that's wrong.",
        "Agent 2 says the answer is 5.",
        "She has 3 cats and 4 dogs.",
        "<think>The answer is 5.",
        "No one knows.",
    ],
    ids=lambda reply: reply[:50],
)
def test_never_guesses(reply):
    assert extract(reply, "number") is None
