"""What is remembered of a cache once it is whole, and its samples read back where they are exact."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh


class SampleKeys(NamedTuple):
    frame: float
    surroundings: bytes  # of all that went into it besides the simulation
    meshes: bytes


def meshes_key(meshes: Sequence[Mesh]) -> bytes:
    """Of all that a writer may store."""
    return content_key([(mesh, mesh.measures, mesh.topology.groups) for mesh in meshes])


@attrs.frozen(kw_only=True)
class FinishedCache:
    samples: list[SampleKeys]
    files: dict[str, bytes]  # a digest of each, by name
    keys: dict[str, list[bytes]]  # of each nucleus's inputs, from its start
    notes: dict[str, Any]  # for whoever wrote it
    volumes: dict[str, bytes] = attrs.Factory(dict)  # a digest of each `VolumeFile`, by its label

    @classmethod
    def from_stored(cls, values: dict[str, Any]) -> FinishedCache:
        return attrs.evolve(cls(**values), samples=[SampleKeys(*sample) for sample in values["samples"]])

    @property
    def stored(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    @property
    def frames(self) -> list[float]:
        return [sample.frame for sample in self.samples]

    def paths(self, folder: Path) -> list[Path]:
        return [folder / Path(name).name for name in self.files]

    def is_intact(self, folder: Path) -> bool:
        return digests(self.paths(folder)) == self.files

    def read_back(self, folder: Path, last: Callable[[], list[Mesh]]) -> Iterator[list[Mesh]]:
        """Its samples in turn, for as long as the points in the files and the `last` meshes restore them."""
        try:
            like = last()
            ends = np.cumsum([len(mesh.points) for mesh in like])
            for sample, points in zip(self.samples, _points_in(self.paths(folder)), strict=False):
                parts = zip(like, np.split(points, ends[:-1]), strict=True)
                meshes = [mesh.with_points(own) for mesh, own in parts]
                if meshes_key(meshes) != sample.meshes:
                    return
                yield meshes
        except DgsimError:
            return


def digests(paths: Sequence[Path]) -> dict[str, bytes]:
    """Of those that are there."""
    found = {}
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            found[path.name] = hashlib.file_digest(file, "sha256").digest()
    return found


def stem_expression(target: Path) -> str:
    """Matches the stems of all the files that a cache of this name may have."""
    if target.suffix.lower() != ".obj":
        return re.escape(target.stem)
    return re.sub(r"(\\#)+", r"(-?[\\d.]+|#+)", re.escape(target.stem)) + r"(\.-?\d+){0,2}"


def _points_in(paths: Sequence[Path]) -> Iterator[np.ndarray]:
    """Of all objects together, for each sample."""
    from dgsim import formats

    if paths and formats.is_ncache(paths[0]):  # all its files are one cache
        yield from formats.read_point_cache(paths[0]).samples
        return
    for path in paths:
        if path.suffix.lower() == ".pc2":
            yield from formats.read_point_cache(path).samples
            continue
        meshes = formats.read_geometry(path).meshes
        for index in range(max(len(own.cache.samples) if own.cache else 1 for own in meshes)):
            yield np.concatenate(
                [own.cache.samples[index] if own.cache else own.mesh.points for own in meshes]
            )
