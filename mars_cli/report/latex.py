"""A report's tables as LaTeX, which needs only the booktabs package."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from mars_cli.report.page import Grid, Picture
from mars_cli.report.text import printable

_WIDE, _WIDEST = 62, 84  # characters, past which a table is set small, and split
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_SYMBOLS = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[*`"},  # or they could join what comes before them
    **{char: f"${char}$" for char in "<>|"},
    **{chr(ord("α") + at): f"$\\{name}$" for at, name in enumerate(_GREEK.split())},
    **{"π": r"$\pi$", "ρ": r"$\rho$", "σ": r"$\sigma$", "τ": r"$\tau$", "µ": r"$\mu$"},
    **{"Σ": r"$\Sigma$", "Δ": r"$\Delta$", "±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$"},
    **{"−": "$-$", "√": r"$\surd$", "²": "$^2$", "∞": r"$\infty$", "≤": r"$\le$", "≥": r"$\ge$"},
    **{"⌈": r"$\lceil$", "⌉": r"$\rceil$", "…": r"\dots{}", "′": "$'$", "–": "--", "—": "---"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    '"': r'\texttt{"}',
}
_LETTER = r"[ -~ßæÆøØœŒłŁ€£]|[A-Za-z][\u0300-\u0303\u0308\u030a\u030c\u0327]"


class Strong(str):
    """A cell that is set in bold."""


def latex(view: Sequence[str | Grid], conclusion: str) -> str:
    """Return a tabular for each grid. The rest becomes comments, from which to write a caption."""
    lines = [r"% Needs \usepackage{booktabs}"]
    for block in (*view, conclusion):
        if isinstance(block, Grid):
            lines += _tabulars(block)
        elif block and not isinstance(block, Picture):
            lines.append(f"% {printable(block)}")
    return "\n".join(lines) + "\n"


def _tabulars(grid: Grid) -> Iterator[str]:
    rows = [[heading.lstrip(">~") for heading in grid.headings], *grid.rows]
    kinds = [{">": "r", "~": "p{0.3\\linewidth}"}.get(h[:1], "l") for h in grid.headings]
    widths = [max(map(_width, column)) + 1.4 for column in zip(*rows, strict=True)]
    widths = [min(w, 26) if kind[0] == "p" else w for w, kind in zip(widths, kinds, strict=True)]
    parts = [[0]]
    for at in range(1, len(widths)):
        if rows[0][at] or not any("█" in row[at] for row in rows):  # bars are for the terminal
            if parts[-1][1:] and sum(widths[column] for column in (*parts[-1], at)) > _WIDEST:
                parts.append([0])
            parts[-1].append(at)
    for part in parts:
        head, *body = (
            " & ".join(_cell(row[at], kinds[at] == "r" and number > 0) for at in part) + r" \\"
            for number, row in enumerate(rows)
        )
        wide = sum(widths) > _WIDE
        yield r"{\footnotesize\setlength{\tabcolsep}{3pt}\noindent" if wide else r"{\noindent"
        yield rf"\begin{{tabular}}{{{''.join(kinds[at] for at in part)}}}"
        yield from (r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}}")
        yield from ("", r"\medskip")


def _width(text: str) -> int:
    return sum(8 if "U+" in _character(char) else 1 for char in text) + 2 * len(
        re.findall(r"\de[+-]", text)
    )


def _cell(text: str, number: bool) -> str:
    cell = re.sub("-(?=-)", lambda _: "-{}", "".join(map(_character, printable(text))))
    if number:
        cell = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"${}\\times10^{\1\2}$", cell)
        cell = re.sub(r"(?<![\w{])-(?=\d|inf)", "$-$", cell)
        cell = re.sub(r"\binf\b", r"$\\infty$", cell)
    if text.startswith("("):  # booktabs would read it as a rule's option
        cell = f"{{}}{cell}"
    return rf"\textbf{{{cell}}}" if isinstance(text, Strong) else cell


def _character(char: str) -> str:
    """Escape a character, or give its code if pdflatex has no glyph for it."""
    plain = re.fullmatch(_LETTER, unicodedata.normalize("NFD", char))
    return _SYMBOLS.get(char, char if plain else f"{{[}}U+{ord(char):04X}]")
