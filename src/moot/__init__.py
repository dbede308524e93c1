"""LLM voting, debate and self-correction as LangGraph graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moot.errors import InputError, MootError, RunError

if TYPE_CHECKING:
    from moot.answers import extract
    from moot.core.result import Result
    from moot.core.state import State
    from moot.engine import Pipeline, Steps, load
    from moot.integrations.chat_model import ChatMoot

__all__ = [
    "ChatMoot",
    "InputError",
    "MootError",
    "Pipeline",
    "Result",
    "RunError",
    "State",
    "Steps",
    "extract",
    "load",
]

# LangGraph takes seconds to import, which `moot --help` and `moot.extract` should not pay.
_LATE = {
    "ChatMoot": "moot.integrations.chat_model",
    "extract": "moot.answers",
    "load": "moot.engine",
    "Pipeline": "moot.engine",
    "Result": "moot.core.result",
    "State": "moot.core.state",
    "Steps": "moot.engine",
}


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module 'moot' has no attribute '{name}'")
    return getattr(import_module(_LATE[name]), name)
