"""The JSON of a glTF or GLB file, whose every value is checked as it is asked for."""

from __future__ import annotations

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.json_text import parse_json
from dgsim.formats.source import read_bytes

_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_HARMLESS = ("materials", "texture", "lights", "technique", "mesh_quantization", "mesh_gpu_instancing")
_KINDS = {int: "a whole number from 0", str: "text", list: "a list", dict: "an object", bool: "true or false"}


def _whole(value: Any) -> Any:
    """JSON does not tell 1.0 from 1."""
    return int(value) if type(value) is float and value.is_integer() else value


class Entry:
    """An object in the JSON, which knows its place there."""

    def __init__(self, values: object, place: str, root: Entry | Path) -> None:
        self.root: Entry = root if isinstance(root, Entry) else self
        self.path: Path = root.path if isinstance(root, Entry) else root
        self.place = place
        if not isinstance(values, dict):
            raise self.fault("is not an object")
        self.values: dict[str, Any] = values

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def fault(self, what: str) -> DgsimError:
        return DgsimError(f"{self.path}: {self.place or 'its JSON'} {what}; export or copy the file again.")

    def get(self, key: str, kind: Any, default: Any = None) -> Any:
        value = _whole(self.values.get(key, default))
        if type(value) is not kind or (kind is int and not 0 <= value < 2**53):
            raise self.fault(f"needs '{key}', as {_KINDS[kind]}")
        return value

    @property
    def name(self) -> str:
        name = self.values.get("name")
        return name.encode(errors="replace").decode() if isinstance(name, str) else ""

    def numbers(self, key: str, default: Any) -> np.ndarray:
        """As many as `default` has."""
        given = self.values.get(key, default)
        if given is not default and not (
            isinstance(given, list)
            and len(given) == len(default)
            and all(type(value) in (int, float) and abs(value) < 1e38 for value in given)
        ):
            raise self.fault(f"needs '{key}', as {len(default)} finite numbers")
        return np.array(given, np.float64)

    def child(self, key: str) -> Entry:
        return Entry(self.get(key, dict, {}), self._within(key), self.root)

    def children(self, key: str) -> list[Entry]:
        listed = enumerate(self.get(key, list, []))
        return [Entry(values, f"{self._within(key)}[{index}]", self.root) for index, values in listed]

    def index(self, key: str, table: str) -> int:
        """Of an entry in one of the file's top lists."""
        return self._checked(self.get(key, int), key, table)

    def indices(self, key: str, table: str) -> list[int]:
        return [self._checked(_whole(index), key, table) for index in self.get(key, list, [])]

    def target(self, key: str, table: str) -> Entry:
        index = self.index(key, table)
        return Entry(self.root.values[table][index], f"{table}[{index}]", self.root)

    def _checked(self, index: Any, key: str, table: str) -> int:
        count = len(self.root.get(table, list, []))
        if type(index) is not int or not 0 <= index < count:
            raise self.fault(f"has a '{key}' that is none of the file's {count} {table}")
        return index

    def _within(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key


def open_document(path: Path) -> tuple[Entry, memoryview | None]:
    """The top object, and a GLB's binary chunk."""
    content = read_bytes(path)
    text, binary = _chunks(content, path) if content.startswith(b"glTF") else (content, None)
    try:
        document = Entry(_parsed(text, path), "", path)
    except ValueError as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise DgsimError(
            f"{path}{line}: this is no glTF, or it is damaged; export or copy it again."
        ) from None
    if not str(document.child("asset").values.get("version")).startswith("2"):
        raise DgsimError(f"{path}: it is not glTF 2; export it as glTF 2.0.")
    for extension in map(str, document.get("extensionsRequired", list, [])):
        if extension in _COMPRESSIONS:
            raise DgsimError(f"{path}: it is compressed by {extension}; export it with compression off.")
        if not extension.partition("_")[2].startswith(_HARMLESS):
            raise DgsimError(f"{path}: it needs {extension!a}, which is not read; export it without that.")
    return document, binary


def _parsed(text: bytes, path: Path) -> object:
    try:
        return parse_json(text, path)
    except UnicodeDecodeError:
        return parse_json(text.decode("latin-1"), path)


def _chunks(content: bytes, path: Path) -> tuple[bytes, memoryview | None]:
    cut_short = DgsimError(f"{path}: it holds less than its header says; export or copy it again.")
    version, end = struct.unpack_from("<4xII", content.ljust(12))
    if end > len(content):
        raise cut_short
    if version != 2:
        raise DgsimError(f"{path}: it is GLB version {version}; export it as glTF 2.0.")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= end and len(chunks) < 2:
        length, kind = struct.unpack_from("<I4s", content, start)
        start += 8 + length
        if start > end:
            raise cut_short
        if kind in chunks:
            break
        chunks[kind] = memoryview(content)[start - length : start]
    return bytes(chunks.get(b"JSON", b"")).rstrip(b"\0"), chunks.get(b"BIN\0")
