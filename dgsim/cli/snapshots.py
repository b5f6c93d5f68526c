"""A few frames of a simulation, kept as it runs and then rendered side by side."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dgsim import cmds
from dgsim.cmds.handles import current_scene
from dgsim.cmds.playblast import shown_volumes
from dgsim.cmds.resolve import find_geometry
from dgsim.formats.picture import (
    Camera,
    contact_sheet,
    fit_camera,
    outlines_of,
    render,
    save_picture,
    smoke_outline,
)
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.volume import Volume

_COUNT = 4
_SIZE = (450, 600)


def spread_frames(first: float, last: float) -> list[float]:
    """Evenly spaced up to the last. The first is only the input, so it is left out if there are others."""
    return [first + steps for steps in np.unique(np.ceil(np.linspace(0, int(last - first), _COUNT + 1)[1:]))]


class Snapshot(NamedTuple):
    """All that a picture of one frame shows."""

    cloths: list[Mesh]
    bodies: list[Mesh]
    volumes: list[Volume]
    metres_per_unit: float

    @classmethod
    def at(cls, frame: float) -> Snapshot:
        cloths, bodies = _meshes(["nDeformable", "nParticle"], frame), _meshes("nRigid", frame)
        return cls(cloths, bodies, shown_volumes(frame), current_scene().settings.metres_per_unit)

    def drawn(self, camera: Camera) -> np.ndarray:
        scale = self.metres_per_unit
        return render(self.cloths, self.bodies, camera=camera, volumes=self.volumes, metres_per_unit=scale)


def outline(snapshots: Iterable[Snapshot]) -> list[np.ndarray]:
    """Points for `fit_camera`."""
    points, boxes = [], []
    for snapshot in snapshots:
        points += outlines_of(snapshot.cloths + snapshot.bodies)
        points += filter(len, map(smoke_outline, snapshot.volumes))
        boxes += [volume.box for volume in snapshot.volumes]
    return points or boxes or [np.zeros(3)]


class Snapshots:
    def __init__(self, frames: Sequence[float]) -> None:
        self._frames = frames
        self._taken: dict[float, Snapshot] = {}

    def take(self, frame: float) -> None:
        if frame in self._frames:
            self._taken[frame] = Snapshot.at(frame)

    def save(self, path: Path) -> None:
        camera = fit_camera(outline(self._taken.values()), size=_SIZE)
        pictures = [snapshot.drawn(camera) for snapshot in self._taken.values()]
        save_picture(path, contact_sheet(pictures, labels=[f"frame {frame:g}" for frame in self._taken]))


def _meshes(body_type: str | list[str], frame: float) -> list[Mesh]:
    return [find_geometry(body).visible_shape["worldMesh"].get(frame) for body in cmds.ls(type=body_type)]
