"""Decides which of a reply's statements is its answer, the same way for every kind."""

import re
from collections import deque
from collections.abc import Callable

from moot.answers.reading.marks import Mark, marks
from moot.answers.reading.prose import PLACEHOLDER, conclusions, sentences
from moot.answers.reading.voice import own_words

ABSTAINS = ""
"""What a reader returns for a hedge or a refusal. None means only that this passage holds no answer."""

Reader = Callable[[str], str | None]

_RETRACTION = re.compile(
    r"\b(?:wait|actually|no|oops|sorry|hmm)\b[,.!]{0,3} (?:no, )?(?:(?:that|this)(?:'s| is| was) "
    r"(?:wrong|incorrect|not (?:right|correct))|I (?:made (?:a|an) (?:mistake|error)|was wrong|forgot"
    r"|mis\w+))",
    re.I,
)
_JOINT = re.compile(r"(?:[ ,$*)\]\\]|text\{){0,9}(or|and)[ $*(\\}]{1,9}(?:maybe |possibly )?\$?")
_FIRST_STEP = re.compile(r"1[.)] [A-Z*]")
_SECOND_THOUGHT = re.compile(r"\s{1,9}(?:Actually|Wait|Correction)\b")
_INFERENCE = re.compile(r"(?:^|, )\W{0,3}(?:so|therefore|thus|hence|in total|altogether|the total)\b", re.I)
_NEXT_QUESTION = re.compile(r"\n(?:Q|Question|Problem|User|Human): ")


def select(reply: str, marked: Reader, unmarked: Reader, *, truncated: bool) -> str | None:
    """The last mark that `marked` can read, or else what `unmarked` reads in the closing sentence."""
    found = marks(reply)
    # A base model runs on into a question of its own making.
    if found and (invented := _NEXT_QUESTION.search(reply, found[0].end)):
        reply, truncated = reply[: invented.start()], False
        found = tuple(mark for mark in found if mark.start < invented.start())
    empty = False
    for index, mark in reversed(list(enumerate(found))):
        if truncated and not mark.closed:
            continue
        if _FIRST_STEP.match(mark.text) and re.search(r"\n\W{0,4}2[.)] ", reply[mark.end : mark.end + 2000]):
            continue
        if not mark.text or PLACEHOLDER.match(mark.text):
            empty = True
            continue
        answer = marked(mark.text)
        if answer is None and not (mark.formal and len(reply) - mark.end < 12):
            continue
        if _RETRACTION.search(reply, mark.end - len(mark.text)):
            reply = reply[mark.start :]
            retraction = deque(_RETRACTION.finditer(reply), 1)[0]
            return None if truncated else _concluded(reply[retraction.end() :].lstrip(" ,.:;!"), unmarked)
        if (
            index
            and _is_alternative(reply, found[index - 1], mark)
            and marked(found[index - 1].text) != answer
        ):
            return None
        provisional = _SECOND_THOUGHT.match(reply, mark.end) or _opens_reasoning(mark, reply)
        if provisional and not truncated:
            later = reply[mark.end - len(mark.text) :]
            answer = _concluded(later, lambda s: unmarked(s) if _INFERENCE.search(s) else None) or answer
        return answer or None
    return None if truncated or empty else _concluded(reply, unmarked)


def _concluded(reply: str, unmarked: Reader) -> str | None:
    for sentence in conclusions(reply):
        if (answer := unmarked(own_words(sentence))) is not None:
            return answer or None
    return None


def _is_alternative(reply: str, earlier: Mark, mark: Mark) -> bool:
    """Whether two marks are offered side by side. Boxes joined by "and" may be parts of one answer."""
    joint = _JOINT.fullmatch(reply, earlier.end, mark.start)
    return bool(joint and (joint[1] == "or" or reply[mark.start] != "\\"))


def _opens_reasoning(mark: Mark, reply: str) -> bool:
    """Whether a label heads the whole solution, as in "Answer: She starts with 16 eggs. Then..."."""
    said = [] if mark.delimited else sentences(mark.text)
    working = said and re.match(r"[A-Z][a-z]+,?(?: \S+){3}|\$?\d[^=]*[-+*/×x][^=]*=", said[0])
    return bool(working and (said[1:] or reply[mark.end :].strip()))
