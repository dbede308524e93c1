"""Settings classes, and their faults in words."""

from collections.abc import Sequence
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from moot.core.json import JsonObject
from moot.errors import InputError, suggest

MAX_PROBLEMS = 50

Place = Sequence[str | int]
Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    """Settings from a file, where an unknown key is a mistake."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        validate_default=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _keywords_in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        keywords = {
            name for name, field in cls.model_fields.items() if get_origin(field.annotation) is Literal
        }
        return {
            key: value.lower() if key in keywords and isinstance(value, str) else value
            for key, value in given.items()
        }


def _keys(annotation: object) -> set[str]:
    """The keys of the settings classes within a type."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {field.alias or name for name, field in annotation.model_fields.items()}
    return {key for part in get_args(annotation) for key in _keys(part)}


def explain(error: ValidationError, model: type[BaseModel]) -> list[tuple[Place, str]]:
    """Pydantic's findings as sentences, each with the place of its value."""
    found: list[tuple[Place, str]] = []
    for item in error.errors()[:MAX_PROBLEMS]:
        place = item["loc"]
        name = ".".join(map(str, place))
        if item["type"] == "extra_forbidden":
            outer = model.model_fields.get(str(place[0]))
            known = _keys(outer.annotation if outer else model)
            message = f"unknown key '{name}'. {suggest(place[-1], known)}"
        elif item["type"] == "missing":
            message = f"'{name}' is missing. Add it."
        elif item["type"] == "too_short":
            message = f"'{name}' is empty. Add at least one."
        elif item["type"] == "too_long":
            message = f"'{name}' has more than the limit of {item['ctx']['max_length']} entries. Use fewer."
        elif item["type"] == "value_error":
            message = (f"'{name}': " if name else "") + item["msg"].removeprefix("Value error, ")
        else:
            message = f"'{name}' is {item['input']!r:.60}. {item['msg'].replace('Input', 'It', 1)}."
        found.append((place, message))
    return found


def validated(model: type[Model], given: JsonObject) -> Model:
    """Settings that came from flags or arguments, and so have no file or line."""
    try:
        return model.model_validate(dict(given))
    except ValidationError as error:
        raise InputError(" ".join(f"The option {text}" for _, text in explain(error, model))) from None
