"""A file's content, as a format gets it."""

import importlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mars_cli.data.options import Reading
from mars_cli.errors import InputError

_REMEDY = "Give --encoding, such as cp1252 or utf-16, or --input-format if it is no text."


@dataclass
class Source:
    name: str
    raw: bytes
    reading: Reading
    arms: Collection[str]  # names that are known to be arms

    @cached_property
    def text(self) -> bytes:
        """The content in UTF-8 whatever its encoding, and with \\n at the ends of its lines."""
        if self.reading.encoding != Reading.encoding or not self.raw.isascii():
            # Files that were joined have a byte-order mark each.
            text = self._decoded().replace("\ufeff", "").encode(errors="replace")
        else:
            text = self.raw
        if b"\0" in text:
            line = text.count(b"\n", 0, text.index(b"\0")) + 1
            raise InputError(
                f"{self.name}, line {line}: text holds no NUL bytes, as this does. {_REMEDY}"
            )
        self.raw = text  # so that a large file is not held twice
        if b"\r" in text:
            self.raw = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return self.raw

    def _decoded(self) -> str:
        encoding = self.reading.encoding
        try:
            return self.raw.decode(encoding)
        except UnicodeError as error:
            line = self.raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
            shown = encoding.removesuffix("-sig").upper()
            problem = f"this is not {shown} text. {_REMEDY}"
            raise InputError(f"{self.name}, line {line}: {problem}") from None
        except LookupError:
            raise InputError(f"unknown --encoding '{encoding}'. Try cp1252 or utf-16.") from None

    def is_plain_text(self) -> bool:
        """Say whether this is text, and not markup such as HTML."""
        try:
            return not self.text.lstrip().startswith(b"<")
        except InputError:
            return False

    def library(self, module: str) -> Any:
        try:
            return importlib.import_module(module)
        except ImportError:
            raise InputError(
                f'{self.name} needs the tables extra. In the clone, run: pip install ".[tables]"'
            ) from None
