"""A pass over an FBX file before ufbx gets it, since ufbx allocates whatever an array claims to need."""

from __future__ import annotations

import codecs
import re
import struct
from pathlib import Path

import attrs

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit
from dgsim.formats.source import read_bytes

_MAGIC = b"Kaydara FBX Binary  \0\x1a"
_FIRST_RECORD = len(_MAGIC) + 5  # after the byte order and the version
_WIDE_VERSION = 7500  # from which records have 64-bit offsets
_ARRAY_ITEM_BYTES = {b"b": 1, b"c": 1, b"i": 4, b"f": 4, b"l": 8, b"d": 8}
_DEFLATE_RATIO = 1032  # the most that the algorithm can reach
_TEXT_ARRAY = re.compile(rb"\*(\d{1,30})\s*\{\s*a:")
_TEXT_CURRENT_TAKE = re.compile(rb'\nTakes:\s*\{\s*Current:\s*"([^"]*)"')
_TEXT_STRUCTURE = re.compile(rb'[^"{};]*+(?:([{}])|"[^"]*"?|;.*|$)')  # braces, but for those in text
_TEXT_LINKS = re.compile(rb"Connections:\s*\{")
_TEXT_RECORD = re.compile(rb"FBXHeaderExtension:|Objects:")


@attrs.frozen
class FbxBytes:
    content: bytes
    current_take: str = ""
    # ufbx spoils a name that is not UTF-8. This has each as Latin-1, by what ufbx makes of it.
    respelled: dict[str, str] = attrs.field(factory=dict)


def damaged(source: object, fault: str) -> DgsimError:
    return DgsimError(f"{source}: {fault}, so the file is cut short or damaged; export or copy it again.")


def checked_bytes(path: Path) -> FbxBytes:
    content = read_bytes(path)
    return _binary(content, path) if content.startswith(_MAGIC) else _text(content, path)


def _decoded(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def _text(content: bytes, path: Path) -> FbxBytes:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", errors="replace").encode()
    content = content.removeprefix(codecs.BOM_UTF8)
    if not content.isascii():
        content = _decoded(content).encode()
    content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not _TEXT_RECORD.search(content):
        raise DgsimError(f"{path}: this is no FBX file, or its start is damaged; export or copy it again.")
    end = 0
    while array := _TEXT_ARRAY.search(content, end):
        end = content.find(b"}", array.end())
        if end < 0 or int(array[1]) > content.count(b",", array.end(), end) + 1:
            line = content.count(b"\n", 0, array.start()) + 1
            raise damaged(f"{path}, line {line}", f"an array has fewer than its {int(array[1]):,} numbers")
    structure = b"".join(_TEXT_STRUCTURE.findall(content))
    if structure.count(b"{") > structure.count(b"}") or not _TEXT_LINKS.search(content):
        raise damaged(path, "it stops in the middle")
    current = _TEXT_CURRENT_TAKE.search(content)
    return FbxBytes(content, _decoded(current[1]) if current else "")


def _binary(content: bytes, path: Path) -> FbxBytes:
    order = ">" if content[len(_MAGIC) : len(_MAGIC) + 1] == b"\1" else "<"
    current_take, respelled = "", dict[str, str]()
    try:
        (version,) = struct.unpack_from(order + "I", content, len(_MAGIC) + 1)
        header = struct.Struct(order + ("3QB" if version >= _WIDE_VERSION else "3IB"))
        place, open_records = _FIRST_RECORD, [(b"", len(content))]
        while open_records:
            parent, parent_end = open_records[-1]
            end, count, size, name_size = header.unpack_from(content, place)
            if end == 0:
                place = open_records.pop()[1]
            else:
                values = place + header.size + name_size
                if not (count <= size and values + size <= end <= parent_end):
                    raise damaged(path, f"the record at byte {place:,} claims more than the file holds")
                name, place = content[values - name_size : values], values + size
                if count and content[values : values + 1] in _ARRAY_ITEM_BYTES:
                    _check_array(content, values, size, order, path)
                elif parent == b"Objects":
                    respelled |= _respelled(_first_text(content, values, order))
                elif (parent, name) == (b"Takes", b"Current"):
                    current_take = _decoded(_first_text(content, values, order))
                # Properties are most of the records, and hold no arrays.
                open_records.append((name, end))
                check_limit(len(open_records), "levels of nesting", path)
                if name == b"Properties70":
                    place = end
            while len(open_records) > 1 and place + header.size > open_records[-1][1]:
                place = open_records.pop()[1]
    except struct.error:
        raise damaged(path, "it stops in the middle") from None
    return FbxBytes(content, current_take, respelled)


def _check_array(content: bytes, place: int, size: int, order: str, path: Path) -> None:
    kind, count, is_deflated, stored = struct.unpack_from(order + "c3I", content, place)
    if stored > size or count * _ARRAY_ITEM_BYTES[kind] > stored * (_DEFLATE_RATIO if is_deflated else 1):
        raise damaged(path, f"the array at byte {place:,} claims {count:,} numbers in {size:,} bytes")
    check_limit(count, "numbers in one array", path)


def _first_text(content: bytes, place: int, order: str) -> bytes:
    """Of a record's values, past an object's number and without its class."""
    if content[place : place + 1] == b"L":
        place += 9
    kind, size = struct.unpack_from(order + "cI", content, place)
    return content[place + 5 : place + 5 + min(size, 4096)].partition(b"\0")[0] if kind == b"S" else b""


def _respelled(name: bytes) -> dict[str, str]:
    spoiled, faults = re.subn("[\udc80-\udcff]", "\ufffd", name.decode(errors="surrogateescape"))
    return {spoiled: name.decode("latin-1")} if faults else {}
