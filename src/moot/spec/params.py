"""Parameters: given as `debate:rounds=3,topology=ring`, and used in a file as `$rounds`."""

import re
from collections.abc import Mapping
from typing import Any

from moot.errors import InputError, suggest
from moot.workspace import Document
from moot.workspace.documents import Place

MAX_REFERENCE = 4096
MAX_TEXT = 64 * 1024

# The colon of a Windows drive starts no parameters.
_REFERENCE = re.compile(r"((?:[A-Za-z]:[\\/])?[^:]*)(?::(.*))?", re.DOTALL)
# A comma starts a new parameter only before `name=`, so that a value can be a list.
_SEPARATOR = re.compile(r",(?=\s*\w+\s*=)")
_USE = re.compile(r"\$\$|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}")


def split_reference(reference: str) -> tuple[str, dict[str, str]]:
    """The graph's name or path, and its parameters as typed."""
    match = _REFERENCE.fullmatch(reference.strip())
    if not match or not match[1] or len(reference) > MAX_REFERENCE:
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
    """Typed text as the kind of value that its default is, so that prompts see real numbers."""
    if not isinstance(value, str):
        return value
    if value.lower() in ("", "null"):
        return None
    if isinstance(default, bool):
        return {"true": True, "yes": True, "false": False, "no": False}.get(value.lower(), value)
    if isinstance(default, int | float) and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", value):
        return float(value) if "." in value else int(value)
    return value.removeprefix("[").removesuffix("]") if isinstance(default, list) else value


def bind(name: str, defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    for key in given:
        if key not in defaults:
            raise InputError(f"The graph '{name}' has no parameter '{key}'. {suggest(key, defaults)}")
    return {key: _typed(given[key], value) if key in given else value for key, value in defaults.items()}


def substitute(value: Any, params: Mapping[str, Any], document: Document, place: Place) -> Any:
    """Put the parameters in. One that stands alone keeps its type; `$$` is a dollar sign."""
    if isinstance(value, dict):
        return {key: substitute(item, params, document, (*place, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [substitute(item, params, document, (*place, i)) for i, item in enumerate(value)]
    if not isinstance(value, str):
        return value

    def look_up(use: re.Match[str]) -> Any:
        if (name := use[1] or use[2]) is None:
            return "$"
        if name not in params:
            raise document.error(place, f"'${name}' is not declared under `params`. {suggest(name, params)}")
        return params[name]

    if whole := _USE.fullmatch(value):
        return look_up(whole)
    size = 0
    for use in _USE.finditer(value):
        if (size := size + len(str(look_up(use)))) > MAX_TEXT:
            raise document.error(
                place, f"with its parameters, this text is over {MAX_TEXT:,} characters. Shorten it."
            )
    return _USE.sub(lambda use: str(look_up(use)), value)
