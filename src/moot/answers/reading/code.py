"""Reads and compares programs. They are parsed, never run."""

import ast
import re
import textwrap
import threading
import warnings
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256

_LONGEST_PARSED = 100_000
# catch_warnings swaps global state, so two threads must not overlap in it.
_PARSING = threading.Lock()
_FENCE = re.compile(r"(?:[ \t]*+|[^`]{0,200}: ?)(`{3,}+|~{3,}+)[ \t]*+([\w+#-]*+)[^`]*+$")
_NOT_PROGRAMS = {
    "text",
    "txt",
    "plaintext",
    "output",
    "console",
    "json",
    "pycon",
    "markdown",
    "latex",
    "math",
}
_SHELLS = {"bash", "sh", "shell"}
_DEFINITION = re.compile(
    r"^(?:(?:export|public|static|pub|async) ){0,3}(?:def|class|function|fn|func) (?!test_|Test|(?:main"
    r"|demo|example|check)\b)(\w+)",
    re.M,
)
_IMPORT = re.compile(r"^(?:import \w|from [\w.]+ import )", re.M)
_START = re.compile(r"^(?:(?:async )?def \w+\(|class \w+[:(]|import \w|from [\w.]+ import |@\w)", re.M)


@dataclass(frozen=True)
class Block:
    language: str
    code: str
    closed: bool


def blocks(reply: str) -> list[Block]:
    """The fenced blocks, in order."""
    found: list[Block] = []
    fence, language = "", ""
    lines: list[str] = []
    for line in reply.replace("\r\n", "\n").split("\n"):
        if not fence:
            if opening := _FENCE.match(line):
                fence, language, lines = opening[1], opening[2].lower(), []
        elif line.rstrip().endswith(fence):
            lines.append(line.rstrip().rstrip(fence[0]))
            found.append(Block(language, _trimmed(lines), closed=True))
            fence = ""
        else:
            lines.append(line)
    return [*found, Block(language, _trimmed(lines), closed=False)] if fence else found


def read_code(reply: str, *, truncated: bool) -> str | None:
    fenced = [block for block in blocks(reply) if block.code]
    if not fenced:
        return None if truncated else _bare(reply)
    programs = [
        block
        for block in fenced
        if block.language not in _NOT_PROGRAMS
        and not block.code.startswith(">>>")
        and (block.closed or (not truncated and parse(block.code)))
    ]
    codes = [block.code for block in programs if block.language not in _SHELLS] or [b.code for b in programs]
    defining = [code for code in codes if _DEFINITION.search(code)]
    if not defining:
        return max(reversed(codes), key=len, default=None)
    return _with_dependencies(defining[-1], codes)


def same_program(a: str, b: str) -> bool:
    """Whether two programs differ only in layout and comments."""
    if max(len(a), len(b)) <= _LONGEST_PARSED and (first := _digest(a)) and (second := _digest(b)):
        return first == second
    return [line.rstrip() for line in a.splitlines() if line.strip()] == [
        line.rstrip() for line in b.splitlines() if line.strip()
    ]


@lru_cache(maxsize=256)  # A vote compares each program with many others.
def _digest(code: str) -> bytes | None:
    try:
        return sha256(ascii(ast.dump(tree)).encode()).digest() if (tree := parse(code)) else None
    except (RecursionError, ValueError):
        return None


def _with_dependencies(solution: str, codes: list[str]) -> str:
    """The solution, after any earlier blocks that hold only its imports or functions that it calls."""
    earlier = codes[: len(codes) - codes[::-1].index(solution) - 1]
    for code in reversed(earlier[-8:]):
        names, defined = set(_DEFINITION.findall(code)), set(_DEFINITION.findall(solution))
        imports = all(_IMPORT.match(line) for line in code.splitlines() if line)
        if imports or (names & set(re.findall(r"\w+", solution)) and not names & defined):
            solution = f"{code}\n\n{solution}"
    return solution


def _bare(reply: str) -> str | None:
    """Code with no fence, without the prose before and after it."""
    start = _START.search(reply)
    for text in dict.fromkeys((reply, reply[start.start() if start else 0 :])):
        paragraphs = re.split(r"\n(?=[A-Z][a-z]*[ ,][A-Za-z ])", text, maxsplit=1)
        for code in dict.fromkeys((text, paragraphs[0])):
            tree = parse(code)
            # A word or a number also parses, as does "Answer: unknown".
            if tree and any(_does_something(statement) for statement in tree.body):
                return code.strip()
    return None


def _does_something(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call)
    return not (isinstance(statement, ast.AnnAssign) and statement.value is None)


def _trimmed(lines: list[str]) -> str:
    return textwrap.dedent("\n".join(line if line.strip() else "" for line in lines)).strip("\n")


def parse(code: str) -> ast.Module | None:
    if len(code) > _LONGEST_PARSED:
        return None
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
