"""The words and numbers of a text file, found without a loop over its lines."""

from __future__ import annotations

import codecs
import re
import warnings
from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
NEWLINE, SPACE = b"\n "
_ODD_SPACING = b"\r\t\v\f\x1a\0"
_PLAIN_SPACING = bytes.maketrans(_ODD_SPACING, b"\n     ")
_CONTINUATION = re.compile(rb"\\(?= *\n)")


def without_mark(content: bytes) -> bytes:
    """With no byte-order mark, in an encoding that extends ASCII. Only names are ever decoded."""
    if content.startswith(UTF16_MARKS):
        content = content.decode("utf-16", errors="replace").encode()
    return content.removeprefix(codecs.BOM_UTF8)


def plainly_spaced(text: bytes) -> bytes:
    """With only spaces and line feeds between its words."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n")
    return text.translate(_PLAIN_SPACING) if any(byte in text for byte in _ODD_SPACING) else text


def names_in(text: bytes) -> list[str]:
    """Its words. Text that is not UTF-8 is read as Latin-1."""
    try:
        return text.decode().split()
    except UnicodeDecodeError:
        return [word.decode("latin-1") for word in text.split()]


def line_error(path: Path, number: int, line: bytes, fault: str, *, is_cut: bool = False) -> DgsimError:
    words = " ".join(line[:80].decode(errors="replace").split())
    quoted = "".join(character if character.isprintable() else "?" for character in words)
    if is_cut:
        remedy = "the file seems cut short, so export or copy it again"
    else:
        remedy = "correct that line or export the file again"
    return DgsimError(f"{path}, line {number} ('{quoted}'): {fault}; {remedy}.")


def parsed_numbers(block: bytes, count: int, dtype: type[np.number]) -> np.ndarray | None:
    """The `count` numbers that spaces separate in `block`, or None if it holds anything else."""
    if count == 0:
        return np.empty(0, dtype)
    with warnings.catch_warnings():
        warnings.simplefilter("error", DeprecationWarning)  # how older versions of numpy report bad text
        try:
            # A final number proves that parsing reached the end: a bare sign there would read as 0.
            numbers = np.fromstring(block + b" 0", dtype, sep=" ")
        except (ValueError, DeprecationWarning):
            return None
    return numbers[:-1] if len(numbers) == count + 1 else None


def first_unparsed(block: bytes, starts: np.ndarray, dtype: type[np.number]) -> int:
    """Which word is no number, given a place at or just before the start of each."""
    low, high = 0, len(starts)
    while high - low > 1:
        middle = (low + high) // 2
        if parsed_numbers(block[starts[low] : starts[middle]], middle - low, dtype) is None:
            high = middle
        else:
            low = middle
    return low


class Words:
    """Plainly spaced text in which a line's end is like any other space, continued by a backslash or not."""

    def __init__(self, path: Path, text: bytes, first_line: int = 1) -> None:
        self.path, self._first_line = path, first_line
        self._text = _CONTINUATION.sub(b" ", text) if b"\\" in text else text
        self._bytes = np.frombuffer(self._text, np.uint8)
        edges = np.flatnonzero(np.diff(self._bytes > SPACE, prepend=False, append=False))
        self.starts, self._ends = edges[::2], edges[1::2]

    def __len__(self) -> int:
        return len(self.starts)

    def matching(self, keyword: bytes) -> np.ndarray:
        """[words] whether each is this one, in either case."""
        found = np.flatnonzero(self._ends - self.starts == len(keyword))
        for depth, letter in enumerate(keyword):
            found = found[self._bytes[self.starts[found] + depth] | 0x20 == letter]
        matches = np.zeros(len(self), bool)
        matches[found] = True
        return matches

    def begin_lines(self) -> np.ndarray:
        """[words + 1] whether each is the first of its line. So is the end of the text."""
        firsts = np.zeros(len(self) + 1, bool)
        firsts[np.r_[0, np.searchsorted(self.starts, np.flatnonzero(self._bytes == NEWLINE)), -1]] = True
        return firsts

    def numbers(self, chosen: np.ndarray | None = None) -> np.ndarray:
        """The values of all the words, or of some in rising order."""
        block, starts = self._text, self.starts
        if chosen is not None:
            starts, steps = starts[chosen], np.zeros(len(block) + 1, np.int8)
            steps[starts], steps[self._ends[chosen]] = 1, -1
            block = np.where(np.cumsum(steps[:-1], dtype=np.int8), self._bytes, SPACE).tobytes()
        numbers = parsed_numbers(block, len(starts), np.float64)
        if numbers is None:
            word = first_unparsed(block, starts, np.float64)
            raise self.error(
                word if chosen is None else chosen[word], "it needs numbers such as -1.5 or 2e-3"
            )
        return numbers

    def error(self, word: int, fault: str) -> DgsimError:
        text, at = self._text, self.starts[min(word, len(self) - 1)]
        start, end = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at)
        number = self._first_line + text.count(b"\n", 0, start)
        line = text[start:] if end < 0 else text[start:end]
        return line_error(self.path, number, line.lstrip(), fault, is_cut=end < 0 or word >= len(self))
