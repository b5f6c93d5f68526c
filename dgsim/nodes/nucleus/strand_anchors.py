"""Strands that grow from an animated mesh. The mesh carries their input, and pins hold them to that.

A rigid attachment so costs what a pin does, and takes the root's direction along, which no link could.
"""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from dgsim.base.content import content_key, frozen_array
from dgsim.geometry.curve_groups import curve_of_points, neighbours_among
from dgsim.geometry.mesh import Mesh
from dgsim.nodes.nucleus.descriptions import BodyDescription
from dgsim.nodes.nucleus.links import Link
from dgsim.solver.inputs import Pin


class Hold:
    """An attach node at one instant."""

    @property
    def keeps_offset(self) -> bool:
        raise NotImplementedError

    def held(self, start: Mesh) -> np.ndarray:
        """All the points that it holds, now or later."""
        raise NotImplementedError

    def rigid(self, start: Mesh) -> np.ndarray:
        """Those that it holds exactly for the whole shot, to a mesh that nothing pulls back."""
        raise NotImplementedError

    def ground(self) -> tuple[np.ndarray, np.ndarray]:
        """The target's points, and the triangles that can be held on to."""
        raise NotImplementedError

    def key(self) -> bytes:
        """Of all that those depend on."""
        raise NotImplementedError

    def pose(self, first: Hold) -> np.ndarray:
        """The target's points, which must be as many as at the start."""
        raise NotImplementedError


class HoldLink(Link):
    """A `Hold`."""


class Anchors:
    """Made from the input and the holds at the body's start."""

    def __init__(self, start: Mesh, holds: Sequence[Hold], pinned: np.ndarray) -> None:
        """`pinned` are the points with pins. Those that no hold takes stay with the input."""
        from scipy.sparse import csr_array  # slow to load

        from dgsim.geometry.rooting import Rooting

        self._holds, self._rootings = holds, []
        self._rest = start.points.astype(np.float64)
        count, curves = len(self._rest), curve_of_points(start.topology)
        self.held = frozen_array(np.unique(np.concatenate([it.held(start) for it in holds])), np.int32)
        rows, shifts, row_count = np.full(count, -1), np.zeros((count, 3)), 0
        ends_held = np.bincount(curves[np.union1d(self.held, pinned)], minlength=curves[-1] + 1)
        for hold in holds:
            vertices = np.unique(hold.rigid(start))
            # A strand that is held twice cannot simply be moved onto the surface: links draw it there.
            vertices = vertices[
                (rows[vertices] < 0) & (hold.keeps_offset | (ends_held[curves[vertices]] == 1))
            ]
            points, triangles = hold.ground() if len(vertices) else (self._rest, vertices)
            rooting = Rooting(self._rest[vertices], points, triangles) if len(triangles) else None
            self._rootings.append(rooting)
            if rooting:
                rows[vertices] = row_count + np.arange(len(vertices))
                row_count += len(vertices)
                shifts[vertices] = 0 if hold.keeps_offset else rooting.feet - self._rest[vertices]
        self.carried = frozen_array(np.flatnonzero(rows >= 0), np.int32)
        leaders = _nearest_along(start, np.union1d(self.carried, np.setdiff1d(pinned, self.held)))
        self._moved = np.flatnonzero((leaders >= 0) & (rows[leaders] >= 0))
        leaders = leaders[self._moved]
        self._places = self._rest[self._moved] + shifts[leaders]
        terms = np.column_stack([self._places, np.ones(len(leaders))]).ravel()
        columns, starts = (4 * rows[leaders, None] + np.arange(4)).ravel(), 4 * np.arange(len(leaders) + 1)
        self._moves = csr_array((terms, columns, starts), (len(leaders), 4 * row_count))
        self._last: tuple[list[np.ndarray], Mesh, Mesh] | None = None

    @staticmethod
    def key(start: Mesh, holds: Sequence[Hold], pinned: np.ndarray) -> bytes:
        return content_key(start, start.topology.groups, [hold.key() for hold in holds], pinned)

    def carry(self, mesh: Mesh, holds: Sequence[Hold]) -> Mesh:
        """The input, with what is attached where the targets now take it."""
        if not len(self._moved):
            return mesh
        poses = [now.pose(first) for now, first in zip(holds, self._holds, strict=True)]
        last = self._last
        if not (last and last[1] is mesh and all(map(np.array_equal, last[0], poses))):
            motions = [it.motions(pose) for it, pose in zip(self._rootings, poses, strict=True) if it]
            moves = self._moves @ np.concatenate(motions).transpose(0, 2, 1).reshape(-1, 3)
            points = mesh.points.copy()
            points[self._moved] = self._places + moves
            last = self._last = poses, mesh, mesh.with_points(points)
        return last[2]


def _nearest_along(curves: Mesh, marked: np.ndarray) -> np.ndarray:
    """For each point the nearest marked one on its curve, or -1."""
    before, after = neighbours_among(curves.topology, marked)
    points = np.arange(len(before))
    return np.where(points - before <= after - points, before, after)


def without(pin: Pin, vertices: np.ndarray) -> Pin:
    is_kept = ~np.isin(pin.vertices, vertices)
    strengths = np.broadcast_to(pin.strength, len(is_kept))[is_kept]
    return Pin(frozen_array(pin.vertices[is_kept], np.int32), frozen_array(strengths, np.float64))


def attached(body: BodyDescription, anchors: Anchors, holds: Sequence[Hold]) -> BodyDescription:
    """An attachment takes its points from whatever pins them."""
    pins = (*(without(pin, anchors.held) for pin in body.pins), Pin(anchors.carried))
    return attrs.evolve(
        body,
        mesh=anchors.carry(body.mesh, holds),
        pins=tuple(pin for pin in pins if len(pin.vertices)),
        links={**body.links, "carried": anchors.carried},
    )
