"""The node kinds, by the names that graph files use."""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import TypeVar

from moot.errors import InputError
from moot.nodes.base import Node

_KINDS: dict[str, type[Node]] = {}
NodeClass = TypeVar("NodeClass", bound=type[Node])


def node_kind(name: str) -> Callable[[NodeClass], NodeClass]:
    """Make a class usable in graph files as `kind: name`."""

    def register(kind: NodeClass) -> NodeClass:
        _KINDS[name] = kind
        return kind

    return register


@cache
def _import_kinds() -> None:
    package = import_module("moot.nodes.kinds")
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")
    for entry in entry_points(group="moot.nodes"):
        try:
            entry.load()
        except Exception as error:  # anyone's code
            raise InputError(
                f"The node kind '{entry.name}' cannot be loaded from {entry.value} "
                f"({type(error).__name__}: {error}). Mend or uninstall its package."
            ) from error


def node_kinds() -> dict[str, type[Node]]:
    """Every kind: Moot's own, and those that other packages add through the `moot.nodes` entry point."""
    _import_kinds()
    return _KINDS
