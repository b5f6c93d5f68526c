"""The rest state of a soft body: its tetrahedra, and each point's volume and area."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.errors import SimulationError
from dgsim.solver.inputs import Body
from dgsim.solver.patches import Patches, build_patches
from dgsim.solver.quickness import tightness
from dgsim.solver.shape import Shape
from dgsim.solver.solid_inputs import Solid

_SLIVER = 1e-4  # six times the volume, over the cube of the longest edge; below this, gradients are noise
_LOOSE = 0.05  # of the median point: the volume of one that is in no tetrahedron
_HIDDEN = 1e-9  # of a cell's side: the area of an inner point, which no air reaches


@attrs.frozen
class Flesh:
    tets: np.ndarray  # [t, 4] all of positive volume
    volumes: np.ndarray  # [t]
    gradients: np.ndarray  # [t, 4, 3] of each corner's weight
    patches: Patches
    tightness: np.ndarray  # [3] as the function of that name gives it
    bulk: np.ndarray  # [m]
    point_areas: np.ndarray  # [m]
    spacing: np.ndarray  # [m] the side of the cubic lattice that is as fine as the tetrahedra here

    @property
    def diagonals(self) -> np.ndarray:
        return np.zeros((0, 2), int)

    @property
    def links(self) -> np.ndarray:
        """[l, 2] in order: every two points that share a tetrahedron, and each with itself."""
        count, own = len(self.bulk), self.patches
        keys = np.arange(count).repeat(np.diff(own.starts)) * count + own.ends
        loose = np.flatnonzero(np.diff(own.starts) == 0)
        return np.column_stack(np.divmod(np.sort(np.append(keys, loose * (count + 1))), count))


def build_flesh(shape: Shape, body: Body) -> Flesh:
    assert isinstance(body.material, Solid)
    points, count = shape.points, len(shape.points)
    tets = np.sort(shape.of_input[body.material.tets], axis=1)  # so that the given winding leaves no trace
    edges = points[tets[:, 1:]] - points[tets[:, :1]]
    sixfold = np.einsum("tc,tc->t", edges[:, 0], np.cross(edges[:, 1], edges[:, 2]))
    is_sound = np.abs(sixfold) > _SLIVER * np.square(edges).sum(2).max(1) ** 1.5
    if not is_sound.any():
        raise SimulationError(f"{body.name} has no volume. Use a closed mesh that is not flat, or nCloth.")
    tets[sixfold < 0] = tets[sixfold < 0][:, [0, 1, 3, 2]]
    tets, volumes = tets[is_sound], np.abs(sixfold[is_sound]) / 6
    edges = points[tets[:, 1:]] - points[tets[:, :1]]
    gradients = np.cross(edges[:, [1, 2, 0]], edges[:, [2, 0, 1]]) / (6 * volumes[:, None, None])

    around = np.bincount(tets.ravel(), minlength=count)
    bulk = np.bincount(tets.ravel(), volumes.repeat(4), count) / 4
    spacing = np.cbrt(6 * np.where(around > 0, 4 * bulk / np.maximum(around, 1), np.median(volumes)))
    a, b, c = points[shape.triangles.T]
    thirds = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 6
    gradients = np.concatenate([-gradients.sum(1, keepdims=True), gradients], axis=1)
    bulk = np.where(around > 0, bulk, _LOOSE * np.median(bulk[around > 0]))
    patches = build_patches(tets, volumes, gradients, bulk)
    return Flesh(
        tets=tets,
        volumes=volumes,
        gradients=gradients,
        patches=patches,
        tightness=tightness(tets, volumes, gradients, bulk, patches.smoothing()),
        bulk=bulk,
        point_areas=np.maximum(
            np.bincount(shape.triangles.ravel(), thirds.repeat(3), count), _HIDDEN * spacing**2
        ),
        spacing=spacing,
    )
