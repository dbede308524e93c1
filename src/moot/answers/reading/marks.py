"""Finds the places where a reply declares its own answer."""

import json
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from moot.answers.reading.markup import boxes
from moot.answers.reading.prose import PLACEHOLDER
from moot.answers.reading.voice import is_hearsay
from moot.core.json import well_formed

# Only the last marks can matter, and an answer is short. Both caps keep the work linear.
_MOST_MARKS = 64
LONGEST = 1000

_GAP = r"[ \t*_]{0,6}"
_ADVERB = (
    r"(?:(?:therefore|thus|then|indeed|still|actually|clearly|most likely|likely|probably|definitely),? )?"
)
_ANSWER = (
    r"(?:\banswer|\b(?:correct|best|right|closest|final|my|most \w{4,12}) (?:option|choice|response"
    r"|completion)"
    r"|\bfinal result)"
)
# Within a line, a marker starts at a word with one of these letters, or at a character outside a-z.
# Ruling all else out first saves most of the time.
_MAY_START = r"(?:(?<![a-z])(?=[abcfimnrsuw])|^|(?![a-z ]))"
_MARKER = re.compile(
    rf"{_MAY_START}(?:"
    r"(?P<field>[\"'](?:final[_ ]?|correct[_ ]?)?answer[\"'][ \t]{0,3}:\s{0,20})"
    r"|(?P<call>\b(?:final_)?answer\(|\bfinish\[)"
    r"|(?P<tag><(?:final_)?answer>(?=[^<]{0,1000}</)|<\|begin_of_box\|>)"
    rf"|(?P<label>(?:{_ANSWER}|(?<=_)answer|\bréponse|\brespuesta|\bantwort|\bresposta|ответ){_GAP}[:：=]"
    rf"|^[ \t#*]{{0,8}}(?:final |correct )?answer{_GAP}(?:\r?$|[-–—] )"
    r"|^####(?= ?[-$]{0,2}\d[\d,./]{0,30}(?: ?[a-z%]{1,12})?[ \r]{0,3}$)"
    r"|(?:答案|答え|答|정답)[*】]{0,2}[:：]|【答案】)"
    r"|(?P<short_label>^(?:(?-i:A)|choice|result):(?=[^\n]{1,60}\s{0,9}\Z))"
    rf"|(?P<phrase>{_ANSWER}(?: (?:choice|option|here)| (?:to|for|among|from"
    rf"|based on) [^\n.:]{{1,80}}?)?{_GAP},? "
    rf"{_ADVERB}(?:is|remains|(?:would|should|must|will|has to|seems to|appears to) be)\b,?{_GAP}{_ADVERB}"
    r"|\b(?:chang|revis|updat)(?:e|ed|ing) my answer(?: from [^\n ]{1,20})? to\b"
    r"|\b(?:respuesta(?: correcta| final)? es|réponse(?: correcte| finale)? est|antwort (?:ist|lautet))\b"
    r"|答案(?:应该|应)?[是为為选]|(?:故|应|所以|因此)选择?|答えは|정답은)"
    r"|(?P<aside>\bI(?:'ll|'d| will| would)? (?:choose|pick|select|go with|vote for|stick with)\b"
    r"|\b(?:actually|wait|no|sorry|correction)[,:]? (?:it(?:'s| is| should be)|I meant?|make that)\b))",
    re.I | re.M,
)
# Every marker that ASCII can spell holds one of these.
_CUES = (
    *("answer", "option", "choice", "response", "completion", "result", "finish", "<|", "####", "a:"),
    *("respuesta", "antwort", "resposta", "choose", "pick", "select", " with", "vote for"),
    *("it's", "it is", "it should", "i mean", "make that"),
)
_QUOTED = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\]|(?<=\w)'(?=\w))*+)\1""", re.S)
_OTHER_FIELDS = re.compile(r""",\s*["'].*?["'\d]\s*\}""", re.S)
# Small models copy the prompt's slot and then fill it: "Answer: <number> 18".
_LEAD_IN = re.compile(r"(?:<(?:number|letter|answer)>(?= ?[\w$(-])|[\s:：]|[*_]{1,3}(?=[\s:])|```\w*)*")
_DISPLAY = re.compile(r"\\\[.*?\\\]|\$\$.*?\$\$", re.S)
_SETTLED = re.compile(r"(?:\D[.。!]|\([A-Z]\)|\.\s)\s*$|\.\s+\w")


@dataclass(frozen=True)
class Mark:
    """One declaration of an answer."""

    text: str
    start: int
    end: int
    closed: bool
    """Whether its end was seen, so that no lost token could have changed it."""
    formal: bool = True
    """A label, field or box, as opposed to a turn of phrase that may be about something else."""
    delimited: bool = False


@lru_cache(maxsize=16)  # Inferring a kind reads one reply several ways.
def marks(reply: str) -> tuple[Mark, ...]:
    """The declarations that the writer makes in their own voice, in order."""
    found = [
        Mark(reply[start:end], at, end + 1, closed=True, delimited=True)
        for at, start, end in deque(boxes(reply), _MOST_MARKS)
        if end - start <= LONGEST
    ]
    found += _worded(reply)
    own = [mark for mark in sorted(found, key=lambda mark: mark.start) if not _is_quoted(reply, mark.start)]
    unquoted = [mark for mark in own if not _line_before(reply, mark.start).startswith(">")]
    return tuple(unquoted or own)


def _markers(reply: str) -> Iterator[re.Match[str]]:
    """From the first line that holds a cue on. Looking for plain words is many times quicker than the pattern."""
    lowered = reply.lower()
    # Outside ASCII, letter case can change a text's length, and more letters match than `lower` shows.
    first = (
        min((at for cue in _CUES if (at := lowered.find(cue)) >= 0), default=len(reply))
        if reply.isascii()
        else 0
    )
    return _MARKER.finditer(reply, reply.rfind("\n", 0, first) + 1)


def _worded(reply: str) -> Iterator[Mark]:
    commentary_ends = 0
    for marker in deque(_markers(reply), _MOST_MARKS):
        if marker.start() < commentary_ends and not marker["field"]:
            continue
        start, rest = marker.start(), reply[marker.end() : marker.end() + LONGEST]
        if marker["field"] or marker["call"] or marker["tag"]:
            text, length, closed = _value(rest, marker)
            yield Mark(text, start, marker.end() + length, closed, delimited=closed)
            # An object's answer field outranks whatever its later fields say.
            if marker["field"] and (
                others := _OTHER_FIELDS.match(reply, marker.end() + length, start + 20_000)
            ):
                commentary_ends = others.end()
            continue
        lead_in = _LEAD_IN.match(rest)
        skipped = lead_in.end() if lead_in else 0
        rest = rest[skipped:]
        display = _DISPLAY.match(rest)
        text = display[0] if display else rest.partition("\n")[0]
        closed = bool(display) or len(text) < len(rest) or bool(_SETTLED.search(text))
        end = marker.end() + skipped + len(text)
        text = (
            re.sub(r"</\w+>\s*$|^<([^<>=]+)>\s*$", lambda m: m[1] or "", text)
            if not PLACEHOLDER.match(text)
            else text
        )
        formal = not (marker["phrase"] or marker["aside"] or marker["short_label"])
        yield Mark(text.strip(), start, end, closed, formal)


def _value(rest: str, marker: re.Match[str]) -> tuple[str, int, bool]:
    """A field's or call's value, read in place because the JSON around it is so often broken."""
    if marker["tag"]:
        text, bracket, _ = rest.partition("<")
        return text.strip(), len(text), bool(bracket)
    if quoted := _QUOTED.match(rest):
        # LaTeX in JSON is rarely escaped, and \frac, \boxed and \times begin with valid escapes.
        body = re.sub(r"\\\\|\\(?=[bfrt][a-z]|[^\"/nu])", r"\\\\", quoted[2])
        try:
            return well_formed(json.loads(f'"{body}"', strict=False)).strip(), quoted.end(), True
        except ValueError:
            return quoted[2].strip(), quoted.end(), True
    end = re.search(r"[)\]]" if marker["call"] else r",\s*[\"'\n]|\}\s*(?:```\s*)?$|\n", rest)
    text = rest[: end.start()] if end else rest
    return text.strip(" \"'"), len(text), bool(end)


def _line_before(reply: str, position: int) -> str:
    return reply[max(0, position - 160) : position].rpartition("\n")[2]


def _is_quoted(reply: str, position: int) -> bool:
    return is_hearsay(_line_before(reply, position), reply[position : position + 100])
