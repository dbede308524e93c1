"""What a user passes in, as a task."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Annotated, Any, cast

from pydantic import AfterValidator

from moot.answers import check_kind
from moot.core.json import is_well_formed
from moot.core.task import Chat, Kind, Task
from moot.errors import InputError, suggest

MAX_QUESTION_CHARACTERS = 1_000_000

# A setting that names an answer type, in any letter case.
KindName = Annotated[Kind, AfterValidator(lambda name: check_kind(name.lower()))]


def make_task(given: object, default_kind: Kind = "auto") -> Task:
    """From a question, or a mapping with `question` and, if wanted, `kind`, `choices` and `tests`."""
    fields: Mapping[str, Any] = given if isinstance(given, Mapping) else {"question": given}
    if unknown := [key for key in fields if key not in Task.__annotations__]:
        raise InputError(f"Unknown input '{unknown[0]}'. {suggest(unknown[0], Task.__annotations__)}")
    question, kind, choices = (
        fields.get("question"),
        fields.get("kind") or "auto",
        fields.get("choices") or [],
    )
    if not isinstance(question, str) or not question.strip():
        fault = "empty" if isinstance(question, str | None) else f"a {type(question).__name__}, not text"
        raise InputError(f'The question is {fault}. Give one such as "What is 17 * 23?".')
    kind = check_kind(kind)
    if not isinstance(choices, list | tuple) or len(choices) == 1 or len(choices) > len(ascii_uppercase):
        raise InputError("Give from 2 to 26 choices: a list, or --choice once for each.")
    choices = [str(choice).strip() for choice in choices]
    if not all(choices):
        raise InputError("A choice is empty. Fill it in or remove it.")
    if not isinstance(tests := fields.get("tests") or None, str | None):
        raise InputError("`tests` must be the text of a Python file of tests.")
    chat = fields.get("chat")
    if chat is not None and not (isinstance(chat, dict) and set(chat) == set(Chat.__annotations__)):
        raise InputError("`chat` is for Moot's own use. Give a conversation as `messages`.")
    texts = (question, *choices, tests or "")
    if sum(map(len, texts)) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question, with any choices and tests, is over {MAX_QUESTION_CHARACTERS:,} characters long. Shorten it."
        )
    if not is_well_formed(texts):
        raise InputError("The question is not valid UTF-8 text. Save it or type it as UTF-8.")
    if kind == "auto":
        kind = "choice" if choices else "code" if tests else default_kind
    return {
        "question": question.strip(),
        "kind": kind,
        "choices": choices,
        "tests": tests,
        "chat": cast(Chat | None, chat),
    }
