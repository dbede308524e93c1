"""Rules on the source that neither import-linter nor mypy can hold."""

import ast
import re
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src"
UNTYPED = re.compile(r"(dict|Mapping)\[str, Any\]")
TREES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text()
    )
    for path in SOURCE.rglob("*.py")
}


def imports(module):
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.module in TREES:
            yield from ((node.module, alias.name) for alias in node.names)


def definition(module, name):
    for node in TREES[module].body:
        targets = [getattr(node, "target", None), *getattr(node, "targets", ())]
        if name in (getattr(node, "name", None), *(getattr(target, "id", None) for target in targets)):
            return node
    return next((definition(source, name) for source, found in imports(module) if found == name), None)


def visible_types(node):
    """What a caller sees: no private member, and nothing within a function's body but `self.name: type`."""
    if isinstance(node, ast.ClassDef):
        return [text for member in node.body for text in visible_types(member)]
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        if re.match(r"_(?!_)", node.name):
            return []
        members = [
            part
            for part in ast.walk(node)
            if isinstance(part, ast.AnnAssign) and re.match(r"self\.[^_]", ast.unparse(part))
        ]
        return [ast.unparse(part) for part in (node.args, node.returns, *members) if part]
    return (
        [ast.unparse(node)]
        if isinstance(node, ast.Assign | ast.AnnAssign) and not ast.unparse(node).startswith("_")
        else []
    )


def test_no_untyped_dictionary_crosses_a_package():
    crossing = {
        (source, name)
        for module in TREES
        for source, name in imports(module)
        if source.split(".")[:2] != module.split(".")[:2]
    }
    untyped = [
        pair for pair in sorted(crossing) if any(map(UNTYPED.search, visible_types(definition(*pair))))
    ]
    assert (len(crossing) > 100, untyped) == (True, [])
