"""Text and numbers as pdflatex can set them, with no package."""

import re
import unicodedata

from mars_cli.output.text import printable

_GREEK = {  # TeX names these as Unicode does, but for a few
    letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδζηθικμνξπρστυχψω"
} | {"λ": "lambda", "ε": "varepsilon", "φ": "varphi"}
_CAPITALS = {letter: _GREEK[letter.lower()].removeprefix("var").title() for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"}
_VARIANTS = {"ϵ": "epsilon", "ϕ": "phi", "ϑ": "vartheta", "ς": "varsigma", "µ": "mu"}
_SYMBOLS = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[*`"},  # or they could join what comes before them
    **{char: f"${char}$" for char in "<>|"},
    **{letter: f"$\\{name}$" for letter, name in (_GREEK | _CAPITALS | _VARIANTS).items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),  # Greek that looks like Latin
    **{"±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$", "÷": r"$\div$", "→": r"$\to$"},
    **{"−": "$-$", "√": r"$\surd$", "²": "$^2$", "∞": r"$\infty$", "≤": r"$\le$", "≥": r"$\ge$"},
    **{"⌈": r"$\lceil$", "⌉": r"$\rceil$", "…": r"\dots{}", "′": "$'$", "–": "--", "—": "---"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    '"': r'\texttt{"}',
}
_LETTER = r"[ -~ßæÆøØœŒłŁ€£]|[A-Za-z][\u0300-\u0303\u0308\u030a\u030c\u0327]"


def tex_text(text: str) -> str:
    escaped = "".join(map(_character, printable(text)))
    escaped = re.sub("-(?=-)", "-{}", escaped)  # or two hyphens would become a dash
    return f"{{}}{escaped}" if text.startswith("(") else escaped  # or it is a rule's option


def tex_number(text: str) -> str:
    """Also set powers of ten, minus signs and infinity as mathematics."""
    cell = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"${}\\times10^{\1\2}$", tex_text(text))
    cell = re.sub(r"(?<![\w{])-(?=\d|inf)", "$-$", cell)
    return re.sub(r"\binf\b", r"$\\infty$", cell)


def _character(char: str) -> str:
    """Escape a character, or give its code if pdflatex has no glyph for it."""
    if char in _SYMBOLS or re.fullmatch(_LETTER, unicodedata.normalize("NFD", char)):
        return _SYMBOLS.get(char, char)
    return f"{{[}}U+{ord(char):04X}]"
