"""Parquet files, measured before they are unpacked."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from moot.errors import InputError
from moot.experiments.data.files import check_cells, check_rows, check_size
from moot.experiments.data.rows import Row, plain_name


def _unpacked(array: Any) -> int:
    """The bytes of an array once each of its references to a dictionary is written out."""
    from pyarrow import compute, types

    if types.is_dictionary(array.type):
        return compute.sum(compute.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if types.is_struct(array.type):
        return sum(map(_unpacked, array.flatten()))
    if types.is_map(array.type):
        return _unpacked(array.values)
    return _unpacked(array.flatten()) if types.is_nested(array.type) else int(array.nbytes)


def _check(path: Path, whole: Any) -> None:
    from pyarrow import parquet

    about = whole.metadata
    check_rows(path, about.num_rows)
    groups = [about.row_group(n) for n in range(about.num_row_groups)]
    check_size(path, sum(group.total_byte_size for group in groups))
    # This keeps no values. It raises on a damaged column, where asking about one would abort the process.
    whole.scan_contents(batch_size=16)
    chunks = [(group.column(n), about.schema.column(n)) for group in groups for n in range(about.num_columns)]
    check_size(path, sum(chunk.num_values * column.length for chunk, column in chunks))
    check_cells(path, sum(chunk.num_values for chunk, _ in chunks))
    # The stated sizes count a text once, however many rows repeat it.
    repeating = {chunk.path_in_schema for chunk, _ in chunks if chunk.has_dictionary_page}
    size = 0
    with parquet.ParquetFile(path, read_dictionary=list(repeating)) as file:
        # A delta encoding repeats text too, and can only be measured by unpacking a little at a time.
        deltas = any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk, _ in chunks)
        for batch in file.iter_batches(8 if deltas else 1000):
            check_size(path, size := size + sum(map(_unpacked, batch.columns)))


def parquet_rows(path: Path, wanted: Mapping[str, str]) -> Iterator[Row]:
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            _check(path, file)
            records = (record for batch in file.iter_batches(1000) for record in batch.to_pylist())
            for line, record in enumerate(records, 1):
                yield Row(
                    path, line, {wanted.get(plain_name(key), key): cell for key, cell in record.items()}
                )
    except (ArrowException, KeyError, UnicodeError, OverflowError):
        raise InputError(f"{path} is not a whole Parquet file. Copy or write it again.") from None
