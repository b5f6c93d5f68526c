"""OpenVDB output, in version 224 of its file format. A `Volume`'s tiles are the leaves of its 5-4-3 tree."""

from __future__ import annotations

import hashlib
import os
import struct
import uuid
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path, check_writable
from dgsim.geometry.volume import TILE, Volume

__all__ = ["check_vdb_path", "write_vdb"]

EXTENSION = ".vdb"
_GRID_NAMES = {"color": "Cd", "velocity": "vel"}  # the others keep their own
_OPENING = struct.pack("<qIII?", 0x56444220, 224, 10, 0, True)  # magic, format, library, has offsets
_ZIP_AND_ACTIVE_ONLY = 3
_INNER_NODES = ((5, 7), (4, 3))  # from the top: log2 of the children a side, and of each child's cells a side

_Metadata = Mapping[str, str | bool | int | float | np.ndarray]


def check_vdb_path(path: Path) -> None:
    if path.suffix.lower() != EXTENSION:
        raise DgsimError(f"{path}: a volume is written as OpenVDB; use a name such as smoke.####.vdb.")
    check_writable(path)


def write_vdb(path: str | os.PathLike[str], volume: Volume, *, metres_per_unit: float = 1.0) -> None:
    """One fog volume for each field. A voxel is active unless it is 0."""
    check_vdb_path(Path(path))
    for name, values in volume.fields.items():
        if not np.isfinite(values).all():
            raise DgsimError(f"{path}: the volume's {name} is not finite; check what feeds it.")
    about = _metadata({"creator": "dgsim", "metres_per_unit": float(metres_per_unit)})
    body, start = bytearray(about + struct.pack("<i", len(volume.fields))), len(_OPENING) + 36
    for name in volume.fields:
        body += _grid(volume, name, start + len(body))
    # Readers tell files apart by this. Taken from the content, it leaves the bytes repeatable.
    tag = uuid.UUID(bytes=hashlib.sha256(body).digest()[:16], version=4)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.writelines([_OPENING, str(tag).encode(), body])


def _grid(volume: Volume, field: str, place: int) -> bytes:
    """`place` is where it starts in the file."""
    values, name = volume.fields[field], _GRID_NAMES.get(field, field)
    width = 3 if values.ndim == 5 else 1
    values = values.reshape(len(values), TILE**3, width).astype("<f4", copy=False)
    origins, active = volume.tiles.astype(np.int64) * TILE, (values != 0).any(2)
    leaves = np.flatnonzero(active.any(1))
    leaves = leaves[np.lexsort(_tree_keys(origins[leaves])[::-1])]
    origins, active = origins[leaves], active[leaves]
    masks = np.packbits(active, axis=1, bitorder="little")

    facts: dict[str, str | bool] = {"class": "fog volume", "name": name, "is_local_space": False}
    if width == 3:
        facts["vector_type"] = "contravariant relative" if field == "velocity" else "invariant"
    label = _text(name) + _text(f"Tree_{'vec3s' if width == 3 else 'float'}_5_4_3") + _text("")
    head = b"".join(
        [
            struct.pack("<I", _ZIP_AND_ACTIVE_ONLY),
            _metadata({**facts, **_statistics(origins, active)}),
            _transform(volume),
            *_root(origins, masks, width),
        ]
    )
    blocks = b"".join(
        mask.tobytes() + _values(values[leaf][on])
        for leaf, mask, on in zip(leaves, masks, active, strict=True)
    )
    start = place + len(label) + 24
    return (
        label + struct.pack("<3q", start, start + len(head), start + len(head) + len(blocks)) + head + blocks
    )


def _statistics(origins: np.ndarray, active: np.ndarray) -> _Metadata:
    """What a reader learns without loading the grid. An empty box runs from the highest to the lowest."""
    limits, cubes = np.iinfo(np.int32), active.reshape(-1, TILE, TILE, TILE)
    rows = np.stack([cubes.any(others) for others in ((2, 3), (1, 3), (1, 2))], axis=1)
    return {
        "file_bbox_min": (origins + rows.argmax(2)).min(0, initial=limits.max),
        "file_bbox_max": (origins + TILE - 1 - rows[..., ::-1].argmax(2)).max(0, initial=limits.min),
        "file_voxel_count": int(active.sum()),
        "file_compression": "zip + active values",
    }


def _transform(volume: Volume) -> bytes:
    """A whole index is a voxel's centre."""
    cell = volume.cell
    scales = np.repeat([cell, cell, 1 / cell, 1 / cell**2, 0.5 / cell], 3)
    return _text("UniformScaleTranslateMap") + struct.pack("<18d", *np.add(volume.corner, cell / 2), *scales)


def _tree_keys(origins: np.ndarray) -> list[np.ndarray]:
    """Leaves are stored in the order of these: their top node's x, y and z, and their slot at each level."""
    return [*(origins >> sum(_INNER_NODES[0])).T, *(_slots(origins, *level) for level in _INNER_NODES)]


def _slots(origins: np.ndarray, bits: int, below: int) -> np.ndarray:
    x, y, z = (origins >> below & (1 << bits) - 1).T
    return (x << bits | y) << bits | z


def _root(origins: np.ndarray, masks: np.ndarray, width: int) -> Iterator[bytes]:
    shift = sum(_INNER_NODES[0])
    runs = _runs(origins >> shift)
    yield struct.pack("<i", 1) + bytes(4 * width) + struct.pack("<II", 0, len(runs))  # 0 outside; no tiles
    for run in runs:
        yield struct.pack("<3i", *(origins[run.start] >> shift << shift))
        yield from _inner_node(origins[run], masks[run], 0)


def _inner_node(origins: np.ndarray, masks: np.ndarray, level: int) -> Iterator[bytes]:
    bits, below = _INNER_NODES[level]
    children = np.zeros(1 << 3 * bits, bool)
    children[_slots(origins, bits, below)] = True
    yield (
        np.packbits(children, bitorder="little").tobytes() + bytes(len(children) // 8) + _values(np.empty(0))
    )
    if level + 1 == len(_INNER_NODES):
        yield masks.tobytes()
    else:
        for run in _runs(origins >> below):
            yield from _inner_node(origins[run], masks[run], level + 1)


def _runs(rows: np.ndarray) -> list[slice]:
    starts = [0, *(np.flatnonzero((rows[1:] != rows[:-1]).any(1)) + 1)]
    return list(map(slice, starts, [*starts[1:], len(rows)])) if len(rows) else []


def _values(active: np.ndarray) -> bytes:
    """The first byte says that all the others are 0. A size under 1 means that zip was of no use."""
    plain = active.tobytes()
    zipped = zlib.compress(plain, 1)
    size, data = (len(zipped), zipped) if len(zipped) < len(plain) else (-len(plain), plain)
    return struct.pack("<bq", 0, size) + data


def _metadata(entries: _Metadata) -> bytes:
    parts = [struct.pack("<I", len(entries))]
    for name, value in sorted(entries.items()):
        match value:
            case str():
                kind, data = "string", value.encode()
            case bool():
                kind, data = "bool", struct.pack("<?", value)
            case int():
                kind, data = "int64", struct.pack("<q", value)
            case float():
                kind, data = "double", struct.pack("<d", value)
            case _:
                kind, data = "vec3i", struct.pack("<3i", *value)
        parts += [_text(name), _text(kind), struct.pack("<I", len(data)), data]
    return b"".join(parts)


def _text(text: str) -> bytes:
    encoded = text.encode()
    return struct.pack("<I", len(encoded)) + encoded
