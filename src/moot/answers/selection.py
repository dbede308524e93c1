"""Decides which of a reply's statements is its answer, the same way for every kind."""

import re
from collections import deque
from collections.abc import Callable

from moot.answers.marks import Mark, marks
from moot.answers.prose import CONCLUDING, PLACEHOLDER, conclusions, sentences
from moot.answers.voice import own_words

ABSTAINS = ""
"""What a reader returns for a hedge or a refusal. None means only that this passage holds no answer."""

Reader = Callable[[str], str | None]

_RETRACTION = re.compile(
    r"\b(?:wait|actually|no|oops|sorry|hmm)\b[,.!]{0,3} (?:no, )?(?:(?:that|this)(?:'s| is| was) "
    r"(?:wrong|incorrect|not (?:right|correct))|I (?:made (?:a|an) (?:mistake|error)|was wrong|forgot|mis\w+))",
    re.I,
)
_JOINT = re.compile(r"(?:[ ,$*)\]\\]|text\{){0,9}(or|and)[ $*(\\}]{1,9}(?:maybe |possibly )?\$?")
_NEXT_QUESTION = re.compile(r"\n(?:Q|Question|Problem|User|Human): ")


def select(reply: str, marked: Reader, unmarked: Reader, *, truncated: bool) -> str | None:
    """The last mark that `marked` can read, or else what `unmarked` reads in the closing sentence."""
    found = marks(reply)
    # A base model runs on into a question of its own making.
    if found and (invented := _NEXT_QUESTION.search(reply, found[0].end)):
        reply, truncated = reply[: invented.start()], False
        found = [mark for mark in found if mark.start < invented.start()]
    empty = False
    for index, mark in reversed(list(enumerate(found))):
        if truncated and not mark.closed:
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
        if not (mark.delimited or truncated) and _opens_reasoning(mark.text, reply[mark.end :]):
            return _concluded(reply, lambda s: unmarked(s) if CONCLUDING.match(s) else None) or answer or None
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


def _opens_reasoning(text: str, rest: str) -> bool:
    """Whether a label heads the whole solution, as in "Answer: She starts with 16 eggs. Then..."."""
    said = sentences(text)
    return bool(said and re.match(r"[A-Z][a-z]+,?(?: \S+){3}", said[0]) and (said[1:] or rest.strip()))
