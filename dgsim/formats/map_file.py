"""A `.dgmap` file: a mesh with its vertex groups and maps, as an .npz of arrays and one JSON index."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path
from dgsim.formats.json_text import parse_json
from dgsim.formats.zipped import DAMAGE, member_array, open_zip
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup

__all__ = ["MapSet", "Remap", "read_map_file", "write_map_file"]

VERSION = 1
EXTENSION = ".dgmap"
_FORMAT = "dgsim maps"


class Remap(NamedTuple):
    """A map that replaces its attribute, from a group's weights."""

    group: str
    black: float
    white: float


@attrs.frozen(eq=False)
class MapSet:
    """The maps go by their stems."""

    mesh: Mesh  # in metres; it holds the groups
    scales: dict[str, np.ndarray]  # [n] that multiply their attributes
    remaps: dict[str, Remap]


def write_map_file(path: Path, maps: MapSet) -> None:
    if path.suffix.lower() != EXTENSION:
        raise DgsimError(f"{path}: cannot write maps with this extension; use {EXTENSION}.")
    topology = maps.mesh.topology
    index = {"format": _FORMAT, "version": VERSION, "groups": [*topology.groups], "remaps": maps.remaps}
    arrays = {
        "index": np.array(json.dumps(index)),
        "points": maps.mesh.points,
        "counts": topology.counts,
        "indices": topology.indices,
        **{f"scales/{stem}": values for stem, values in maps.scales.items()},
    }
    if topology.uvs is not None and topology.uv_indices is not None:
        arrays |= {"uvs": topology.uvs, "uv_indices": topology.uv_indices}
    for number, group in enumerate(topology.groups.values()):
        arrays |= {f"vertices/{number}": group.vertices, f"weights/{number}": group.weights}
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]


def read_map_file(path: Path) -> MapSet:
    try:
        with open_zip(path) as archive, np.errstate(all="raise", under="ignore"):
            index = parse_json(member_array(archive, "index.npy", "U").tobytes().decode("utf-32-le"), path)
            if index["format"] == _FORMAT and index["version"] > VERSION:
                raise DgsimError(
                    f"{path}: it has version {index['version']} of the map format, and this dgsim reads up "
                    f"to {VERSION}; upgrade dgsim."
                )
            names = [name for name in archive.namelist() if name != "index.npy"]
            arrays = {name.removesuffix(".npy"): member_array(archive, name) for name in names}
            maps = _map_set(index, arrays)
            if index["format"] == _FORMAT and _is_sound(maps):
                return maps
    except DgsimError:
        raise
    except DAMAGE:
        pass
    raise DgsimError(f"{path}: it is damaged, cut short or no {EXTENSION} file; save it again with saveMaps.")


def _map_set(index: dict, arrays: dict[str, np.ndarray]) -> MapSet:
    count = len(arrays["points"])
    groups = {
        str(name): VertexGroup(arrays[f"vertices/{number}"], arrays[f"weights/{number}"], count)
        for number, name in enumerate(index["groups"])
    }
    topology = Topology(
        arrays["counts"], arrays["indices"], arrays.get("uvs"), arrays.get("uv_indices"), groups=groups
    )
    scales = {
        name.removeprefix("scales/"): values.astype(np.float64)
        for name, values in arrays.items()
        if name.startswith("scales/")
    }
    remaps = {stem: Remap(*remap) for stem, remap in index["remaps"].items()}
    return MapSet(Mesh(arrays["points"], topology), scales, remaps)


def _is_sound(maps: MapSet) -> bool:
    count, groups = len(maps.mesh.points), maps.mesh.topology.groups
    return (
        count > 0
        and maps.mesh.is_sound
        and all(values.shape == (count,) and np.isfinite(values).all() for values in maps.scales.values())
        and all(it.group in groups and math.isfinite(it.black + it.white) for it in maps.remaps.values())
    )
