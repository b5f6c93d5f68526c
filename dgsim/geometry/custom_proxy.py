"""A mesh of the user's own, solved in place of a surface that is wrapped to it."""

from __future__ import annotations

import functools

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.binding import Binding, has_area
from dgsim.geometry.closing import Closing
from dgsim.geometry.footing import Feet
from dgsim.geometry.merging import border_corners
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.opening import Opening
from dgsim.geometry.pieces import diameter, welded
from dgsim.geometry.proxy import Proxy, Showing
from dgsim.geometry.triangulate import triangulate

__all__ = ["CustomProxy"]

_SMOOTHNESS = 1.0  # as a wrap's
_RIGID_SIZE = 0.05  # of the whole: buttons and beads keep their shape
_FURTHEST = 0.25  # of the visible size, for the usual vertex; beyond it the two are not one thing


class CustomProxy(Proxy):
    """The two meshes lie on each other at rest. An error leaves it to the caller to say where."""

    def __init__(self, visible: Mesh, own: Mesh) -> None:
        self.mesh = own
        self._visible, self._rest = visible.points.astype(np.float64), own.points.astype(np.float64)
        self._corners = _corners(own)
        self._visible_triangles = visible.topology.indices[_corners(visible)]
        self._triangles = own.topology.indices[self._corners]
        if not (len(self._triangles) and len(self._visible_triangles)):
            whose = "the input" if len(self._triangles) else "it"
            raise DgsimError(f"{whose} has no faces with an area; give a polygon mesh.")
        self._binding = Binding(
            self._visible,
            self._visible_triangles,
            self._rest,
            self._triangles,
            smoothness=_SMOOTHNESS,
            rigid_size=_RIGID_SIZE,
        )
        feet = self._binding.feet_of(self._visible)
        if (gap := float(np.median(feet.distances))) > _FURTHEST * diameter(self._visible):
            raise DgsimError(
                f"it is {gap:.3g} units from the input at the start frame; move it onto the input."
            )
        self._under, self._shares = self._triangles[feet.triangles], feet.weights
        self.stand_ins = _nearest_corners(visible, feet, own, self._triangles)
        self._reverse = Binding(
            self._rest, self._triangles, self._visible, self._visible_triangles, smoothness=0, rigid_size=0
        )
        self._feet = self._reverse.feet_of(self._rest)
        self.nearest = _nearest_corners(own, self._feet, visible, self._visible_triangles)

    def shown(self, points: np.ndarray) -> np.ndarray:
        is_at_rest = np.array_equal(points.astype(np.float32), self.mesh.points)
        return self._visible if is_at_rest else self._binding.follow(points.astype(np.float64), self._visible)

    def _showing_opened(self, opening: Opening, pinned: np.ndarray) -> Showing:
        triangles = opening.indices[self._corners]
        binding = self._binding.opened(opening.sources, triangles)
        closing = Closing(opening.sources, triangles, self._welds, self.chosen(pinned))
        return lambda points: binding.follow(points.astype(np.float64), self._visible, closing.shifts(points))

    @functools.cached_property
    def _welds(self) -> np.ndarray:
        return welded(self._rest)[1]

    def driven(self, visible: np.ndarray) -> np.ndarray:
        return self._reverse.follow(visible.astype(np.float64), self._rest)

    def spread(self, own: np.ndarray) -> np.ndarray:
        return np.einsum("nk,nk->n", self._shares, own[self._under])

    def steered(self, custom: np.ndarray) -> np.ndarray:
        return custom

    def values(self, visible: np.ndarray) -> np.ndarray:
        """What its own points gave their visible ones, such as a group's weights, comes back unblurred."""
        values = np.einsum(
            "mk,mk...->m...", self._feet.weights, visible[self._visible_triangles[self._feet.triangles]]
        )
        is_mutual = self.stand_ins[self.nearest] == np.arange(len(values))
        values[is_mutual] = visible[self.nearest[is_mutual]]
        return values


def _corners(mesh: Mesh) -> np.ndarray:
    """Of the triangles that have an area."""
    corners = triangulate(mesh)[0]
    return corners[has_area(mesh.points.astype(np.float64), mesh.topology.indices[corners])]


def _on_border(mesh: Mesh) -> np.ndarray:
    ends = mesh.topology.sides[border_corners(mesh.topology)]
    return np.bincount(ends.ravel(), minlength=len(mesh.points)) > 0


def _nearest_corners(mesh: Mesh, feet: Feet, other: Mesh, triangles: np.ndarray) -> np.ndarray:
    """For each point, a corner of the other's triangle under it. A border's points prefer a border's."""
    corners = triangles[feet.triangles]
    distances = np.linalg.norm(other.points[corners] - mesh.points[:, None], axis=2)
    is_preferred = _on_border(mesh)[:, None] & _on_border(other)[corners] & (feet.weights > 0.1)
    return corners[np.arange(len(corners)), (distances - is_preferred * distances.max()).argmin(1)]
