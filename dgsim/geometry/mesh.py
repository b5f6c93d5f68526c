"""An immutable mesh of polygons or of curves. Frames of one animation share a `Topology`."""

from __future__ import annotations

import functools
from collections.abc import Mapping

import attrs
import numpy as np
from numpy.typing import ArrayLike

from dgsim.base.content import frozen_array


def _floats(values: ArrayLike) -> np.ndarray:
    return frozen_array(values, np.float32)


def _doubles(values: ArrayLike) -> np.ndarray:
    return frozen_array(values, np.float64)


def _ints(values: ArrayLike) -> np.ndarray:
    return frozen_array(values, np.int32)


def _longs(values: ArrayLike) -> np.ndarray:
    return frozen_array(values, np.int64)


def _flags(values: ArrayLike) -> np.ndarray:
    return frozen_array(values, bool)


def _named_floats(arrays: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
    return {name: _floats(values) for name, values in arrays.items()}


@attrs.frozen(eq=False)
class VertexGroup:
    """Some vertices, each with a weight above 0 and at most 1."""

    vertices: np.ndarray = attrs.field(converter=_ints)  # distinct, in rising order
    weights: np.ndarray = attrs.field(converter=_doubles)
    point_count: int  # of the mesh that it was made for

    @classmethod
    def from_weights(cls, weights: np.ndarray) -> VertexGroup:
        """From a weight for every vertex of the mesh."""
        vertices = np.flatnonzero(weights)
        return cls(vertices, weights[vertices], len(weights))

    @classmethod
    def of_vertices(cls, vertices: np.ndarray, point_count: int) -> VertexGroup:
        """Each at full weight, however often it is listed."""
        ordered = np.sort(vertices, axis=None)  # np.unique hashes, which takes ten times as long
        distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
        return cls(distinct, np.ones(len(distinct)), point_count)

    def dense(self) -> np.ndarray:
        """[point_count] with 0 outside the group."""
        weights = np.zeros(self.point_count)
        weights[self.vertices] = self.weights
        return weights

    @property
    def is_sound(self) -> bool:
        vertices, weights = self.vertices, self.weights
        return bool(
            vertices.ndim == 1
            and vertices.shape == weights.shape
            and (np.diff(vertices, prepend=-1, append=self.point_count) > 0).all()
            and ((weights > 0) & (weights <= 1)).all()
        )


@attrs.frozen(eq=False)
class Topology:
    """All of a mesh but its positions. It is not checked here: whoever reads user input does that."""

    counts: np.ndarray = attrs.field(converter=_ints)  # [faces] corners of each polygon, 3 or more
    indices: np.ndarray = attrs.field(converter=_ints)  # [corners] the point at each corner
    uvs: np.ndarray | None = attrs.field(default=None, converter=attrs.converters.optional(_floats))  # [m, 2]
    # [corners] a row of `uvs`, or -1 on a face that has none. Given exactly when `uvs` is.
    uv_indices: np.ndarray | None = attrs.field(default=None, converter=attrs.converters.optional(_ints))
    attributes: dict[str, np.ndarray] = attrs.field(factory=dict, converter=_named_floats)  # [n] or [n, k]
    color_sets: dict[str, np.ndarray] = attrs.field(factory=dict, converter=_named_floats)  # [n, 3 or 4]
    # Left out of content keys, so that editing a group which nothing reads drops no simulated frames.
    groups: dict[str, VertexGroup] = attrs.field(factory=dict, eq=False)
    # Curves have no polygons. They are polylines through all the points in turn. Two attributes, each
    # optional, say how thick they are, and geometry/widths.py reads them:
    # - "radius" has no unit, and multiplies the strands' own radius.
    # - "width" is the finished diameter in the points' units: it scales with them, and is what files hold
    #   and pictures show. Where it is present, "radius" is in it already and is not read.
    # So strands are `their radius * radius_factors(topology)` thick, new ones take half the greatest
    # "width" as their radius, and their output holds the result as "width": a file's widths come back out.
    curve_counts: np.ndarray = attrs.field(default=(), converter=_ints)  # [curves] points of each, 2 or more
    cyclic: np.ndarray = attrs.field(default=(), converter=_flags)  # [curves] its last joins its first
    # Only on the output of a body that has torn or broken: [n] the input's vertex that each vertex is, or is
    # a copy of. It is neither saved nor part of a content key.
    sources: np.ndarray | None = attrs.field(
        default=None, converter=attrs.converters.optional(_ints), eq=False
    )
    # Only on particles, which have neither polygons nor curves: [n] a number that each keeps for life.
    ids: np.ndarray | None = attrs.field(default=None, converter=attrs.converters.optional(_longs))

    @functools.cached_property
    def _without_sources(self) -> Topology:
        return attrs.evolve(self, sources=None)

    @property
    def curve_starts(self) -> np.ndarray:
        """[curves] the first point of each."""
        return np.cumsum(self.curve_counts, dtype=np.int64) - self.curve_counts

    @property
    def segments(self) -> np.ndarray:
        """[segments, 2] of all curves, in order along each."""
        points, lasts = np.arange(self.curve_counts.sum()), self.curve_starts + self.curve_counts - 1
        following = points + 1
        following[lasts] = np.where(self.cyclic, self.curve_starts, -1)
        return np.stack([points, following], axis=1)[following >= 0]

    @property
    def closed_walk(self) -> np.ndarray:
        """The points of all curves in order, with each loop's first again after its last."""
        starts, counts = self.curve_starts[self.cyclic], self.curve_counts
        return np.insert(np.arange(counts.sum()), starts + counts[self.cyclic], starts)

    @property
    def lines(self) -> np.ndarray:
        """[k, 2] the curves' segments, or the polygons' sides."""
        return self.segments if len(self.curve_counts) else self.sides

    @property
    def face_starts(self) -> np.ndarray:
        """[faces] the first corner of each polygon."""
        return np.cumsum(self.counts, dtype=np.int64) - self.counts

    def flipped(self) -> Topology:
        """With each polygon's corners backwards, as a mirror needs."""
        order = np.repeat(2 * self.face_starts + self.counts - 1, self.counts) - np.arange(len(self.indices))
        uv_indices = None if self.uv_indices is None else self.uv_indices[order]
        return attrs.evolve(self, indices=self.indices[order], uv_indices=uv_indices)

    @property
    def sides(self) -> np.ndarray:
        """[corners, 2] the point at each corner, and the one at the next corner of its polygon."""
        starts, following = self.face_starts, np.roll(self.indices, -1)
        following[starts + self.counts - 1] = self.indices[starts]
        return np.stack([self.indices, following], axis=1)


@attrs.frozen(eq=False)
class Mesh:
    points: np.ndarray = attrs.field(converter=_floats)  # [n, 3]
    topology: Topology
    # [n] by name: what a simulation has measured in this frame. No solver and no scene file reads them.
    measures: dict[str, np.ndarray] = attrs.field(factory=dict, converter=_named_floats, eq=False)
    # Frames between the samples of the animation that it comes from, so that a solver can follow them all.
    sample_step: float = attrs.field(default=1.0, eq=False)

    def with_points(self, points: ArrayLike) -> Mesh:
        return Mesh(points, self.topology, self.measures, self.sample_step)

    def with_faces(self, stays: np.ndarray) -> Mesh:
        """Only the faces of this mask, and the vertices that they use, in their order."""
        old = self.topology
        corners = np.repeat(stays, old.counts)
        used, indices = np.unique(old.indices[corners], return_inverse=True)
        topology = Topology(
            old.counts[stays],
            indices,
            old.uvs,
            None if old.uv_indices is None else old.uv_indices[corners],
            {name: values[used] for name, values in old.attributes.items()},
            {name: values[used] for name, values in old.color_sets.items()},
        )
        return Mesh(self.points[used], topology)

    @property
    def whole_count(self) -> int:
        """How many vertices it had before it tore."""
        sources = self.topology.sources
        return len(self.points) if sources is None else int(sources.max()) + 1

    def detached(self) -> Mesh:
        """As a mesh in its own right, whatever it was torn from or was measured on it."""
        if self.topology.sources is not None:
            return Mesh(self.points, self.topology._without_sources)
        return Mesh(self.points, self.topology) if self.measures else self

    @property
    def is_curves(self) -> bool:
        return len(self.topology.curve_counts) > 0

    @property
    def is_particles(self) -> bool:
        return self.topology.ids is not None

    @property
    def is_sound(self) -> bool:
        """Whether its arrays fit each other, as those from a damaged file may not."""
        points, topology = self.points, self.topology
        counts, indices, uvs, uv_indices = (
            topology.counts,
            topology.indices,
            topology.uvs,
            topology.uv_indices,
        )
        if points.shape[1:] != (3,) or counts.ndim != 1 or indices.shape != (counts.sum(),):
            return False
        if uvs is None or uv_indices is None:
            uvs_fit = uvs is uv_indices
        else:
            uvs_fit = uvs.shape[1:] == (2,) and uv_indices.shape == indices.shape
            uvs_fit = uvs_fit and bool(((uv_indices >= -1) & (uv_indices < len(uvs))).all())
        curves = topology.curve_counts
        curves_fit = curves.ndim == 1 and curves.shape == topology.cyclic.shape
        if curves_fit and len(curves):
            curves_fit = not len(counts) and curves.sum() == len(points) and bool((curves >= 2).all())
        per_point = [*topology.attributes.values(), *topology.color_sets.values()]
        per_point += [] if topology.ids is None else [topology.ids]
        return bool(
            uvs_fit
            and curves_fit
            and np.isfinite(points).all()
            and (counts >= 3).all()
            and ((indices >= 0) & (indices < len(points))).all()
            and all(values.shape[:1] == (len(points),) for values in per_point)
            and all(colors.shape[1:] in ((3,), (4,)) for colors in topology.color_sets.values())
            and all(group.is_sound for group in topology.groups.values())
        )


def same_polygons(a: Mesh, b: Mesh) -> bool:
    return len(a.points) == len(b.points) and (
        a.topology is b.topology
        or (
            np.array_equal(a.topology.counts, b.topology.counts)
            and np.array_equal(a.topology.indices, b.topology.indices)
            and np.array_equal(a.topology.curve_counts, b.topology.curve_counts)
            and np.array_equal(a.topology.cyclic, b.topology.cyclic)
        )
    )
