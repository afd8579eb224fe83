"""A Parquet file."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np

from mars_cli import limits
from mars_cli.data.formats.source import Source
from mars_cli.data.options import tidy
from mars_cli.data.records import BLOCK, SAMPLE, Block, Columns, Records, check_rows
from mars_cli.errors import InputError
from mars_cli.files import check_size


def read(source: Source) -> Records | None:
    arrow, parquet = source.library("pyarrow"), source.library("pyarrow.parquet")

    def batches(size: int) -> Iterator[Any]:
        try:
            file = parquet.ParquetFile(io.BytesIO(source.raw))
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_rows(source.name, file.metadata.num_rows)
            check_size(source.name, sum(g.total_byte_size for g in groups), limits.DATA_BYTES)
            yield from file.iter_batches(size, use_threads=False)
        except (arrow.ArrowException, OSError) as error:
            raise InputError(f"{source.name} is not a whole Parquet file: {error}") from None

    def cells(column: Any) -> list[str]:
        unit = f" {column.type.unit}" if arrow.types.is_duration(column.type) else ""
        try:
            texts = (column.cast("int64") if unit else column).cast("string").to_pylist()
        except arrow.ArrowException:
            return [f"[{column.type}]"] * len(column)
        return ["" if text is None else text.strip() + unit for text in texts]

    def blocks(columns: Columns) -> Iterator[Block]:
        first, size = 1, 0
        for batch in batches(8 * BLOCK):
            check_size(source.name, size := size + batch.nbytes, limits.DATA_BYTES)
            yield first + np.arange(len(batch)), {at: cells(batch[at]) for at in columns.wanted}
            first += len(batch)

    if (top := next(batches(SAMPLE), None)) is None:
        return None
    header = ["" if name.startswith("__index_level_") else tidy(name) for name in top.schema.names]
    sample = zip(*map(cells, top.columns), strict=True)
    return Records(source.name, header, list(map(list, sample)), blocks, place="row")
