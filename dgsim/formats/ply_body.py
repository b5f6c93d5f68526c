"""The values in a PLY file, by element and property, found without a loop over its records.

A place in the body is the number of a byte, or in a text file that of a word.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.limits import check_limit
from dgsim.formats.plain_text import Words, plainly_spaced, without_mark
from dgsim.formats.ply_header import Element, Header, Property, cut_short, read_header
from dgsim.formats.source import read_bytes
from dgsim.geometry.grouping import places_along

_WINDOW = 1 << 14  # places that are searched for records at a time, to stay in the processor's cache
_COMMENT = re.compile(rb"(?:comment|#(?<!\.#))[^\n]*")


@attrs.frozen(eq=False)
class Column:
    declared: Property
    values: np.ndarray  # float64 [records], or the lists end to end
    lengths: np.ndarray | None = None  # [records] of a list


@attrs.frozen(eq=False)
class Table:
    """The records of one element."""

    columns: dict[str, Column]  # by name in lower case
    error: Callable[[int, str], DgsimError]  # for a fault in a record


def read_tables(path: Path) -> dict[str, Table]:
    header = read_header(path)
    body = (_Binary if header.order else _Text)(path, header, without_mark(read_bytes(path))[header.size :])
    tables, place = {}, 0
    for element in header.elements:
        if element.count:
            tables[element.name], place = _table(body, element, place)
    if body.goes_on_after(place):
        warn(f"{path}: the file holds more than its header lists, and the rest is not read.")
    return tables


class _Binary:
    def __init__(self, path: Path, header: Header, content: bytes) -> None:
        self.path, self.end, self._order, self._content = path, len(content), header.order, content

    def size(self, kind: np.dtype) -> int:
        return kind.itemsize

    def values(self, kind: np.dtype, places: np.ndarray) -> np.ndarray:
        """A place past the end gives any value."""
        count = self.end - kind.itemsize + 1
        if count < 1:
            return np.zeros(len(places))
        at_every_byte = np.ndarray(count, self._order + kind.str[1:], self._content, strides=(1,))
        with np.errstate(invalid="ignore"):
            return at_every_byte[np.minimum(places, count - 1)].astype(np.float64)

    def check_records(self, element: Element, bounds: np.ndarray) -> None:
        """Bytes do not show where a record should end."""

    def goes_on_after(self, place: int) -> bool:
        return bool(self._content[place:].strip(b" \r\n\0\x1a"))

    def error(self, element: Element, record: int, place: int, fault: str) -> DgsimError:
        return DgsimError(f"{self.path}, {element.name} {record}: {fault}; export or copy the file again.")


class _Text:
    def __init__(self, path: Path, header: Header, content: bytes) -> None:
        text = plainly_spaced(content)
        text = _COMMENT.sub(b"", text) if b"#" in text or b"c" in text else text
        self.path, self._words = path, Words(path, text, header.lines + 1)
        self.end, self._begin_lines = len(self._words), self._words.begin_lines()
        self._numbers = np.append(self._words.numbers(), 0)

    def size(self, kind: np.dtype) -> int:
        return 1

    def values(self, kind: np.dtype, places: np.ndarray) -> np.ndarray:
        return self._numbers.take(places, mode="clip")

    def check_records(self, element: Element, bounds: np.ndarray) -> None:
        """A value too many or too few would shift all that follow."""
        if not (at_line_end := self._begin_lines[np.minimum(bounds[1:], self.end)]).all():
            fault = f"this {element.name} does not have the values that the header lists"
            raise self._words.error(bounds[at_line_end.argmin()], fault)

    def goes_on_after(self, place: int) -> bool:
        return place < self.end

    def error(self, element: Element, record: int, place: int, fault: str) -> DgsimError:
        return self._words.error(place, fault)


_Body = _Binary | _Text


def _table(body: _Body, element: Element, first: int) -> tuple[Table, int]:
    """And the place after it."""
    bounds = _bounds(body, element, first)
    body.check_records(element, bounds)
    if len(bounds) <= element.count or bounds[-1] > body.end:
        raise cut_short(body.path, element)
    columns: dict[str, Column] = {}
    places = bounds[:-1]
    for declared in element.properties:
        size = body.size(declared.type)
        if declared.length_type is None:
            column, places = Column(declared, body.values(declared.type, places)), places + size
        else:
            lengths = _lengths(body, declared.length_type, places)
            check_limit(lengths.sum(), "corners", body.path)
            places = places + body.size(declared.length_type)
            records, along = places_along(lengths)
            column = Column(declared, body.values(declared.type, places[records] + size * along), lengths)
            places = places + size * lengths
        columns.setdefault(declared.name.lower(), column)
    return Table(columns, lambda record, fault: body.error(element, record, bounds[record], fault)), bounds[
        -1
    ]


def _lengths(body: _Body, kind: np.dtype, places: np.ndarray) -> np.ndarray:
    """What cannot be a list's length gives one that runs past the end."""
    lengths = body.values(kind, places)
    is_possible = (lengths >= 0) & (lengths <= body.end) & (lengths == np.floor(lengths))
    return np.where(is_possible, lengths, body.end).astype(np.int64)


def _ends(body: _Body, element: Element, starts: np.ndarray) -> np.ndarray:
    """Where a record would end if it began at each of these places."""
    places, skipped = starts, 0
    for declared in element.properties:
        if declared.length_type is None:
            skipped += body.size(declared.type)
        else:
            places = places + body.size(declared.type) * _lengths(
                body, declared.length_type, places + skipped
            )
            skipped += body.size(declared.length_type)
    return places + skipped


def _bounds(body: _Body, element: Element, first: int) -> np.ndarray:
    """Where each record starts, and the last ends. There are fewer if the body ends first."""
    size = int(_ends(body, element, np.array([first]))[0]) - first
    if first + size * element.count <= body.end:
        alike = first + size * np.arange(element.count + 1)
        if np.array_equal(_ends(body, element, alike[:-1]), alike[1:]):
            return alike
    runs, found = [np.array([first])], 0
    while found < element.count and (start := runs[-1][-1]) < body.end:
        ends = _ends(body, element, np.arange(start, min(start + _WINDOW, body.end)))
        runs.append(ends[_reached(ends - start)])
        found += len(runs[-1])
    return np.concatenate(runs)[: element.count + 1]


def _reached(following: np.ndarray) -> np.ndarray:
    """0, following[0], following[following[0]] and so on within the array, by jumps that double."""
    outside = len(following)
    jumps, reached = np.append(np.minimum(following, outside), outside), np.zeros(1, np.intp)
    while reached[-1] < outside:
        reached, jumps = np.append(reached, jumps[reached]), jumps[jumps]
    return reached[reached < outside]
