"""A Parquet file, or a folder of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from mars_cli import limits
from mars_cli.data.formats import frames
from mars_cli.data.formats.source import Source
from mars_cli.data.records import SAMPLE, Records, check_rows
from mars_cli.errors import InputError
from mars_cli.files import check_size


def read(source: Source) -> Records | None:
    with _as_input_error(source):
        file = _open(source)
    return _records(source, lambda names, rows: file.iter_batches(rows, columns=names))


def read_folder(source: Source) -> Records | None:
    """Read the parts that Spark and others write. A folder such as day=1 gives a column."""
    with _as_input_error(source):
        parts = source.library("pyarrow.dataset").dataset(source.name, partitioning="hive")
        if not parts.files:
            raise InputError(f"{source.name} is a folder with no Parquet files. Name a file.")
        check_rows(source.name, parts.count_rows())
    return _records(source, lambda names, rows: parts.to_batches(columns=names, batch_size=rows))


def _records(source: Source, batches: Callable[[Any, int], Iterator[Any]]) -> Records | None:
    def pieces(names: list[str] | None, rows: int = frames.PIECE) -> Iterator[Any]:
        with _as_input_error(source):
            for batch in filter(len, batches(names, rows)):
                yield source.library("pyarrow").Table.from_batches([batch])
        source.library("pyarrow").default_memory_pool().release_unused()

    first = []
    for piece in pieces(None, SAMPLE):  # which may be short, where a part or a row group ends
        first.append(piece)
        if sum(map(len, first)) >= SAMPLE:
            break
    if not first:
        return None
    top = source.library("pyarrow").concat_tables(first)[:SAMPLE]
    return frames.from_pieces(source.name, top, pieces, "row", first_row=1)


def _open(source: Source) -> Any:
    """Check the sizes, and have text kept in dictionaries, where a repeat takes no room."""
    parquet = source.library("pyarrow.parquet")
    content = source.library("pyarrow").BufferReader(source.raw)
    metadata = parquet.read_metadata(content)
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
    file = parquet.ParquetFile(content, read_dictionary=texts)
    for top in islice(file.iter_batches(SAMPLE, columns=texts), 1):
        ids = [name for name in texts if name in top.schema.names and _seldom_repeat(top[name])]
        file = parquet.ParquetFile(content, read_dictionary=set(texts) - set(ids))
    return file


def _seldom_repeat(column: Any) -> bool:
    """A dictionary of ids would only cost time."""
    return hasattr(column, "indices") and 2 * len(column.indices.unique()) > len(column)


@contextmanager
def _as_input_error(source: Source) -> Iterator[None]:
    try:
        yield
    except (source.library("pyarrow").ArrowException, OSError) as error:
        raise InputError(f"{source.name} is not a whole Parquet file: {error}") from None
