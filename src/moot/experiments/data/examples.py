"""Visible tests from the examples in a function's docstring."""

import ast
import re
import warnings

# An example and what it shows: on the next line as in a doctest, or after an arrow or an equals sign.
_EXAMPLE = r"^[ \t]*(>>> *)?({name}\(.*?\))(?:[ \t]*(?:==?>|==|=|->|➞|returns)[ \t]*|[ \t]*\n[ \t]*)(\S.*)$"


def example_tests(stub: str, name: str, hidden: str) -> str | None:
    """Asserts for the examples that are sound.

    Some of HumanEval's examples are wrong or rounded, and a wrong test would turn a critic against a right
    draft. So an example counts if the real tests confirm it or, where they never make its call, if it is a
    doctest that shows an exact value.
    """
    real = _expectations(hidden)
    tests = []
    for prompt, call, shown in re.findall(_EXAMPLE.format(name=re.escape(name)), stub, re.M):
        test = f"assert {call} == {shown.strip()}"
        for arguments, value in _expectations(test).items():
            if real[arguments] == value if arguments in real else prompt and _exact(value):
                tests.append(test)
    return "\n".join(dict.fromkeys(tests)) or None


def _exact(value: str) -> bool:
    try:
        ast.literal_eval(value)
    except (ValueError, TypeError):
        return False
    return not re.search(r"\d\.\d", value)


def _expectations(code: str) -> dict[str, str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except (SyntaxError, ValueError):
        return {}
    found = {}
    for node in ast.walk(tree):
        match node:
            case ast.Assert(test=ast.Compare(left=ast.Call(args=args), ops=[ast.Eq()], comparators=[value])):
                found[", ".join(map(ast.unparse, args))] = ast.unparse(value)
    return found
