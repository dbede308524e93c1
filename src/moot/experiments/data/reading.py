"""From a data spec to its checked questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path

from moot.core.task import Kind
from moot.errors import InputError, suggest
from moot.experiments.data.arithmetics import arithmetic_rows
from moot.experiments.data.columns import Columns, find_columns, wanted_names
from moot.experiments.data.downloads import download
from moot.experiments.data.items import Dataset
from moot.experiments.data.questions import read_questions
from moot.experiments.data.rows import BadRows, Row
from moot.experiments.data.sources import BUILT_IN, Source, recognise
from moot.experiments.data.spec import DataSpec
from moot.experiments.data.tables import table_rows
from moot.workspace.folders import LIBRARY, typed_path


def read_data(spec: DataSpec, base: Path, home: Path) -> Dataset:
    """Relative paths start at `base`. Downloads are kept under `home`."""
    bad = BadRows()
    source = BUILT_IN.get(spec.source)
    if source and spec.columns:
        raise InputError(f"'{spec.source}' has a layout of its own. Leave out --column, or give only a path.")
    if spec.source == "arithmetics" and not spec.file:
        rows = arithmetic_rows(spec.limit or 100, spec.seed)
    else:
        wanted = wanted_names(spec.columns) + [mark for known in BUILT_IN.values() for mark in known.marks]
        tables = [table_rows(path, wanted, sheet=spec.sheet, bad=bad) for path in _paths(spec, base, home)]
        # Files take turns, so that a limit keeps every kind of question.
        rows = [row for turn in zip_longest(*tables) for row in turn if row]
    name = spec.name or (spec.source if source else Path(spec.source.removesuffix(".gz")).stem)
    credit = source.credit if source else ""
    if rows and not source and not spec.columns:
        source = recognise(rows[0])
    if source:
        rows = list(islice(_converted(rows, source, spec.seed, bad), spec.limit))
        spec = spec.model_copy(
            update={
                "kind": source.kind if spec.kind == "auto" else spec.kind,
                "instruction": source.instruction if spec.instruction is None else spec.instruction,
                "gold_as": "letter",
            }
        )
    if not rows:
        bad.check()
        raise InputError(f"{spec.file or spec.source} has no questions. Add some rows.")
    columns = find_columns(rows[0].file, rows, spec.columns)
    kind, items = read_questions(rows, columns, spec, bad)
    bad.check()
    items = items[: spec.limit]
    scorers = _scorers(kind, columns) if any(item.labelled for item in items) else []
    return Dataset(name, kind, items, scorers, credit)


def _paths(spec: DataSpec, base: Path, home: Path) -> list[Path]:
    source = BUILT_IN.get(spec.source)
    if source and not spec.file:
        if source.shipped:
            return [LIBRARY / "experiments" / "data" / source.shipped]
        return [download(url, spec.source, home) for url in source.urls]
    if spec.file and not source:
        raise InputError(
            f"`file` goes with a built-in source, not '{spec.source}'. {suggest(spec.source, BUILT_IN)}"
        )
    path = typed_path(spec.file or spec.source, base)
    if path.is_dir() and spec.source == "common-mt":
        return sorted(path.glob("*.csv"))
    if path.is_file():
        return [path]
    name = spec.source.partition(":")[0]
    if not source and not Path(name).suffix and "/" not in name:
        raise InputError(f"'{name}' is neither a file nor a built-in source. {suggest(name, BUILT_IN)}")
    raise InputError(f"There is no file {path}. Correct the path.")


def _converted(rows: Sequence[Row], source: Source, seed: int, bad: BadRows) -> Iterator[Row]:
    for row in rows:
        cells = None
        with bad.at(row):
            try:
                cells = source.layout(row, seed)
            except InputError:
                raise
            except (LookupError, TypeError, AttributeError, ValueError) as error:
                fault = f"{error} is missing" if isinstance(error, KeyError) else "a value has the wrong form"
                raise InputError(
                    f"this is not the layout of {source.description.partition(':')[0]}: {fault}. "
                    "For a table of your own, give only its path, and --column question=NAME."
                ) from None
        if cells:
            yield replace(row, cells=cells)


def _scorers(kind: Kind, columns: Columns) -> list[str]:
    if kind == "code":
        return ["tests"]
    if kind != "text":
        return ["equivalence"]
    names = f"{columns.fields['question']} {columns.fields.get('answer')}".lower()
    summary = any(word in names for word in ("summary", "highlights", "article"))
    return ["rouge-l", "rouge-1", "rouge-2"] if summary else ["chrf", "bleu"]
