"""Text that would give wrong rewards or none, and no error, if it were taken for a plain table."""

import re


def may_be_json(text: bytes) -> bool:
    """Say whether text opens with a bracket, or has a record just below a comment or the like."""
    return bool(re.match(rb"\s*[\[{]", text) or re.search(rb"\n[\s\[]*\{", text[:1000]))


def is_json(text: bytes) -> bool:
    """Say whether text opens as a record, or as an array of records, arrays or numbers."""
    return bool(re.match(rb'\s*(\{\s*["}]|\[\s*([\[\]{]|[\d.,\s-]*\]\s*\Z))', text))


def is_from_go(text: bytes) -> bool:
    return b" ns/op" in text and bool(re.search(rb"(?m)^(goos: |Benchmark\S*+\s++\d++\s)", text))


def is_from_criterion(header: list[str]) -> bool:
    columns = {"group", "function", "value", "sample_measured_value", "unit", "iteration_count"}
    return columns <= {name.lower() for name in header}
