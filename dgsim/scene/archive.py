"""The container of a .dgs file: a zip of `scene.json` and `arrays/N.npy`.

In the JSON, `{"$array": N}` stands for an array, `{"$path": "..."}` for a path relative to the file, and
`{"$dict": [[key, value], ...]}` for a mapping with a key that could be mistaken for one of these.
"""

from __future__ import annotations

import io
import json
import math
import os
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path

VERSION = 1
_FORMAT = "dgsim scene"
_DOCUMENT = "scene.json"
# What the standard library's and numpy's parsers raise on bytes that are not what they expect.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError, EOFError, OSError, NotImplementedError),
    *(ValueError, TypeError, LookupError, OverflowError, SyntaxError, RuntimeError, MemoryError),
)


def damaged(path: Path, detail: str = "") -> DgsimError:
    fault = f"it is damaged ({detail})" if detail else "it is damaged, cut short or no dgsim scene"
    return DgsimError(f"{path}: {fault}; copy or save it again.")


def write_archive(path: Path, document: dict[str, Any]) -> None:
    """The same document always gives the same bytes. Equal arrays are stored once."""
    arrays: dict[bytes, tuple[int, np.ndarray]] = {}
    folder = path.parent.resolve()

    def packed(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"$array": arrays.setdefault(content_key(value), (len(arrays), value))[0]}
        if isinstance(value, Path):
            return {"$path": _relative(value, folder)}
        if isinstance(value, dict):
            if any(not isinstance(key, str) or key.startswith("$") for key in value):
                return {"$dict": packed(list(value.items()))}
            return {key: packed(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [packed(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    text = json.dumps({"format": _FORMAT, "version": VERSION, **packed(document)}, separators=(",", ":"))
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), text, zipfile.ZIP_DEFLATED)
        # Not compressed: floating-point numbers shrink little, and slowly.
        for number, array in arrays.values():
            with archive.open(zipfile.ZipInfo(f"arrays/{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array, order="C"), (1, 0), allow_pickle=False)


def _relative(path: Path, folder: Path) -> str:
    real = Path(os.path.realpath(path.parent), path.name)
    try:
        return Path(os.path.relpath(real, folder)).as_posix()
    except ValueError:  # on another drive
        return real.as_posix()


def read_archive(path: Path) -> dict[str, Any]:
    from dgsim.formats.source import read_bytes

    read_bytes(path, 32)
    try:
        with zipfile.ZipFile(path) as archive:
            document = json.loads(archive.read(_DOCUMENT))
            if document["format"] != _FORMAT or document["version"] < 1:
                raise damaged(path)
            if document["version"] > VERSION:
                raise DgsimError(
                    f"{path}: it has version {document['version']} of the scene format, and this dgsim reads "
                    f"up to {VERSION}; upgrade dgsim."
                )
            return _unpacked(document, archive, path.parent.resolve())
    except DgsimError:
        raise
    except _DAMAGE:
        raise damaged(path) from None


def _unpacked(document: Any, archive: zipfile.ZipFile, folder: Path) -> Any:
    arrays: dict[int, np.ndarray] = {}

    def unpacked(value: Any) -> Any:
        match value:
            case {"$array": number}:
                if number not in arrays:
                    arrays[number] = _array(archive.read(f"arrays/{number}.npy"))
                return arrays[number]
            case {"$path": relative}:
                return Path(os.path.normpath(folder / relative))
            case {"$dict": pairs}:
                return dict(unpacked(pairs))
            case dict():
                return {key: unpacked(item) for key, item in value.items()}
            case list():
                return [unpacked(item) for item in value]
        return value

    return unpacked(document)


def _array(content: bytes) -> np.ndarray:
    """A read-only view of the bytes, so a header that promises more than they hold allocates nothing."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biuf" or is_fortran:
        raise ValueError("not a plain array of numbers")
    return np.frombuffer(content, dtype, math.prod(shape), stream.tell()).reshape(shape)
