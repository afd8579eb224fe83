"""A Parquet file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from mars_cli import limits
from mars_cli.data.formats.source import Source
from mars_cli.data.options import tidy
from mars_cli.data.records import SAMPLE, Block, Columns, Records, check_rows
from mars_cli.errors import InputError, clipped
from mars_cli.files import check_size

_BATCH = 2**14  # rows
_LONGEST_SAMPLED = 1000  # characters of a cell


def read(source: Source) -> Records | None:
    arrow = source.library("pyarrow")
    with _as_input_error(source):
        file = _open(source)
        top = next(file.iter_batches(SAMPLE, use_threads=False), None)
        if top is None:
            return None
        columns = [_cells(arrow, column, source.name) for column in top.columns]
    names = top.schema.names

    def blocks(parts: Columns) -> Iterator[Block]:
        first_row, size = 1, 0
        wanted = {at: names[at] for at in parts.wanted}
        with _as_input_error(source):
            for batch in file.iter_batches(_BATCH, columns=set(wanted.values()), use_threads=False):
                arrays = dict(zip(batch.schema.names, batch.columns, strict=True))
                cells = {
                    at: _cells(arrow, arrays[name], source.name) for at, name in wanted.items()
                }
                size += sum(sum(map(len, column)) for column in cells.values())
                check_size(source.name, size, limits.DATA_BYTES)
                yield Block(first_row + np.arange(len(batch)), cells)
                first_row += len(batch)

    header = ["" if name.startswith("__index_level_") else tidy(name) for name in names]
    rows = zip(*columns, strict=True)
    sample = [[clipped(cell, _LONGEST_SAMPLED) for cell in row] for row in rows]
    return Records(source.name, header, sample, blocks, place="row")


def _open(source: Source) -> Any:
    """Check the sizes, and have text kept in dictionaries, where a repeat takes no room."""
    parquet = source.library("pyarrow.parquet")
    metadata = parquet.read_metadata(io.BytesIO(source.raw))
    check_rows(source.name, metadata.num_rows)
    leaves = [metadata.schema.column(at) for at in range(metadata.num_columns)]
    size = 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        unpacked = sum(
            group.column(at).num_values * max(leaf.length, 1) for at, leaf in enumerate(leaves)
        )
        size += max(group.total_byte_size, unpacked)
    check_size(source.name, size, limits.DATA_BYTES)
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    return parquet.ParquetFile(io.BytesIO(source.raw), read_dictionary=texts)


def _cells(arrow: Any, column: Any, file: str) -> list[str]:
    if arrow.types.is_dictionary(column.type):
        used = column.indices.dictionary_encode(null_encoding="encode")
        texts = _cells(arrow, column.dictionary.take(used.dictionary), file)
        return [texts[code] for code in used.indices.to_numpy().tolist()]
    unit = ""
    if arrow.types.is_duration(column.type):
        unit = f" {column.type.unit}"
        column = column.cast("int64")
    if isinstance(column.type, arrow.BaseExtensionType) or "binary" in str(column.type):
        return _one_by_one(column, file)
    try:
        texts = column.cast("string").to_pylist()
    except arrow.ArrowNotImplementedError:
        return _one_by_one(column, file)
    return ["" if text is None else text.strip() + unit for text in texts]


def _one_by_one(column: Any, file: str) -> list[str]:
    """Write what Arrow cannot, such as lists and UUIDs, so that different values stay different."""
    texts, size = [], 0
    for cell in column:
        value = cell.as_py()
        if isinstance(value, bytes):
            value = _text_of(value)
        texts.append("" if value is None else str(value).strip())
        size += len(texts[-1])
        check_size(file, size, limits.DATA_BYTES)
    return texts


def _text_of(raw: bytes) -> str:
    try:
        text = raw.decode()
    except UnicodeError:
        return raw.hex()
    return text if text.isprintable() else raw.hex()


@contextmanager
def _as_input_error(source: Source) -> Iterator[None]:
    try:
        yield
    except (source.library("pyarrow").ArrowException, OSError) as error:
        raise InputError(f"{source.name} is not a whole Parquet file: {error}") from None
