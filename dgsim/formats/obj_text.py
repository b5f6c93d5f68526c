"""The statements of an OBJ file as arrays of numbers, found without a loop over its lines."""

from __future__ import annotations

import re
from pathlib import Path

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.plain_text import (
    first_unparsed,
    line_error,
    names_in,
    parsed_numbers,
    plainly_spaced,
    without_mark,
)
from dgsim.formats.source import read_bytes

_NEWLINE, _SPACE, _SLASH = b"\n /"
# Small enough for the work on a batch to stay in the processor's cache.
_BATCH_LINES, _BATCH_BYTES = 10_000, 1_000_000
# Stands for the end of a continued line, so that errors can still give true line numbers.
_JOINT = b"\v"
# "1.#QNAN" is how old Windows programs print NaN, not a number and a comment.
_COMMENT = re.compile(rb"#(?<!\d\.#)[^\n]*")
# A statement after a backslash is no continuation: paths and Shift JIS names can end with that byte.
_CONTINUATION = re.compile(rb"\\ *\n(?! *(?i:v[tnp]?|[fglops]|usemtl|mtllib)[ \n])")


@attrs.frozen(eq=False)
class Statements:
    """All the statements with one keyword."""

    lines: np.ndarray  # [statements] where each is among the file's lines
    counts: np.ndarray  # [statements] how many numbers each has
    numbers: np.ndarray  # [numbers]
    after_slash: np.ndarray  # [numbers] whether a slash joins it to the one before


class ObjText:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = text = _plain_bytes(path)
        self.stops_mid_line = not text.endswith(b"\n")
        # Comments that fill their lines can stay, which saves copying a large file.
        span = (0, text.rfind(b"#") + 1)
        if b"\\" in text or text.count(b"#", *span) > text.count(b"\n#", *span) + text.startswith(b"#"):
            text = _CONTINUATION.sub(b" " + _JOINT, _COMMENT.sub(b"", text))
        if not text.endswith(b"\n"):
            text += b"\n"
        self._index(text)
        if (self._bytes[self._starts] == _SPACE).any():
            self._index(re.sub(rb"\n +", b"\n", text.lstrip(b" ")))

    def _index(self, text: bytes) -> None:
        self._text = text
        self._bytes = np.frombuffer(self._text, np.uint8)
        pieces = range(0, len(text), _BATCH_BYTES)
        newlines = [at + np.flatnonzero(self._bytes[at : at + _BATCH_BYTES] == _NEWLINE) for at in pieces]
        self._ends = np.concatenate(newlines) + 1
        self._starts = np.concatenate([[0], self._ends[:-1]])
        self._heads = [self._bytes.take(self._starts + depth, mode="clip") for depth in range(3)]

    def lines_of(self, keyword: bytes) -> np.ndarray:
        """The lines that start with this keyword of one or two letters, in either case."""
        matches = self._heads[len(keyword)] <= _SPACE
        for head, letter in zip(self._heads, keyword, strict=False):
            matches &= (head | 0x20) == letter
        return np.flatnonzero(matches)

    def words(self, line: int) -> list[str]:
        """What follows a line's keyword."""
        return names_in(self._text[self._starts[line] : self._ends[line]])[1:]

    def check_keywords(self) -> None:
        """Unknown statements are skipped, but a damaged `v` or `f` would shift or drop geometry."""
        first, second = self._heads[0] | 0x20, self._heads[1]
        wordless = ((first < ord("a")) | (first > ord("z"))) & (self._heads[0] > _SPACE) & (first != ord("#"))
        run_together = np.isin(first, list(b"vf")) & (second > _SPACE) & ~np.isin(second | 0x20, list(b"tnp"))
        run_together |= (first == ord("l")) & np.isin(second, list(b"-0123456789"))
        if (wordless | run_together).any():
            raise self.error(int((wordless | run_together).argmax()), "this is not an OBJ statement")

    def statements(self, keyword: bytes, dtype: type[np.number]) -> Statements:
        """Integers may be joined by slashes, where a missing one ("1//3") reads as 0."""
        lines = self.lines_of(keyword)
        batches = np.array_split(lines, len(lines) // _BATCH_LINES + 1)
        parts = [self._numbers(batch, keyword, dtype) for batch in batches]
        return Statements(lines, *map(np.concatenate, zip(*parts, strict=True)))

    def _numbers(self, lines: np.ndarray, keyword: bytes, dtype: type[np.number]) -> tuple[np.ndarray, ...]:
        slashes = dtype is np.int64
        block = self._without_keyword(lines, len(keyword))
        if slashes:
            block = block.replace(b"//", b"/0/")
        characters = np.frombuffer(block, np.uint8)
        is_number = characters > _SPACE
        if slashes:
            is_number &= characters != _SLASH
        before = np.flatnonzero(is_number[1:] > is_number[:-1])  # the byte before each number
        line_ends = np.searchsorted(before, np.flatnonzero(characters == _NEWLINE))
        if slashes:
            block = np.where(characters == _SLASH, _SPACE, characters).tobytes()
        numbers = parsed_numbers(block, len(before), dtype)
        if numbers is None:
            line = lines[np.searchsorted(line_ends, first_unparsed(block, before, dtype), side="right")]
            wanted = "whole numbers" if slashes else "numbers such as -1.5 or 2e-3"
            raise self.error(line, f"'{keyword.decode()}' takes only {wanted}")
        return np.diff(line_ends, prepend=0), numbers, characters[before] == _SLASH

    def _without_keyword(self, lines: np.ndarray, length: int) -> bytes:
        if len(lines) == 0:
            return b""
        span = slice(lines[0], lines[-1] + 1)
        starts, ends = self._starts[span], self._ends[span]
        wanted = np.zeros(len(starts), bool)
        wanted[lines - lines[0]] = True
        characters = self._bytes[starts[0] : ends[-1]]
        block = characters.copy() if wanted.all() else characters[np.repeat(wanted, ends - starts)]
        lengths = (ends - starts)[wanted]
        block[(np.cumsum(lengths) - lengths)[:, None] + np.arange(length)] = _SPACE
        return block.tobytes()

    def error(self, line: int, fault: str) -> DgsimError:
        start, end = self._starts[line], self._ends[line]
        number = line + 1 + self._text.count(_JOINT, 0, start)
        is_cut = self.stops_mid_line and line == len(self._starts) - 1
        return line_error(self.path, number, self._text[start:end], fault, is_cut=is_cut)


def _plain_bytes(path: Path) -> bytes:
    content = without_mark(read_bytes(path))
    if content.find(b"\0", 0, -3) >= 0:  # ZBrush does put one on the last line
        raise DgsimError(
            f"{path}: this holds binary data, so it is damaged or no OBJ file; export it as Wavefront OBJ."
        )
    return plainly_spaced(content)
