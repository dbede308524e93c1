"""Which of a file's columns holds which field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from string import ascii_lowercase

from moot.errors import InputError, suggest
from moot.experiments.data.rows import Row, plain_name

# The first name that a file has wins, so `answer` beats a worked `solution`.
USUAL_NAMES = {
    field: names.split()
    for field, names in {
        "question": "question questions question_text problem prompt query input article document text "
        "sentence source",
        "answer": "answer answers gold gold_answer correct_answer final_answer answer_key correct correct_option "
        "ground_truth expected expected_answer expected_output target reference reference_answer summary "
        "highlights translation label solution output",
        "choices": "choices options answer_choices answer_options alternatives",
        "id": "id question_id task_id qid uid",
        "context": "context passage",
        "tests": "tests visible_tests",
        "hidden_tests": "hidden_tests",
        "stub": "stub",
    }.items()
}
_CHOICE = re.compile(r"(?:choice|option|opt|answer)?([a-z])|(?:choice|option|opt)(\d{1,2})")


@dataclass(frozen=True)
class Columns:
    fields: dict[str, str]
    choices: list[str]  # where each choice has a column of its own
    rest: list[str]


def wanted_names(given: Mapping[str, str]) -> list[str]:
    usual = [name for names in USUAL_NAMES.values() for name in names]
    return [
        *usual,
        *(name.strip() for names in given.values() for name in [names, *names.split(",")] if name),
    ]


def find_columns(path: Path, rows: Sequence[Row], given: Mapping[str, str]) -> Columns:
    present = {plain_name(name): name for name in dict.fromkeys(name for row in rows for name in row.cells)}

    def named(name: str) -> str:
        if plain_name(name) not in present:
            raise InputError(f"{path} has no column '{name}'. {suggest(name, present.values())}")
        return present[plain_name(name)]

    fields: dict[str, str] = {}
    choices: list[str] = []
    for field, name in given.items():
        if field == "choices" and "," in name:
            choices = [named(part) for part in name.split(",")]
        elif name:
            fields[field] = named(name)
    free = {key: name for key, name in present.items() if name not in (*fields.values(), *choices)}
    for field, names in USUAL_NAMES.items():
        if field not in given and (key := next((k for k in map(plain_name, names) if k in free), None)):
            fields[field] = free.pop(key)
    if "choices" not in fields and "choices" not in given:
        choices = _choice_columns(free)
    rest = [name for name in free.values() if name not in choices]
    if "question" not in fields:
        raise InputError(
            f"{path} has no question column among: {', '.join(present.values()):.300}. "
            "Name it with --column question=NAME."
        )
    if "answer" not in fields and "answer" not in given:
        for name in rest:
            # Running as if there were no labels would waste the whole run.
            if "answer" in name.lower() or get_close_matches(plain_name(name), ["answer"], cutoff=0.75):
                raise InputError(
                    f"{path} has no column 'answer', but has '{name}'. Use it with --column 'answer={name}', "
                    "or run without labels with --column answer=."
                )
    return Columns(fields, choices, rest)


def _choice_columns(free: Mapping[str, str]) -> list[str]:
    labels = {
        match[1] or str(int(match[2])): name
        for key, name in free.items()
        if (match := _CHOICE.fullmatch(key))
    }
    for order in (ascii_lowercase, [str(n) for n in range(27)], [str(n) for n in range(1, 28)]):
        run = []
        for label in order:
            if label not in labels:
                break
            run.append(labels[label])
        if len(run) > 1:
            return run
    return []
