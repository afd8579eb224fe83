"""Numbers and names as people read them."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

_BLOCKS = " ▁▂▃▄▅▆▇█"


def printable(text: str) -> str:
    """Show control characters, which could otherwise drive the terminal, as escapes."""
    controls = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    return re.sub(controls, lambda match: ascii(match[0])[1:-1], text)


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def rounded(size: float) -> Callable[[float], str]:
    """Return a format that shows about three digits of numbers of this size, and aligns them."""
    if not 1e-3 <= size < 1e7:
        return lambda value: f"{value:.3g}"
    decimals = max(2 - math.floor(math.log10(size)), 0)
    return lambda value: f"{value:,.{decimals}f}"


def precise(values: Iterable[float]) -> Callable[[float], str]:
    """Return a format with six digits, or as many more as it takes to tell these values apart."""
    finite = [value for value in values if math.isfinite(value)] or [0]
    size, spread = max(map(abs, finite)), max(finite) - min(finite)
    digits = math.ceil(math.log10(size / spread)) + 3 if spread else 6
    whole = len(str(int(size))) if size < 1e15 else 0
    return lambda value: f"{value:.{min(max(digits, whole, 6), 15)}g}"


def to_the_width(widths: Iterable[float], size: float) -> Callable[[float], str]:
    """Return a format that shows two digits of the narrowest interval, and three of `size`."""
    unit = min([width / 10 for width in widths if 0 < width < math.inf] + [size / 100 or 1])
    decimals = max(-math.floor(math.log10(unit)), 0)
    if decimals > 7 or size >= 1e10:
        digits = min(max(math.ceil(math.log10(max(size, unit) / unit)), 3), 15)
        return lambda value: f"{value:.{digits}g}"
    return lambda value: (
        f"{value:,.{decimals}f}" if abs(value) >= unit or not value else f"{value:.1g}"
    )


def bars(heights: Sequence[float], lines: int = 1) -> list[str]:
    """Draw heights from 0 to 1 as columns of block characters, top line first."""
    eighths = [round(8 * lines * height) for height in heights]
    return [
        "".join(_BLOCKS[min(max(height - 8 * line, 0), 8)] for height in eighths)
        for line in reversed(range(lines))
    ]
