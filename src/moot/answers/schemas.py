"""JSON Schemas that a caller gives, and the values that fit them."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from moot.core.json import JsonObject
from moot.errors import InputError

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

_PATTERN_SECONDS = 0.2


def _pattern(
    validator: "Validator", pattern: str, value: object, schema: object
) -> Iterator["ValidationError"]:
    """With a time limit, which `re` lacks: a client of `moot serve` chooses the pattern."""
    import regex
    from jsonschema import ValidationError

    if isinstance(value, str) and not regex.search(pattern, value, timeout=_PATTERN_SECONDS):
        yield ValidationError(f"it does not match {pattern!r}")


@lru_cache(maxsize=256)
def _validator(source: str) -> "Validator":
    from jsonschema import SchemaError, validators
    from referencing import Registry

    schema: Any = json.loads(source)
    try:
        dialect: Any = validators.validator_for(schema)
        dialect.check_schema(schema, format_checker=None)
    except (SchemaError, RecursionError, TypeError, AttributeError) as error:
        fault = f"{error.json_path}: {error.message:.200}" if isinstance(error, SchemaError) else error
        raise InputError(f"This is not a valid JSON Schema ({fault}). Correct it.") from None
    # With a registry of its own, it fetches no address that a `$ref` names.
    made: Validator = validators.extend(dialect, {"pattern": _pattern})(schema, registry=Registry())  # type: ignore[no-untyped-call]
    return made


def check_schema(schema: JsonObject) -> None:
    _validator(json.dumps(schema))


def fits(value: Any, schema: JsonObject) -> bool:
    validator = _validator(json.dumps(schema))
    try:
        return validator.is_valid(value)
    except (
        Exception
    ):  # a reference that leads nowhere or in a circle, or a pattern that is broken or too slow
        return False
