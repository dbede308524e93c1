"""Parameters: given as `debate:rounds=3,topology=ring`, and used in a file as `$rounds`."""

import re
from typing import Any

from moot.answers.verdicts import as_flag
from moot.core.json import JsonObject
from moot.errors import InputError, suggest
from moot.workspace import Document
from moot.workspace.expansion import MAX_CHARACTERS, MAX_VALUES
from moot.workspace.validation import Place

MAX_REFERENCE = 4096

# The colon of a Windows drive starts no parameters.
_REFERENCE = re.compile(r"((?:[A-Za-z]:[\\/])?[^:]*)(?::(.*))?", re.DOTALL)
# A comma starts a new parameter only before `name=`, so that a value can be a list.
_SEPARATOR = re.compile(r",(?=\s*\w+\s*=)")
_USE = re.compile(r"\$\$|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}")


def split_reference(reference: str) -> tuple[str, dict[str, str]]:
    """The graph's name or path, and its parameters as typed."""
    match = _REFERENCE.fullmatch(reference.strip()) if len(reference) <= MAX_REFERENCE else None
    if not match or not match[1]:
        raise InputError(
            f"Name a graph, as in `vote` or `debate:rounds=3`, in at most {MAX_REFERENCE} characters. "
            "`moot list` shows them."
        )
    params: dict[str, str] = {}
    for pair in filter(None, _SEPARATOR.split((match[2] or "").strip(" ,"))):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise InputError(
                f"'{pair}' is not a parameter. Write them as in `debate:rounds=3,topology=ring`."
            )
        if key in params:
            raise InputError(f"The parameter '{key}' is given twice in '{reference}'. Keep one.")
        params[key] = value
    return match[1].strip(), params


def _typed(value: Any, default: Any) -> Any:
    """Typed text as the kind of value that its default is, so that prompts see real numbers and lists."""
    if not isinstance(value, str):
        return value
    # An empty number, as from an unset shell variable, is left to be refused.
    if value.lower() == "null" or not (value or isinstance(default, int | float)):
        return None
    if isinstance(default, bool):
        return value if (flag := as_flag(value)) is None else flag
    if isinstance(default, list):
        parts = filter(None, map(str.strip, value.removeprefix("[").removesuffix("]").split(",")))
        return [_typed(part, default[0] if default else "") for part in parts]
    if isinstance(default, int | float) and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", value):
        return float(value) if "." in value else int(value)
    return value


def suits(value: object, default: object) -> bool:
    """Whether a value is of the sort that a parameter's default is."""
    sorts = (bool, int | float, str, list | tuple)
    own, wanted = (
        next((sort for sort in sorts if isinstance(given, sort)), None) for given in (value, default)
    )
    return own is not None and (default is None or own == wanted)


def bind(name: str, defaults: JsonObject, given: JsonObject) -> JsonObject:
    for key in given:
        if key not in defaults:
            raise InputError(f"The graph '{name}' has no parameter '{key}'. {suggest(key, defaults)}")
    return {key: _typed(given[key], value) if key in given else value for key, value in defaults.items()}


class Substitution:
    """Puts parameters in, for a graph and the graphs within it, each of which can multiply them."""

    def __init__(self) -> None:
        self._values = self._characters = 0

    @property
    def spent(self) -> bool:
        return self._values > MAX_VALUES or self._characters > MAX_CHARACTERS

    def _count(self, value: Any) -> None:
        waiting = [value]
        while waiting and not self.spent:
            part = waiting.pop()
            self._values += 1
            if isinstance(part, dict | list | tuple):
                waiting += part.items() if isinstance(part, dict) else part
            else:
                self._characters += len(str(part))

    def apply(self, value: Any, params: JsonObject, document: Document, place: Place) -> Any:
        """A parameter that stands alone keeps its type; `$$` is a dollar sign."""
        if isinstance(value, dict):
            return {key: self.apply(item, params, document, (*place, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.apply(item, params, document, (*place, i)) for i, item in enumerate(value)]
        if not isinstance(value, str):
            return value

        def look_up(use: re.Match[str]) -> Any:
            if (name := use[1] or use[2]) is None:
                return "$"
            if name not in params:
                raise document.error(
                    place, f"'${name}' is not declared under `params`. {suggest(name, params)}"
                )
            self._count(params[name])
            if self.spent:
                limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
                raise document.error(
                    place, f"parameters add more than {limits} in all. Shorten '${name}', or use it less."
                )
            return params[name]

        whole = _USE.fullmatch(value)
        return look_up(whole) if whole else _USE.sub(lambda use: str(look_up(use)), value)
