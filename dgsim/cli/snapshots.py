"""A few frames of a simulation, kept as it runs and then rendered side by side."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dgsim import cmds
from dgsim.cmds.handles import current_scene
from dgsim.cmds.playblast import shown_volumes
from dgsim.cmds.resolve import find_geometry
from dgsim.formats.picture import contact_sheet, fit_camera, render, save_picture, smoke_outline
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.volume import Volume

_COUNT = 4
_SIZE = (450, 600)


def spread_frames(first: float, last: float) -> list[float]:
    """Evenly spaced up to the last. The first is only the input, so it is left out if there are others."""
    return [first + steps for steps in np.unique(np.ceil(np.linspace(0, int(last - first), _COUNT + 1)[1:]))]


class Snapshots:
    def __init__(self, frames: Sequence[float]) -> None:
        self._frames = frames
        self._taken: dict[float, tuple[list[Mesh], list[Mesh]]] = {}
        self._volumes: dict[float, list[Volume]] = {}

    def take(self, frame: float) -> None:
        if frame in self._frames:
            self._taken[frame] = _meshes(["nDeformable", "nParticle"], frame), _meshes("nRigid", frame)
            self._volumes[frame] = shown_volumes(frame)

    def save(self, path: Path) -> None:
        volumes = [volume for own in self._volumes.values() for volume in own]
        points = [mesh.points for cloths, bodies in self._taken.values() for mesh in cloths + bodies]
        points += filter(len, map(smoke_outline, volumes))
        camera = fit_camera(points or [volume.box for volume in volumes] or [np.zeros(3)], size=_SIZE)
        metres = current_scene().settings.metres_per_unit
        pictures = [
            render(*meshes, camera=camera, volumes=self._volumes[frame], metres_per_unit=metres)
            for frame, meshes in self._taken.items()
        ]
        save_picture(path, contact_sheet(pictures, labels=[f"frame {frame:g}" for frame in self._taken]))


def _meshes(body_type: str | list[str], frame: float) -> list[Mesh]:
    return [find_geometry(body).visible_shape["worldMesh"].get(frame) for body in cmds.ls(type=body_type)]
