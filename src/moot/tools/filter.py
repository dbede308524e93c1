"""A filter that is not a model: secrets, personal data and banned terms.

Every pattern either has a bounded length or can start only once in a run of its own characters,
so that the time taken is linear in the text.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import Field, StringConstraints

from moot.core.loop import detached
from moot.tools.base import Evidence, Tool, ToolContext, ToolInput
from moot.tools.search.terms import UNSPACED


@dataclass(frozen=True)
class _Rule:
    kind: str
    pattern: str  # its last group that took part, or else the whole match, is the finding
    length: Callable[[str], int] = len  # how much of a candidate is real; 0 for a false alarm
    flags: int = re.ASCII

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        pattern, at = re.compile(self.pattern, self.flags), 0
        while match := pattern.search(text, at):
            start, at = match.span(match.lastindex or 0)
            if length := self.length(text[start:at]):
                at = start + length
                yield start, at, self.kind


_PLACEHOLDER = re.compile(
    r"[$%][{(]?[A-Za-z_]+[})]?s?$|\$\{|[<{\[]|[*x.•]+$|your[-_ ]|pass(word)?$", re.IGNORECASE
)
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(\.\w+)+$")
_DOUBLED = str.maketrans("0123456789", "0246813579")  # Luhn's doubling, with the two digits added


def _literal(value: str) -> int:
    return 0 if _PLACEHOLDER.match(value) else len(value)


def _random(value: str) -> int:
    """An unquoted value may be prose or a variable, unless it has a digit or a symbol."""
    value = value.rstrip(".,;)")
    return _literal(value) if re.search(r"[\d!@#$%^&+/=]", value) and not _CODE.match(value) else 0


def _card(candidate: str) -> int:
    # An expiry date or a security code may follow the number.
    for group in reversed(list(re.finditer(r"\d+", candidate))):
        digits = re.sub(r"\D", "", candidate[: group.end()])
        issued = re.fullmatch(
            r"4\d{15}(\d{3})?|(5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}", digits
        )
        if issued and sum(map(int, digits[::-2] + digits[-2::-2].translate(_DOUBLED))) % 10 == 0:
            return group.end()
    return 0


def _iban(candidate: str) -> int:
    # A word in capitals, such as BIC, may follow the number.
    for group in reversed(list(re.finditer(r"\w+", candidate))):
        code = candidate[: group.end()].replace(" ", "")
        if (
            15 <= len(code) <= 34
            and int("".join(str(int(sign, 36)) for sign in code[4:] + code[:4])) % 97 == 1
        ):
            return group.end()
    return 0


def _phone(candidate: str) -> int:
    is_amount = re.fullmatch(r"\+\d+\.\d+|\+\d{1,3}([ .]\d{3}){1,2}", candidate)
    round_sum = candidate.endswith("000") and re.fullmatch(r"\+\d{1,3}([ .]?\d{3})+", candidate)
    return len(candidate) if sum(map(str.isdigit, candidate)) >= 9 and not (is_amount or round_sum) else 0


_NAME = (
    r"(?i:pass(?:word|wd|phrase)|secret(?:[_-]?key)?|(?:api|access|private)[_ -]?key|"
    r"(?:api|access|auth|refresh|bot|session)[_-]?token)"
)
_ASSIGNED = rf"(?:{_NAME}|_TOKEN)[\"'*]{{0,2}}[ \t]{{0,8}}(?::=|=>|[:=]|(?<=word )is\b)\*{{0,2}}[ \t]{{0,8}}"
# Neither inside a longer number or word, nor after a decimal point.
_BEFORE, _AFTER = r"(?<![\w-])(?<!\d[.,])", r"(?!\w|[.-]\d)"

_SECRETS = (
    _Rule(
        "private key",
        r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]{1,40}-----|\Z)",
    ),
    _Rule(
        "key",
        r"(?<![\w-])(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|sk-(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}|"
        r"[sr]k_(?:live|test)_\w{16,})",
    ),
    _Rule(
        "token",
        r"(?<![\w-])(?:gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|"
        r"(?:hf|npm)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*)",
    ),
    _Rule("token", r"(?:\bBearer|Authorization: Basic) ([\w.~+/=-]{16,})", _random),
    _Rule("password", r"://[^\s:/@]{0,128}:([^\s/]{1,256})@(?=[\w\[])", _literal),
    _Rule("password", _ASSIGNED + r"""(?:"([^"\n]{4,512})"|'([^'\n]{4,512})'|`([^`\n]{4,512})`)""", _literal),
    _Rule("password", _ASSIGNED + r"""([^\s"'`]{6,})""", _random),
    _Rule("password", r"(?:PASSWORD|PASSWD|SECRET)=([A-Za-z]{4,})(?!\S)", _literal),
)
_PERSONAL = (
    _Rule(
        "e-mail address",
        rf"(?<![^\W{UNSPACED}])(?<![.%+-])(?:[^\W{UNSPACED}]|[.%+-])++@(?:[\w-]{{1,63}}\.){{1,8}}[A-Za-z]{{2,24}}"
        r"(?![A-Za-z(])",
        lambda found: 0 if re.search(r"^git@|@\dx\.", found) else len(found),
        re.UNICODE,
    ),
    _Rule("card number", _BEFORE + r"(?:\d{14,19}|\d{4}[ -]\d{4,6}(?:[ -]\d{3,5}){1,3})" + _AFTER, _card),
    _Rule("IBAN", r"\b[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b", _iban),
    _Rule(
        "social security number",
        _BEFORE + r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}" + _AFTER + r"(?! ?=)",
    ),
    _Rule(
        "phone number",
        r"(?<![\w)+])(?<![\d)] )\+[1-9](?:[ .()-]{0,2}\d){7,14}" + _AFTER + r"(?! ?=)",
        _phone,
    ),
    _Rule(
        "phone number",
        _BEFORE
        + r"(?:1-)?(?:\([2-9]\d\d\) ?\d{3}[ -]|[2-9]\d\d-\d{3}-|[2-9]\d\d\.\d{3}\.)\d{4}"
        + _AFTER
        + r"(?! ?=)",
    ),
    _Rule(
        "phone number",
        r"(?i:\b(?:(?:tele)?phone|tel|mobile|fax)(?: number)?(?: is|[.:]{1,2})?) ?(\(?\d(?:[ ()/-]{0,2}\d){8,14})\b",
    ),
)


def _banned(term: str) -> _Rule:
    spellings = sorted({unicodedata.normalize(form, term) for form in ("NFC", "NFD")})
    either = "|".join(r"\s+".join(map(re.escape, spelling.split())) for spelling in spellings)
    letter = rf"[^\W_{UNSPACED}]"
    before = f"(?<!{letter})" if re.match(letter, term[0]) else ""
    after = f"(?!{letter})" if re.match(letter, term[-1]) else ""
    return _Rule("banned term", f"{before}(?:{either}){after}", flags=re.IGNORECASE)


class FilterTool(Tool):
    """Passes a text that holds nothing to hide, and otherwise offers it redacted."""

    secrets: bool = Field(True, description="Keys, tokens, private keys and passwords.")
    personal: bool = Field(True, description="E-mail addresses, and phone, card, IBAN and SSN numbers.")
    banned: tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...] = Field(
        (), description="Whole words or phrases, in any case."
    )

    async def run(self, given: ToolInput, around: ToolContext) -> Evidence:
        return await detached(partial(self._screen, given.text))

    def _screen(self, text: str) -> Evidence:
        rules = [*(_SECRETS if self.secrets else ()), *(_PERSONAL if self.personal else ())]
        rules += map(_banned, self.banned)
        findings = [finding for rule in rules for finding in rule.find(text)]
        if not findings:
            return Evidence(passed=True, text="The filter found nothing to remove.", score=1.0)
        parts: list[str] = []
        counts: Counter[str] = Counter()
        done = 0
        for start, end, kind in sorted(findings, key=lambda finding: finding[0]):
            if start >= done:
                parts += [text[done:start], f"[{kind} removed]"]
                counts[kind] += 1
            done = max(done, end)
        return Evidence(
            passed=False,
            text=f"The filter found: {', '.join(f'{kind} ({count})' for kind, count in counts.items())}.",
            replacement="".join(parts) + text[done:],
            data={"found": dict(counts)},
        )
