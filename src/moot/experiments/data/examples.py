"""Visible tests from the examples in a function's docstring."""

import ast
import re
import warnings

# An example and what it shows: on the next line as in a doctest, or after an arrow or an equals sign.
_EXAMPLE = r"^[ \t]*(?:>>> *)?({name}\(.*?\))(?:[ \t]*(?:==?>|==|=|->|➞|returns)[ \t]*|[ \t]*\n[ \t]*)(\S.*)$"


def example_tests(stub: str, name: str, hidden: str) -> str | None:
    """Asserts for the examples that the real tests confirm.

    Some of HumanEval's examples are wrong or rounded, and a wrong test would turn a critic against a right
    draft. So an example counts only if the real tests expect the same value of the same call.
    """
    confirmed = _expectations(hidden)
    tests = []
    for call, shown in re.findall(_EXAMPLE.format(name=re.escape(name)), stub, re.M):
        test = f"assert {call} == {shown.strip()}"
        if any(confirmed.get(arguments) == value for arguments, value in _expectations(test).items()):
            tests.append(test)
    return "\n".join(dict.fromkeys(tests)) or None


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
