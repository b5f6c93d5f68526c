"""The header of a PLY file, which lists its elements and the properties of each."""

from __future__ import annotations

import re
from pathlib import Path

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import MOST, check_limit
from dgsim.formats.plain_text import line_error, names_in, plainly_spaced, without_mark
from dgsim.formats.source import read_bytes

_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    **{"char": "i1", "short": "i2", "int": "i4", "uchar": "u1", "ushort": "u2", "uint": "u4"},
    **{f"{kind}{8 * size}": f"{kind[0]}{size}" for kind in ("int", "uint") for size in (1, 2, 4, 8)},
    **{"float": "f4", "float32": "f4", "double": "f8", "float64": "f8"},
}
# After a header whose lines end in CR alone, an LF is already data.
_END = re.compile(rb"(?:\n[ \t]*+end_header[ \t]*+(?:\r*+\n|\Z)|\r[ \t]*+end_header[ \t]*+\r)", re.IGNORECASE)


@attrs.frozen
class Property:
    name: str
    type: np.dtype
    length_type: np.dtype | None = None  # only a list has one


@attrs.frozen
class Element:
    name: str  # in lower case
    count: int
    properties: list[Property] = attrs.field(factory=list)


@attrs.frozen
class Header:
    order: str  # "<" or ">", or "" for text
    elements: list[Element]
    size: int  # in bytes, without a byte-order mark
    lines: int


def read_header(path: Path) -> Header:
    """Its counts are within the limits, and the file is large enough for them."""
    start = without_mark(read_bytes(path, MOST["bytes of header"]))
    if not re.match(rb"\s*ply\s", start, re.IGNORECASE):
        raise DgsimError(f"{path}: this is not a PLY file, whatever its name; export it as PLY.")
    if not (end := _END.search(start)):
        raise DgsimError(
            f"{path}: it has no 'end_header' in its first {MOST['bytes of header']:,} bytes; "
            "export or copy it again."
        )
    lines = plainly_spaced(start[: end.start() + 1]).splitlines()
    header = Header(*_declared(path, lines), end.end(), len(lines) + 1)
    _check_claims(path, header)
    return header


def _declared(path: Path, lines: list[bytes]) -> tuple[str, list[Element]]:
    order: str | None = None
    elements: list[Element] = []
    for number, line in enumerate(lines, 1):
        words = names_in(line)
        match [word.lower() for word in words]:
            case ["format", kind, *_] if kind in _ORDERS:
                order = _ORDERS[kind]
            case ["element", name, count] if re.fullmatch(r"[0-9]{1,20}", count):
                elements.append(Element(name, int(count)))
            case ["property", "list", length, kind, _, *_] if elements and {length, kind} <= _TYPES.keys():
                types = np.dtype(_TYPES[kind]), np.dtype(_TYPES[length])
                elements[-1].properties.append(Property(" ".join(words[4:]), *types))
            case ["property", kind, _, *_] if elements and kind in _TYPES:
                elements[-1].properties.append(Property(" ".join(words[2:]), np.dtype(_TYPES[kind])))
            case ["format" | "element" | "property" as keyword, *_]:
                raise line_error(path, number, line, f"PLY has no such {keyword}")
    if order is None:
        raise DgsimError(f"{path}: its header has no 'format' line; export it again.")
    return order, [element for element in elements if element.properties]


def _check_claims(path: Path, header: Header) -> None:
    check_limit(sum(len(element.properties) for element in header.elements), "properties", path)
    room = path.stat().st_size - header.size + (not header.order)  # text may lack its last line end
    for element in header.elements:
        sizes = [(it.length_type or it.type).itemsize if header.order else 2 for it in element.properties]
        room -= element.count * sum(sizes)
        if room < 0:
            raise cut_short(path, element)
        check_limit(element.count, "points" if element.name == "vertex" else "corners", path)


def cut_short(path: Path, element: Element) -> DgsimError:
    return DgsimError(
        f"{path}: the header promises {element.count:,} of the element {element.name!r}, but the file is "
        "cut short or damaged before their end; export or copy it again."
    )
