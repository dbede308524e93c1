"""JSON whose shape is somebody else's: a schema, a graph's parameters, a provider's own fields."""

import hashlib
import json
from collections.abc import Mapping

JsonObject = Mapping[str, object]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def well_formed(text: str) -> str:
    r"""The text without halves of characters, which JSON's `\ud800` can make and UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def is_well_formed(value: object) -> bool:
    """Whether no text within a JSON value holds half a character."""
    try:
        json.dumps(value, ensure_ascii=False, default=str).encode()
    except UnicodeEncodeError:
        return False
    return True


def canonical(value: object) -> str:
    """The one spelling of a JSON value, in which neither the order of keys nor 2.0 against 2 matters."""
    whole = json.loads(
        json.dumps(value),
        parse_float=lambda text: int(n) if (n := float(text)).is_integer() and abs(n) < 1e15 else n,
    )
    return well_formed(json.dumps(whole, sort_keys=True, ensure_ascii=False))
