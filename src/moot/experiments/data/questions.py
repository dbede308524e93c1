"""Rows as checked questions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from moot.core.task import Kind
from moot.errors import InputError
from moot.experiments.data.choices import read_choices
from moot.experiments.data.columns import Columns
from moot.experiments.data.golds import Gold, GoldColumn, infer_gold_kind, read_gold
from moot.experiments.data.items import Item
from moot.experiments.data.rows import BadRows, Row, cell_text
from moot.experiments.data.spec import DataSpec
from moot.experiments.data.workbooks import UNCOMPUTED
from moot.spec.tasks import make_task

_SPREADSHEET_ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", UNCOMPUTED}
_LONGEST_COLUMN = 2000

Draft = tuple[Row, Item, Gold]


def read_questions(
    rows: Sequence[Row], columns: Columns, spec: DataSpec, bad: BadRows
) -> tuple[Kind, list[Item]]:
    drafts: list[Draft] = []
    lines: dict[str, int] = {}
    for number, row in enumerate(rows, 1):
        with bad.at(row):
            item = _item(row, number, columns, spec.instruction)
            if item.id in lines:
                raise InputError(
                    f"the id '{item.id}' is on line {lines[item.id]} too. "
                    "Change it, or pass --column id= to number the rows."
                )
            lines[item.id] = row.line
            drafts.append((row, item, read_gold(row.cells.get(columns.fields.get("answer", "")))))
    kind = _kind(drafts, columns) if spec.kind == "auto" else spec.kind
    golds = GoldColumn(
        kind,
        [(gold, item.choices) for _, item, gold in drafts],
        decimal=spec.decimal,
        gold_as=spec.gold_as,
        separator=rows[0].separator,
    )
    listed = any(item.choices for _, item, _ in drafts)
    items = []
    for row, item, gold in drafts:
        with bad.at(row):
            if kind == "choice" and not item.choices and (listed or not _lists_choices(item.question)):
                raise InputError(
                    "there are no choices. Add them, name their column with --column choices=NAME, "
                    "or pass --kind short."
                )
            hidden = item.hidden_tests if kind == "code" else None
            if kind == "code" and gold.text and not hidden:
                raise InputError("code is scored by tests, not by an answer. Add a `tests` column.")
            items.append(replace(item, gold=golds.read(gold, item.choices), hidden_tests=hidden))
    return kind, items


def _lists_choices(question: str) -> bool:
    return all(re.search(rf"\b{letter}[).:]", question, re.I) for letter in "AB")


def _kind(drafts: Sequence[Draft], columns: Columns) -> Kind:
    if any(item.choices for _, item, _ in drafts):
        return "choice"
    if any(item.hidden_tests for _, item, _ in drafts):
        return "code"
    if columns.fields.get("answer") in ("summary", "highlights", "translation"):
        return "text"
    golds = [gold for _, _, gold in drafts if gold.text]
    if golds and all(re.fullmatch(r"\(?[A-J]\)?", gold.text) for gold in golds):
        return "choice"
    return infer_gold_kind(golds)


def _item(row: Row, number: int, columns: Columns, instruction: str | None) -> Item:
    for name in (*columns.fields.values(), *columns.choices):
        if isinstance(value := row.cells.get(name), str) and value in _SPREADSHEET_ERRORS:
            raise InputError(
                f"the formula in '{name}' has no value ({value}). Mend it in a spreadsheet and save."
            )
    cells = {field: row.cells.get(name) for field, name in columns.fields.items()}
    if isinstance(cells["question"], list | dict):
        raise InputError(
            "the question is a list or an object. Name a column of text with --column question=NAME."
        )
    if not (question := cell_text(cells["question"]).strip()):
        raise InputError(f"'{columns.fields['question']}' is empty. Write the question, or remove the row.")
    choices = read_choices([row.cells.get(name) for name in columns.choices] or cells.get("choices"))
    parts = (instruction, cell_text(cells.get("context")).strip(), question)
    tests = _code(cells.get("tests"))
    task = make_task({"question": "\n\n".join(filter(None, parts)), "choices": choices, "tests": tests})
    return Item(
        id=cell_text(cells.get("id")).strip() or str(number),
        question=task["question"],
        choices=choices,
        tests=tests,
        hidden_tests=_code(cells.get("hidden_tests")) or tests,
        stub=_code(cells.get("stub")),
        columns={name: row.text(name)[:_LONGEST_COLUMN] for name in columns.rest},
    )


def _code(value: object) -> str | None:
    text = "\n".join(map(cell_text, value)) if isinstance(value, list) else cell_text(value)
    return text if text.strip() else None
