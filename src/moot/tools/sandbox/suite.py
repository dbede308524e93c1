"""Reads a tests file into steps, without running it, so that a draft has no say in which tests there are."""

import ast
import doctest
import math
import re
import textwrap
from collections.abc import Iterator

from moot.errors import InputError
from moot.tools.sandbox.harness.steps import Step

Function = ast.FunctionDef | ast.AsyncFunctionDef
RUNNERS = re.compile(r"\b(unittest\.main|pytest\.main|doctest\.testmod|TextTestRunner)\(|^(sys\.)?exit\(")


def read_suite(source: str) -> list[Step]:
    source = textwrap.dedent(source.removeprefix("\ufeff"))
    try:
        compile(source, "tests", "exec", dont_inherit=True)
        steps = list(_module(ast.parse(source)))
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or 1
        transcript = re.search(r"^\s*>>> ", source, re.MULTILINE)
        if not transcript or re.search(r"^(assert|def|class) ", source, re.MULTILINE):
            raise _fault(line, f"{getattr(error, 'msg', error)}. Correct the Python there.") from None
        steps = list(_examples(source, 1))
    if not any(step.name for step in steps):
        raise _fault(
            1,
            "there are no tests. Add a line such as `assert add(1, 2) == 3` or a `def test_...()`; "
            "after `def check(candidate)`, add `check(function_name)`.",
        )
    return steps


def _fault(line: int, message: str) -> InputError:
    return InputError(f"The tests, line {line}: {message}")


def _module(tree: ast.Module) -> Iterator[Step]:
    body = [inner for node in tree.body for inner in _unguarded(node)]
    functions = {node.name: node for node in body if isinstance(node, Function)}
    classes = {node.name: node for node in body if isinstance(node, ast.ClassDef)}
    asserting: set[str] = set()
    while more := {name for name, node in functions.items() if _asserts(node, asserting)} - asserting:
        asserting |= more
    called: set[str] = set()
    for node in body:
        call = node.value if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
        function = functions.get(ast.unparse(call.func)) if call else None
        if (call or isinstance(node, ast.Raise)) and RUNNERS.search(ast.unparse(node)):
            continue
        if call and function and function.name.startswith("test"):
            if not call.args and not call.keywords:
                continue  # it is collected below
            called.add(function.name)
        if call and function and function.name in asserting and _can_inline(function, call):
            yield Step("code", f"{function.args.args[0].arg} = {ast.unparse(call.args[0])}")
            yield from (_statement(inner, asserting, ast.unparse(call.args[0])) for inner in function.body)
        else:
            yield _statement(node, asserting)
    for name, function in functions.items():
        if name.startswith("test") and name not in called:
            yield from _cases(function, name, bound=0)
    for name, cls in classes.items():
        if name.startswith("Test") or any("TestCase" in b for c in _lineage(cls, classes) for b in _bases(c)):
            methods = {m.name: m for c in _lineage(cls, classes) for m in c.body if isinstance(m, Function)}
            for method in methods.values():
                if method.name.startswith("test") and not _skipped(cls):
                    yield from _cases(method, f"{name}.{method.name}", bound=1)
    for part in ast.walk(tree):
        if isinstance(part, ast.Expr) and isinstance(part.value, ast.Constant):
            yield from _examples(str(part.value.value), part.lineno)


def _unguarded(node: ast.stmt) -> list[ast.stmt]:
    return (
        node.body
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
        else [node]
    )


def _asserts(node: ast.AST, asserting: set[str]) -> bool:
    for part in ast.walk(node):
        if isinstance(part, ast.Assert) or (isinstance(part, ast.Name) and part.id == "AssertionError"):
            return True
        if isinstance(part, ast.Call) and ast.unparse(part.func) in {*asserting, "pytest.raises", "raises"}:
            return True
    return False


def _can_inline(function: Function, call: ast.Call) -> bool:
    """HumanEval's `check(f)` becomes its body, which gives each assertion a result of its own."""
    return (
        len(function.args.args) == len(call.args) == 1
        and function.args.args[0].arg == "candidate"
        and not any(isinstance(part, ast.Nonlocal) for part in ast.walk(function))
        and not any(
            isinstance(part, ast.Return)
            for node in function.body
            if not isinstance(node, Function)
            for part in ast.walk(node)
        )
    )


def _statement(node: ast.stmt, asserting: set[str], candidate: str = "candidate") -> Step:
    source = ast.unparse(node)
    # `assert True` would give marks to any draft.
    vacuous = isinstance(node, ast.Assert) and isinstance(node.test, ast.Constant) and node.test.value
    if vacuous or isinstance(node, Function | ast.ClassDef) or not _asserts(node, asserting):
        return Step("code", source)
    shown = f"assert {ast.unparse(node.test)}" if isinstance(node, ast.Assert) else source
    return Step("code", source, _title(shown.replace("candidate(", f"{candidate}(")))


def _title(source: str) -> str:
    line = re.sub(r"\s*\n\s*", " ", source.strip())
    return line if len(line) <= 200 else f"{line[:197]}..."


def _bases(cls: ast.ClassDef) -> list[str]:
    return [ast.unparse(base) for base in cls.bases]


def _lineage(cls: ast.ClassDef, classes: dict[str, ast.ClassDef]) -> list[ast.ClassDef]:
    parents = [classes[name] for name in _bases(cls) if name in classes and classes[name].lineno < cls.lineno]
    return [*(ancestor for parent in parents for ancestor in _lineage(parent, classes)), cls]


def _skipped(node: Function | ast.ClassDef) -> bool:
    return any(re.match(r"([\w.]+\.)?skip\b", ast.unparse(mark)) for mark in node.decorator_list)


def _cases(function: Function, name: str, bound: int) -> Iterator[Step]:
    if _skipped(function):
        return
    marks = [mark for mark in function.decorator_list if isinstance(mark, ast.Call)]
    tables = [mark for mark in marks if ast.unparse(mark.func).endswith("parametrize")]
    needed = function.args.args[bound : len(function.args.args) - len(function.args.defaults)]
    if needed and not marks:
        raise _fault(
            function.lineno,
            f"{name} takes '{needed[0].arg}', but fixtures are not supported. Make the value inside the test.",
        )
    sizes = [len(getattr(table.args[1], "elts", ())) if len(table.args) > 1 else 0 for table in tables]
    if tables and all(sizes):
        yield from (Step("call", name, f"{name}[{case}]", case) for case in range(math.prod(sizes)))
    else:
        yield Step("call", name, name)


def _examples(text: str, line: int) -> Iterator[Step]:
    try:
        examples = doctest.DocTestParser().get_examples(text)
    except ValueError as error:
        raise _fault(line, f"{error}. Correct that example.") from None
    for example in examples:
        try:
            ast.parse(example.source)
        except SyntaxError as error:
            raise _fault(line + example.lineno, f"{error.msg}. Correct the Python there.") from None
        if example.options.get(doctest.SKIP):
            continue
        if example.want:
            source = ">>> " + example.source.rstrip().replace("\n", "\n... ")
            yield Step("example", f"{source}\n{example.want}", _title(f">>> {example.source}"))
        else:
            yield from (_statement(node, set()) for node in ast.parse(example.source).body)
