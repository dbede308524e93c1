"""Reads and compares short answers: a name, a word, a phrase."""

import re
import unicodedata

from moot.answers.reading.markup import plain
from moot.answers.reading.prose import NON_ANSWER, PLACEHOLDER, REFUSAL, sentences
from moot.answers.reading.selection import ABSTAINS, select

_MOST_WORDS = 8
_EXPLANATION = re.compile(r",? (?:because|since)\b|, (?:as|which|but|not|although)\b| [-—] | \(|;")
_HEDGE = re.compile(r"^either\b|\bor (?:maybe|possibly|perhaps)\b|^\S+(?: \S+)? or \S+(?: \S+)?$", re.I)
_REMARK = re.compile(r"(?:not|correct|incorrect|wrong|based|consistent|supported|as follows|because)[ ,.:]")
_NAME = re.compile(r"(?!(?:The|It|This|That|He|She|They|There)\b)(?:[A-Z][\w.-]* ){1,4}")
_YES_OR_NO = re.compile(r"(yes|no|true|false)(?:[,.!:]|$)", re.I)


def read_short(reply: str, *, truncated: bool) -> str | None:
    answer = select(reply, _marked, _stated, truncated=truncated)
    opening = _YES_OR_NO.match(plain(reply[:20]))
    if opening and not truncated and not re.search(r"(?i)\banswer\b", reply):
        return opening[1]
    return answer


def short_key(answer: str) -> str:
    """What is left without case, accents, articles and punctuation. C, C++ and C# stay apart."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", plain(answer).casefold()))
    letters = re.sub(r"'|(?<=\b[a-z])\.", "", letters).replace("&", " and ")
    words = re.findall(r"(?:(?<!\w)-)?\d+(?:[./]\d+)*|[^\W\d_]+(?:\+{1,2}|#|(?<=\b[abo])-$)?", letters)
    # An article never ends a phrase, so "vitamin A" keeps its letter.
    kept = [word for word in words[:-1] if word not in ("a", "an", "the")] + words[-1:]
    return " ".join(kept) or letters


def _marked(passage: str) -> str | None:
    text = plain(passage)
    # An initial, as in "John F. Kennedy", does not end the sentence.
    text = next(iter(sentences(re.sub(r"(?<=\b[A-Z]\.) ", "\xa0", text))), "").replace("\xa0", " ")
    if NON_ANSWER.match(text) or REFUSAL.search(text):
        return ABSTAINS
    if corrected := re.match(r"not .{1,60}? but (.+)", text):
        text = corrected[1]
    if not text or _REMARK.match(text) or PLACEHOLDER.match(text):
        return None
    if text.startswith("that ") and len(text.split()) > _MOST_WORDS:
        return None
    if opening := _YES_OR_NO.match(text):
        return opening[1]
    text = _EXPLANATION.split(text)[0].rstrip(" .!,。").strip(" \"'")
    return ABSTAINS if _HEDGE.search(text) else text or None


def _stated(sentence: str) -> str | None:
    if REFUSAL.search(plain(sentence)):
        return ABSTAINS
    if len(bold := re.findall(r"\*\*([^*]{1,80})\*\*", sentence)) == 1 and not bold[0].endswith(":"):
        return _marked(bold[0])
    text = re.sub(r"(?i)^(?:so|therefore|thus|hence),? ", "", plain(sentence))
    subject, *predicate = re.split(
        r"\b(?:is|are|was|were|[Ii]t's)(?: called| known as)?:? ", text, maxsplit=1
    )
    # "Paris is the capital" names the answer first, and "The capital is Paris" last.
    named_first = predicate and re.match(r"the [a-z]", predicate[0]) and _NAME.fullmatch(subject)
    phrase = _marked(predicate[0] if predicate and not named_first else subject)
    return phrase if phrase and len(phrase.split()) <= _MOST_WORDS else None
