"""Which meshes of `drape`'s files are garments, and which are the body."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from dgsim import cmds
from dgsim.base.errors import DgsimError, warn
from dgsim.base.units import frame_rate
from dgsim.base.wording import some
from dgsim.cli.outputs import identities
from dgsim.cmds.file_names import matching, picked
from dgsim.formats import GeometryFile
from dgsim.nodes.point_cache import read_shared


@attrs.frozen
class Picks:
    garments: Sequence[str] = ()  # patterns, inner first
    body: Sequence[str] = ()
    take: str | None = None
    step: float = 1.0  # frames between a skeleton's poses


@attrs.frozen
class Part:
    """Some meshes of one file. While it is held, importing does not read the file again."""

    path: Path
    file: GeometryFile
    layers: list[list[int]]  # the meshes' places in the file, inner first
    take: str | None
    step: float

    def imported(self, **flags: Any) -> list[list[str]]:
        """The transforms of each layer."""
        paths = [[f"/{self.file.meshes[index].path}" for index in layer] for layer in self.layers]
        patterns = [path for layer in paths for path in layer]
        names = cmds.importGeometry(self.path, meshes=patterns, take=self.take, step=self.step, **flags)
        made = dict(zip(picked(self.file, patterns, self.path), names, strict=True))
        return [[made[index] for index in layer] for layer in self.layers]


def cast(garments: Sequence[Path], body: Path, picks: Picks, fps: str | None) -> tuple[list[Part], Part]:
    """Where one file holds both, whichever is not picked is the rest of it."""
    rate = 24.0 if fps is None else frame_rate(fps)

    def read(path: Path, take: str | None = None) -> GeometryFile:
        return read_shared(str(path), as_geometry=True, take=take, fps=rate, step=picks.step)

    character = read(body, picks.take)
    wearer = picked(character, list(picks.body) or None, body)
    parts: list[Part] = []
    for path in garments:
        is_shared = identities(path) == identities(body)
        file = character if is_shared else read(path)
        if any(identities(path) == identities(part.path) for part in parts):
            raise DgsimError(f"{path}: it is given twice; give each garment once.")
        layers, usual = _layers(file, picks.garments), picked(file, None, path)
        if is_shared:
            layers = layers or [[index for index in usual if index not in wearer]]
            wearer = [index for index in wearer if not any(index in layer for layer in layers)]
            if not (wearer and layers[0]):
                _check_used(picks.garments, [file], path)
                raise DgsimError(
                    f"{path}: it is given twice; give each garment and the body once, or pick some of its "
                    f"meshes with --garment-mesh: {some([item.path for item in file.meshes], 40)}."
                )
        take = picks.take if picks.take in file.takes else None
        if picks.take and not take and file.takes and any(item.cache for item in file.meshes):
            warn(f"{path}: it has no take '{picks.take}', so it plays its own.")
        file = read(path, take) if take and not is_shared else file
        parts.append(_polygons(Part(body if is_shared else path, file, layers or [usual], take, picks.step)))
    _check_used(picks.garments, [part.file for part in parts], garments[0])
    return parts, _polygons(Part(body, character, [wearer], picks.take, picks.step))


def _layers(file: GeometryFile, patterns: Sequence[str]) -> list[list[int]]:
    layers: list[list[int]] = []
    for pattern in patterns:
        taken = {index for layer in layers for index in layer}
        layers.append([index for index in matching(file.meshes, pattern) if index not in taken])
    return list(filter(None, layers))


def _check_used(patterns: Sequence[str], files: list[GeometryFile], path: Path) -> None:
    """Each pattern must name something, in any of the files."""
    if patterns:
        picked(GeometryFile([item for file in files for item in file.meshes]), list(patterns), path)


def _polygons(part: Part) -> Part:
    """A character's file may hold its hair too."""
    meshes = [item.mesh for item in part.file.meshes]
    layers = [[index for index in layer if not meshes[index].is_curves] for layer in part.layers]
    if not any(layers):
        raise DgsimError(
            f"{part.path}: it has only curves; drape takes polygons, so use cmds.nStrands and run."
        )
    if not all(len(meshes[index].topology.counts) for layer in layers for index in layer):
        raise DgsimError(f"{part.path}: it has a mesh with no faces; export polygon meshes.")
    return attrs.evolve(part, layers=list(filter(None, layers)))
