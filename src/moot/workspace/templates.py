"""Jinja's sandbox with a meter, so that a template costs time and memory in step with its variables.

The sandbox alone keeps a template from Python's internals, but not from `9 ** 9 ** 9` or a loop in a loop.
Here each value is paid for by its size when it is used, and each body when it is entered. What can make
far more than it is given pays beforehand, or is left out.
"""

from collections.abc import Collection, Iterator, Mapping
from contextvars import ContextVar
from types import BuiltinMethodType, GeneratorType
from typing import Any

from jinja2 import DictLoader, StrictUndefined, Template, Undefined, filters, nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from moot.core.json import JsonObject

MAX_WORK = 2_000_000  # in characters
MAX_GROWTH = 10  # more work for each character of the variables
MAX_DIGITS = 100
_STEP = 10  # what one tag or value costs
_TOO_LARGE = 10**MAX_DIGITS

_PLAIN_FILTERS = (
    "abs|capitalize|count|d|default|dictsort|e|escape|first|float|groupby|int|items|last|length|list|lower|map"
    "|max|min|reject|rejectattr|reverse|select|selectattr|sort|string|title|trim|truncate|unique|upper|wordcount"
)
_METHODS = (
    "capitalize|count|endswith|get|items|keys|lower|lstrip|partition|removeprefix|removesuffix|rpartition"
    "|rstrip|split|splitlines|startswith|strip|title|upper|values"
)
_CHARGE = "_charge"


def _sizes(value: object) -> Iterator[int]:
    """Part by part, so that a list which holds another many times over is not walked to its end."""
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, str):
            yield _STEP + len(part)
            continue
        if isinstance(part, int) and abs(part) >= _TOO_LARGE:
            raise OverflowError(f"a number has more than {MAX_DIGITS} digits")
        if isinstance(part, Namespace):
            part = object.__getattribute__(part, "__dict__")
        if not isinstance(part, Collection) or isinstance(part, Undefined):
            yield _STEP
        else:
            yield _STEP + len(part)
            waiting += [*part, *part.values()] if isinstance(part, Mapping) else part


class _Meter:
    def __init__(self, variables: Mapping[str, Any]) -> None:
        self._left, self._variables = MAX_WORK, variables

    def pay(self, cost: int) -> None:
        self._left -= max(cost, 0)
        # Nearly every prompt ends before its variables need measuring.
        if self._left < 0 and self._variables:
            self._left += MAX_GROWTH * sum(_sizes(self._variables))
            self._variables = {}
        if self._left < 0:
            raise OverflowError(
                f"its loops or repeats handle more than {MAX_WORK:,} characters "
                f"plus {MAX_GROWTH} times its variables"
            )


_meter: ContextVar[_Meter] = ContextVar("meter")


@pass_context  # so that Jinja does not work it out while compiling
def _charge(context: Context, value: Any, cost: int = 0) -> Any:
    meter = _meter.get()
    if isinstance(value, str):
        meter.pay(cost + len(value))
        return value
    value = list(value) if isinstance(value, GeneratorType) else value
    for size in _sizes(value):
        meter.pay(size)
    return value


def _replace(text: object, old: object, new: object, count: int = -1) -> str:
    _meter.get().pay(str(text).count(str(old)) * len(str(new)))
    return str(text).replace(str(old), str(new), count)


@pass_context
def _join(context: Context, value: Collection[Any], d: str = "", attribute: str | None = None) -> str:
    _meter.get().pay(len(value) * len(str(d)))
    return filters.sync_do_join(context.eval_ctx, value, d, attribute)


def _indent(text: str, width: int | str = 4, first: bool = False, blank: bool = False) -> str:
    _meter.get().pay((len(text.splitlines()) + 1) * (len(width) if isinstance(width, str) else width))
    return filters.do_indent(text, width, first, blank)


@pass_context
def _json(context: Context, value: object, indent: int | None = None) -> str:
    return filters.do_tojson(context.eval_ctx, value, indent and min(indent, 8))


def _round(value: float, precision: int = 0, method: Any = "common") -> float:
    return filters.do_round(value, max(-MAX_DIGITS, min(precision, MAX_DIGITS)), method)


def _sum(values: Collection[Any]) -> Any:
    return sum(values)  # with no `start`, which would let it add up lists in quadratic time


def _only_looks_at(node: nodes.Node) -> nodes.Node | None:
    """The operand that a node can use at no cost, however large it is."""
    if isinstance(node, nodes.If | nodes.CondExpr):
        return node.test
    if isinstance(node, nodes.Getattr) or (
        isinstance(node, nodes.Filter) and node.name in ("length", "count")
    ):
        return node.node
    return node.node if isinstance(node, nodes.Getitem) and not isinstance(node.arg, nodes.Slice) else None


class _Metering(NodeTransformer):
    def __init__(self) -> None:
        self._free: set[int] = set()

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(operand := _only_looks_at(node), nodes.Name | nodes.Getattr):
            self._free.add(id(operand))
        if isinstance(node, nodes.CallBlock):  # Jinja needs these two as they are
            self._free.add(id(node.call))
        if isinstance(node, nodes.Filter) and not any(f.node for f in (node, *node.find_all(nodes.Filter))):
            self._free.add(id(node))
        self.generic_visit(node)
        if isinstance(node, nodes.Template | nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block):
            node.body.insert(0, nodes.ExprStmt(_charged(nodes.Const(""), _cost(node)), lineno=node.lineno))
        if isinstance(node, nodes.For) and node.test:
            node.test = nodes.Or(_charged(nodes.Const(""), _cost(node.test)), node.test)
        if (
            not isinstance(node, nodes.Expr)
            or isinstance(node, nodes.Const | nodes.TemplateData | nodes.Slice | nodes.NSRef)
            or getattr(node, "ctx", "load") != "load"
            or id(node) in self._free
        ):
            return node
        return _charged(node)


def _cost(node: nodes.Node) -> int:
    """Of a body's own tags and text."""
    parts = (node, *node.find_all(nodes.Node))
    return sum(_STEP + len(str(getattr(part, "data", getattr(part, "value", "")))) for part in parts)


def _charged(value: nodes.Expr, cost: int = 0) -> nodes.Filter:
    return nodes.Filter(
        value, _CHARGE, [nodes.Const(cost)] if cost else [], [], None, None, lineno=value.lineno
    )


class MeteredSandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "%"})

    def __init__(self, sources: Mapping[str, str]) -> None:
        super().__init__(
            loader=DictLoader(sources),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self.filters = {name: self.filters[name] for name in _PLAIN_FILTERS.split("|")}
        self.filters |= {"replace": _replace, "join": _join, "indent": _indent, "tojson": _json}
        self.filters |= {"round": _round, "sum": _sum, _CHARGE: _charge}
        del self.globals["lipsum"], self.tests["in"]

    def make_globals(self, d: Any) -> dict[str, Any]:
        return {**self.globals, **(d or {})}  # Jinja's ChainMap is slow to copy, which each include does

    def compile(self, source: Any, *args: Any, **kwargs: Any) -> Any:
        tree = _Metering().visit(self.parse(source)).set_environment(self)
        return super().compile(tree, *args, **kwargs)  # type: ignore[call-overload]

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "%" and isinstance(left, str):
            raise SecurityError("`%` cannot format text here; join the parts with `~`")
        if operator == "**" and isinstance(right, int) and abs(left) > 1 and right > 4 * MAX_DIGITS:
            raise OverflowError(f"a number has more than {MAX_DIGITS} digits")
        for repeated, times in ((left, right), (right, left)) if operator == "*" else ():
            if isinstance(repeated, Collection) and isinstance(times, int):
                _meter.get().pay(
                    times * (len(repeated) if isinstance(repeated, str) else sum(_sizes(repeated)))
                )
        return super().call_binop(context, operator, left, right)

    def is_safe_callable(self, obj: Any) -> bool:
        if isinstance(obj, BuiltinMethodType):
            return obj.__name__ in _METHODS.split("|")
        owner = getattr(obj, "__self__", obj)
        return isinstance(owner, Macro | LoopContext) or obj in self.globals.values()


def fill(template: Template, variables: JsonObject) -> str:
    token = _meter.set(_Meter(variables))
    try:
        return template.render(variables)
    finally:
        _meter.reset(token)
