"""Tells a generator when the reply has given its answer."""

import re

from moot.answers.reading.marks import LONGEST
from moot.answers.reading.prose import PLACEHOLDER, UNDER_WAY, is_cut_off
from moot.core.thinking import visible

_ANSWER_LINE = re.compile(
    r"(?:^|(?<=[.!] )|(?<=</think>))[ \t#*_]{0,8}"
    r"(?:(?:(?:so|thus|therefore),? )?(?:the |my )?final answer is\b:?|(?:final )?answer[ *_]{0,3}[:：]"
    r"|答案[:：])(.*)",
    re.I,
)
_ABOUT_A_PEER = re.compile(r"\W*(?:agent|peer) \w+\b.{0,30}:\W*$", re.I)
_MOST_WORDS = 12


def ends_with_answer(text: str) -> bool:
    """Whether the text has just finished a final-answer line that follows some reasoning."""
    # One token can carry the newline and the next line's indent.
    if not text.rstrip(" \t").endswith("\n"):
        return False
    if not _ANSWER_LINE.search(text[-LONGEST:].rstrip().rpartition("\n")[2]):
        return False
    shown = visible(text)
    if not (answer := _ANSWER_LINE.search(shown.rpartition("\n")[2])):
        return False
    before, content = shown[: -len(answer[0])], answer[1].strip(" *_")
    in_fence = (before.count("```") + before.count("~~~")) % 2
    return (
        (bool(before.strip()) or "</think>" in text)
        and any(map(str.isalnum, content))
        and len(content.split()) <= _MOST_WORDS
        and not (in_fence or PLACEHOLDER.match(content) or UNDER_WAY.match(content) or is_cut_off(content))
        and not _ABOUT_A_PEER.match(before.rstrip().rpartition("\n")[2][:200])
    )
