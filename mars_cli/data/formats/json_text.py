"""JSON Lines, and a JSON array of records. Numbers stay text, as in every other format."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from mars_cli.data.formats import benchmarks
from mars_cli.data.formats.source import Source
from mars_cli.data.options import fold, tidy
from mars_cli.data.records import BLOCK, SAMPLE, Block, Columns, Records, check_rows
from mars_cli.errors import InputError, listing

OPENING = re.compile(rb'\s*(\[\s*([\[\]{]|[\d.,\s-]*\]\s*\Z)|\{\s*["}])')
_EXPECTED = (
    'It should be records such as {"arm": "a", "reward": 1}, one a line or in an array, or what '
    "hyperfine, pytest-benchmark or Google Benchmark writes."
)
_WORDS = {"None": "", "True": "true", "False": "false", "{}": ""}

Chunk = tuple[Sequence[int], list[Any]]  # some records, and the place of each


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError(f"a key comes twice, among: {listing(record)}")
    return record


_AS_TEXT: dict[str, Any] = {"parse_float": str, "parse_int": str, "parse_constant": str}
_decode = json.JSONDecoder(object_pairs_hook=_object, **_AS_TEXT).decode


def read_document(source: Source) -> Records | None:
    if not source.text.strip() or re.match(rb"\s*\{.*\}\s*\n\s*\{", source.text):
        return read_lines(source)
    document = _parse(source.text.decode(), source.name, 1)
    if isinstance(document, dict):
        if records := benchmarks.read(source.name, document):
            return records
        if any(isinstance(value, list | dict) for value in document.values()):
            raise InputError(
                f"{source.name} is JSON with the keys {listing(document)}. {_EXPECTED}"
            )
    items = document if isinstance(document, list) else [document]
    check_rows(source.name, len(items))
    places = range(1, len(items) + 1)
    parts = (slice(at, at + BLOCK) for at in range(0, len(items), BLOCK))
    chunks = (_flat(source.name, "record", places[part], items[part]) for part in parts)
    return _records(source.name, chunks, "record")


def read_lines(source: Source) -> Records | None:
    if re.match(rb"\s*\[", source.text):
        return read_document(source)

    def chunks() -> Iterator[Chunk]:
        file, first = io.TextIOWrapper(io.BytesIO(source.text), "utf-8"), 1
        while lines := list(islice(file, BLOCK)):
            places, first = range(first, first + len(lines)), first + len(lines)
            if items := _at_once(lines):
                yield places, items
            elif filled := {
                n: text.rstrip() for n, text in zip(places, lines, strict=True) if text.strip()
            }:
                items = [_parse(text, source.name, line) for line, text in filled.items()]
                yield _flat(source.name, "line", list(filled), items)

    return _records(source.name, chunks(), "line")


def _at_once(lines: list[str]) -> list[Any]:
    """Decode lines far faster, if each is a record with no key nested or repeated."""
    text = f"[{','.join(lines)}]"
    with suppress(ValueError, RecursionError):
        items: list[Any] = json.loads(text, **_AS_TEXT)
        if len(items) == len(lines) and set(map(type, items)) == {dict} and '" :' not in text:
            return items if sum(map(len, items)) == text.count('":') else []
    return []


def _parse(text: str, name: str, line: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        line, problem = line + error.lineno - 1, f"this is not valid JSON ({error.msg})"
    except ValueError as error:
        problem = str(error)
    except RecursionError:
        problem = "the JSON is nested too deep"
    raise InputError(f"{name}, line {line}: {problem}. {_EXPECTED}")


def _flat(name: str, place: str, places: Sequence[int], items: list[Any]) -> Chunk:
    """Check for records, and name the keys of those within them as outer.inner."""
    for at, item in zip(places, items, strict=True):
        if not isinstance(item, dict):
            raise InputError(f"{name}, {place} {at}: this JSON is no record. {_EXPECTED}")
    return places, [dict(_flatten(item, "", name)) for item in items]


def _records(name: str, chunks: Iterator[Chunk], place: str) -> Records | None:
    if (first := next(chunks, None)) is None:
        return None
    keys = list(dict.fromkeys(chain.from_iterable(first[1])))
    if len(set(map(fold, keys))) < len(keys) or not 0 < len(keys) <= 100 * SAMPLE:
        raise InputError(f"{name}: the records need keys, spelled alike, not: {listing(keys)}.")

    def blocks(columns: Columns) -> Iterator[Block]:
        seen: set[str] = set()
        for places, items in chain([first], chunks):
            seen.update(*items)
            yield np.array(places), {at: _cells(items, keys[at]) for at in columns.wanted}
        if late := sorted(seen.difference(keys)):
            records.note(f"left out {listing(late)}, which the first {BLOCK:,} records lack.")

    sample = zip(*(_cells(first[1][:SAMPLE], key) for key in keys), strict=True)
    records = Records(name, list(map(tidy, keys)), list(map(list, sample)), blocks, place=place)
    return records


def _flatten(record: dict[str, Any], prefix: str, name: str, depth: int = 0) -> Iterator[Any]:
    if depth > 20:
        raise InputError(f"{name}: the JSON is nested too deep. {_EXPECTED}")
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.", name, depth + 1)
        else:
            yield prefix + key, value


def _cells(items: list[dict[str, Any]], key: str) -> list[str]:
    values = list(map(dict.get, items, repeat(key)))
    if set(map(type, values)) != {str}:
        values = [
            v if type(v) is str else "[a list]" if type(v) is list else _WORDS[str(v)]
            for v in values
        ]
    return list(map(str.strip, values))  # type: ignore[arg-type]
