"""Text that would give wrong rewards or none, and no error, if it were taken for a plain table."""

import re

_CRITERION_HEADER = (
    b"group,function,value,throughput_num,throughput_type,sample_measured_value,unit,"
    b"iteration_count"
)


def may_be_json(text: bytes) -> bool:
    return bool(re.match(rb"\s*[\[{]", text))


def is_json(text: bytes) -> bool:
    """Say whether text opens as a record, or as an array of records, arrays or numbers."""
    return bool(re.match(rb'\s*(\{\s*["}]|\[\s*([\[\]{]|[\d.,\s-]*\]\s*\Z))', text))


def is_from_go(text: bytes) -> bool:
    return b" ns/op" in text and bool(re.search(rb"(?m)^(goos: |Benchmark\S*+\s++\d++\s)", text))


def is_from_criterion(text: bytes) -> bool:
    opening = text[: 2 * len(_CRITERION_HEADER)]
    return opening.replace(b'"', b"").startswith(_CRITERION_HEADER)
