"""The terms by which a text is indexed and a query is matched."""

import re
import unicodedata

# Thai, kana, Han and Hangul, where spaces do not mark off the words that one searches for.
UNSPACED = "\u0e01-\u0e5b\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"

_TERM = re.compile(rf"([{UNSPACED}]+)|[^\W_{UNSPACED}]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# Without this list, any English query would find something in any English folder.
_COMMON = re.compile(
    "a|about|all|also|an|and|any|are|as|at|be|been|but|by|can|could|did|do|does|for|from|had|has|have|he|her|"
    "his|how|i|if|in|into|is|it|its|many|much|no|not|of|on|or|our|s|she|so|t|than|that|the|their|them|then|"
    "there|these|they|this|those|to|was|we|were|what|when|where|which|who|why|will|with|would|you|your"
)


def terms(text: str, *, characters: bool = False) -> list[str]:
    """Words, and overlapping pairs in unspaced scripts. `characters` adds their single characters."""
    found: list[str] = []
    for match in _TERM.finditer(_THOUSANDS.sub("", unicodedata.normalize("NFKC", text).casefold())):
        if run := match[1]:
            found += [run[at : at + 2] for at in range(len(run) - 1)]
            if characters or len(run) == 1:
                found += run
        elif not _COMMON.fullmatch(match[0]):
            found.append(match[0])
    return found
