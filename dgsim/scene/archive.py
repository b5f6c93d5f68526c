"""The container of a .dgs file: a zip of `scene.json` and `arrays/N.npy`.

In the JSON, `{"$array": N}` stands for an array, `{"$path": "..."}` for a path relative to the file, and
`{"$dict": [[key, value], ...]}` for a mapping with a key that could be mistaken for one of these.
"""

from __future__ import annotations

import functools
import json
import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path

VERSION = 1
_FORMAT = "dgsim scene"
_DOCUMENT = "scene.json"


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
    from dgsim.formats.json_text import parse_json
    from dgsim.formats.zipped import DAMAGE, member_array, member_bytes, open_zip

    try:
        with open_zip(path) as archive:
            document = parse_json(member_bytes(archive, _DOCUMENT, "bytes of JSON"), path)
            if document["format"] != _FORMAT or document["version"] < 1:
                raise damaged(path)
            if document["version"] > VERSION:
                raise DgsimError(
                    f"{path}: it has version {document['version']} of the scene format, and this dgsim reads "
                    f"up to {VERSION}; upgrade dgsim."
                )
            array = functools.cache(lambda number: member_array(archive, f"arrays/{number:d}.npy"))
            return _unpacked(document, array, path.parent.resolve())
    except DgsimError:
        raise
    except DAMAGE:
        raise damaged(path) from None


def _unpacked(document: Any, array: Callable[[int], np.ndarray], folder: Path) -> Any:
    def unpacked(value: Any) -> Any:
        match value:
            case {"$array": number}:
                return array(number)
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
