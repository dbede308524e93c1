"""Decides which of a reply's statements is its answer, the same way for every kind."""

import re
from collections.abc import Callable

from moot.answers.marks import is_hearsay, marks
from moot.answers.prose import CONCLUDING, PLACEHOLDER, conclusion, sentences

ABSTAINS = ""
"""What a reader returns for a hedge or a refusal. None means only that this passage holds no answer."""

Reader = Callable[[str], str | None]

_RETRACTION = re.compile(
    r"\b(?:wait|actually|no|oops|sorry|hmm)\b[,.!]{0,3} (?:no, )?(?:(?:that|this)(?:'s| is| was) "
    r"(?:wrong|incorrect|not (?:right|correct))|I (?:made (?:a|an) (?:mistake|error)|was wrong|forgot|mis\w+))",
    re.I,
)
_NEXT_QUESTION = re.compile(r"\n(?:Q|Question|Problem|User|Human): ")


def select(reply: str, marked: Reader, unmarked: Reader, *, truncated: bool) -> str | None:
    """The last mark that `marked` can read, or else what `unmarked` reads in the closing sentence."""
    found = marks(reply)
    # A base model runs on into a question of its own making.
    if found and (invented := _NEXT_QUESTION.search(reply, found[0].end)):
        reply, truncated = reply[: invented.start()], False
        found = [mark for mark in found if mark.start < invented.start()]
    empty = False
    for mark in reversed(found):
        if truncated and not mark.closed:
            continue
        if not mark.text or PLACEHOLDER.match(mark.text):
            empty = True
            continue
        answer = marked(mark.text)
        if answer is None and not (mark.formal and len(reply) - mark.end < 12):
            continue
        if _RETRACTION.search(reply, mark.end - len(mark.text)):
            break
        if not mark.delimited and _opens_reasoning(mark.text, reply[mark.end :]):
            closing = conclusion(reply)
            if closing and CONCLUDING.match(closing) and not truncated and (later := unmarked(closing)):
                return later
        return answer or None
    if truncated or empty or not (closing := conclusion(reply)) or is_hearsay(closing):
        return None
    return unmarked(closing) or None


def _opens_reasoning(text: str, rest: str) -> bool:
    """Whether a label heads the whole solution, as in "Answer: She starts with 16 eggs. Then..."."""
    said = sentences(text)
    return bool(said and re.match(r"[A-Z][a-z]+,?(?: \S+){3}", said[0]) and (said[1:] or rest.strip()))
