import pytest
from scripted import in_turn

from moot.answers.verdicts import read_severity

DRAFTS = [
    f"{words}\nAnswer: {n}" for n, words in enumerate(["one way", "another road", "third idea", "last go"])
]
MAJOR, MINOR = "Step two is wrong.\nSeverity: major", "Fine.\nSeverity: minor"


def test_refine_stops_on_a_minor_critique(ask, server):
    server.script = in_turn(DRAFTS[0], MAJOR, DRAFTS[1], MINOR)
    result = ask("refine")
    assert (result.answer, result.calls, result.stop_reason) == ("1", 4, "minor")
    draft, critic, rewrite, second = server.seen
    assert [message["role"] for message in critic.messages] == ["system", "user"]
    assert DRAFTS[0] in critic.last
    assert rewrite.messages[:2] == draft.messages
    assert MAJOR in rewrite.last
    assert DRAFTS[1] in second.last
    assert DRAFTS[0] not in second.text


def test_refine_stops_after_three_rounds_and_labels_an_unreadable_severity(ask, server):
    server.script = in_turn(DRAFTS[0], MAJOR, DRAFTS[1], "Hmm.", DRAFTS[2], MAJOR, DRAFTS[3])
    result = ask("refine")
    assert (result.answer, result.calls, result.stop_reason) == ("3", 7, "rounds")
    assert [turn["index"] for turn in result.turns if "fallback" in turn["flags"]] == [0]
    assert result.turns[3]["flags"] == ["fallback"]


def test_refine_stops_when_the_draft_has_settled_but_not_if_the_answer_moved(ask, server):
    body = " ".join(f"word{n}" for n in range(80))
    server.script = in_turn(
        f"{body}\nAnswer: 1", MAJOR, f"{body}\nAnswer: 2", MAJOR, f"{body} too\nAnswer: 2"
    )
    result = ask("refine")
    assert (result.calls, result.stop_reason) == (5, "settled")


def test_a_critique_whose_exits_meet_asks_for_no_severity_and_can_change_focus(ask, server, write):
    write(
        "graphs/own.yaml",
        """
        nodes:
          draft: {kind: generate, next: more}
          more: {kind: repeat, times: 3, next: {again: look}}
          look: {kind: critique, isolated: false, focus: [logic, style], next: fix}
          fix: {kind: revise, next: more}
        """,
    )
    ask("own")
    assert [len(seen.messages) for seen in server.seen] == [2, 4, 6, 8, 10, 12, 14]
    assert not any("Severity" in seen.text for seen in server.seen)
    assert ["style" in seen.last for seen in server.seen[1::2]] == [False, True, True]


@pytest.mark.parametrize(
    ("reply", "severity"),
    [
        ("**Severity:** Major", "major"),
        ('{"severity": "minor"}', "minor"),
        ("Severity: minor at first sight.\nSeverity: major", "major"),
        ("The severity is minor.", "minor"),
        ("Severity: minor or major", None),
        ("Severity: major/minor", None),
        ('End with "Severity: major" or "Severity: minor"', None),
        ("<think>Severity: minor</think>A major city.", None),
    ],
)
def test_reading_a_severity(reply, severity):
    assert read_severity(reply) == severity
