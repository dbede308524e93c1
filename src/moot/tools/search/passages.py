"""Short stretches of text with a source each, and how they are shown as evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from moot.tools.base import Evidence
from moot.tools.search.terms import UNSPACED, terms

# The bound cuts up a blob without spaces, which would otherwise be one endless word.
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]{{1,40}}")
_HEADING = re.compile(r"^#{1,6}[ \t]", re.MULTILINE)
_SENTENCE_ENDS = tuple(".!?。！？")


@dataclass(frozen=True)
class Passage:
    source: str
    text: str


def split(text: str, words: int) -> Iterator[tuple[int, str]]:
    """Each passage with its first line's number. Cuts at headings, else between sentences or lines."""
    found = list(_WORD.finditer(text))
    line, counted, first = 1, 0, 0
    while first < len(found):
        after = _cut(text, found, first, words)
        start = found[first].start()
        line += text.count("\n", counted, start)
        yield line, " ".join(text[start : found[after - 1].end()].split())
        counted, first = start, after


def _cut(text: str, found: list[re.Match[str]], first: int, words: int) -> int:
    limit = min(first + words, len(found))
    in_heading, has_body = False, False
    sentence = line = None
    for at in range(first, min(limit + 1, len(found))):
        gap = text[found[at - 1].end() : found[at].start()] if at > first else "\n"
        if at > first + words // 2 and not in_heading:
            if gap.count("\n") > 1 or (found[at - 1][0].endswith(_SENTENCE_ENDS) and gap):
                sentence = at
            elif "\n" in gap or found[at - 1][0] in ("。", "！", "？"):
                line = at
        if "\n" in gap:
            in_heading = bool(_HEADING.match(text, found[at].start()))
            if in_heading and has_body:
                return at
        has_body |= not in_heading
    return limit if limit == len(found) else sentence or line or limit


def closest(text: str, query: str, words: int) -> str:
    """The passage of a longer text that shares the most terms with the query."""
    wanted = set(terms(query))
    passages = (passage for _, passage in split(text, words))
    return max(passages, key=lambda passage: len(wanted.intersection(terms(passage))), default="")


def cite(passages: Sequence[Passage]) -> Evidence:
    """A search passes when it found something, whether or not that supports the query."""
    return Evidence(
        passed=bool(passages),
        text="\n\n".join(f"[{each.source}] {each.text}" for each in passages) or "Nothing was found.",
        score=float(bool(passages)),
        data={"passages": [asdict(each) for each in passages]},
    )
