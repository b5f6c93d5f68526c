"""A mesh on show, and what is worked out once for all the frames that share its topology."""

from __future__ import annotations

import functools

import attrs
import numpy as np
import scipy  # which loads its parts when they are first used

from dgsim.geometry.adjacency import edges_of
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.opening import first_copies
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.tubes import tube_owners, tubes
from dgsim.geometry.vectors import cross, dot
from dgsim.geometry.widths import drawn_radii
from dgsim.graph import Node
from dgsim.nodes.fixes import TakeGroup
from dgsim.nodes.nucleus import Deformable, NCloth

_CREASE = 0.6  # the cosine of the angle between two faces, under which their edge is sharp
_MOST_CREASED_TRIANGLES = 5000
_TUBE_SIDES = 16


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-30)


def owners_of(node: Node, body: Node | None) -> frozenset[Node]:
    """The nodes whose selection is that of a node which shows this body."""
    return frozenset([*node.lineage(), *(body.lineage()[:2] if body else ())])


class Structure:
    """How a mesh's points are joined."""

    def __init__(self, mesh: Mesh) -> None:
        self._topology, self._point_count = mesh.topology, len(mesh.points)
        self.triangles = triangles_of(mesh)
        self._corners = self.triangles.T.astype(np.intp, order="C")
        self._first_points = mesh.points
        self._ribbons: dict[int, np.ndarray] = {}
        count = len(self.triangles)
        self._gathered = np.empty((3, 3, count), np.float32)  # fresh memory in every frame would be slower
        entries = (
            np.ones(3 * count, np.float32),
            self.triangles.ravel(),
            np.arange(count + 1, dtype=np.int32) * 3,
        )
        self._faces_to_points = scipy.sparse.csc_array(entries, shape=(self._point_count, count))

    def fits(self, mesh: Mesh) -> bool:
        mine, theirs = self._topology, mesh.topology
        return len(mesh.points) == self._point_count and (
            mine is theirs
            or all(
                np.array_equal(getattr(mine, part), getattr(theirs, part))
                for part in ("counts", "indices", "curve_counts", "cyclic")
            )
        )

    @functools.cached_property
    def edges(self) -> np.ndarray:
        """[edges, 2] of the polygons, without the diagonals that split them; or of the curves."""
        if len(self._topology.curve_counts):
            return np.ascontiguousarray(self._topology.segments, np.int32)
        return np.ascontiguousarray(edges_of(self._topology.sides), np.int32)

    @functools.cached_property
    def neighbours(self) -> np.ndarray:
        """[2, n] the points before and after each on its curve. An end stands in for the one it lacks."""
        found, (starts, ends) = np.tile(np.arange(self._point_count), (2, 1)), self.edges.T
        found[0, ends], found[1, starts] = starts, ends
        return found

    def ribbon_triangles(self, step: int) -> np.ndarray:
        """Between two copies of each point, on one curve in every `step`."""
        if step not in self._ribbons:
            counts = self._topology.curve_counts
            edges = self.edges[(np.arange(len(counts)) % step == 0).repeat(counts)[self.edges[:, 0]]]
            corners = 2 * edges[:, [0, 0, 1, 1, 0, 1]] + [0, 1, 0, 0, 1, 1]
            self._ribbons[step] = np.ascontiguousarray(corners.reshape(-1, 3), np.int32)
        return self._ribbons[step]

    @functools.cached_property
    def usual_edge(self) -> float:
        lengths = self.edge_lengths(self._first_points)
        return float(np.median(lengths)) if len(lengths) else 0.0

    def edge_lengths(self, points: np.ndarray) -> np.ndarray:
        spans = np.subtract(*points.take(self.edges.T, axis=0)).T
        return np.sqrt(dot(spans, spans))

    def normals(self, points: np.ndarray) -> np.ndarray:
        """As `vertex_normals`, but in float32, and with the sums worked out beforehand."""
        return self._summed_normals(self._faces_to_points, points)

    def rough_normals(self, points: np.ndarray) -> np.ndarray:
        """Across two chords of each point's neighbours, for play. They are not of unit length."""
        a, b, c, d = points.take(self._chords, axis=0)
        return cross((a - c).T, (b - d).T).T

    @functools.cached_property
    def _chords(self) -> np.ndarray:
        """[4, n] the far sides of two triangles at each point: those that span the most area round it."""
        at, after, before = (np.roll(self.triangles, -turn, axis=1).ravel() for turn in range(3))
        chords = np.tile(np.arange(self._point_count), (4, 1))
        chords[:2, at] = after, before
        a, b, c, d = self._first_points.take(np.array([*chords[:2, at], after, before]), axis=0)
        areas = dot(cross((a - c).T, (b - d).T), self.normals(self._first_points).take(at, axis=0).T)
        order = np.argsort(areas)[np.count_nonzero(areas <= 0) :]
        chords[2:, at[order]] = after[order], before[order]
        return chords

    def corner_normals(self, points: np.ndarray) -> np.ndarray | None:
        """[3 t, 3] that keep a prop's sharp edges sharp. None if it has none, or is too fine for that."""
        faces_to_corners = self._faces_to_corners
        return None if faces_to_corners is None else self._summed_normals(faces_to_corners, points)

    @functools.cached_property
    def _faces_to_corners(self) -> scipy.sparse.csc_array | None:
        if not 0 < len(self.triangles) <= _MOST_CREASED_TRIANGLES:
            return None
        around = self._faces_to_points.tocsr()[self.triangles.ravel()].tocoo()
        faces = _unit(self._face_normals(self._first_points))
        is_smooth = dot(faces[:, around.row // 3], faces[:, around.col]) > _CREASE
        if is_smooth.all():
            return None
        return scipy.sparse.csc_array((around.data * is_smooth, (around.row, around.col)), shape=around.shape)

    def _face_normals(self, points: np.ndarray) -> np.ndarray:
        """[3, t], each as long as twice the area."""
        columns = np.ascontiguousarray(points.T)
        a, b, c = columns.take(self._corners, axis=1, out=self._gathered, mode="clip").swapaxes(0, 1)
        b -= a
        c -= a
        return cross(b, c)

    def _summed_normals(self, summing: scipy.sparse.csc_array, points: np.ndarray) -> np.ndarray:
        sums = np.array([summing @ part for part in self._face_normals(points)])
        return np.stack(list(_unit(sums)), axis=1)


@attrs.frozen(eq=False)
class Drawn:
    shape: Node
    mesh: Mesh  # in world space
    structure: Structure
    body: Node | None  # that it belongs to
    frame: float  # that the points belong to: an earlier one while cloth is catching up

    @property
    def triangles(self) -> np.ndarray:
        """[t, 3] points. It is the same array for as long as the topology lasts."""
        return self.structure.triangles

    @property
    def is_cloth(self) -> bool:
        return isinstance(self.body, NCloth)

    @property
    def is_simulated(self) -> bool:
        return isinstance(self.body, Deformable)

    @property
    def take(self) -> Node | None:
        """The group of the imported take that it is in."""
        return next((above for above in self.shape.lineage() if isinstance(above, TakeGroup)), None)

    @property
    def is_opened(self) -> bool:
        """Whether it has torn or broken, so that its points are not numbered as its input's are."""
        return self.is_simulated and self.mesh.topology.sources is not None

    @functools.cached_property
    def sources(self) -> np.ndarray:
        """[n] each point's vertex of the input. Selections, maps and constraints name those."""
        sources = self.mesh.topology.sources
        return sources if self.is_opened and sources is not None else np.arange(len(self.mesh.points))

    @functools.cached_property
    def input_count(self) -> int:
        return self.mesh.whole_count if self.is_opened else len(self.mesh.points)

    @functools.cached_property
    def input_points(self) -> np.ndarray:
        """Where each vertex of the input is. One that has split is on one of the lips."""
        return self.mesh.points[first_copies(self.sources)] if self.is_opened else self.mesh.points

    def at_points(self, values: np.ndarray) -> np.ndarray:
        """From one value, or one for each vertex of the input."""
        return values[self.sources] if self.is_opened and values.ndim else values

    @functools.cached_property
    def radii(self) -> np.ndarray:
        """[n] of curves or particles."""
        return drawn_radii(self.mesh)

    @functools.cached_property
    def widest(self) -> float:
        """How far the drawn surface is from the points, at most."""
        return float(self.radii.max()) if self.mesh.is_curves or self.mesh.is_particles else 0.0

    @functools.cached_property
    def tubes(self) -> tuple[np.ndarray, ...]:
        """Their points, normals and triangles, and the curves' point that each of their points is at."""
        made, owners = tubes(self.mesh, self.radii, _TUBE_SIDES), tube_owners(self.mesh.topology, _TUBE_SIDES)
        normals = _unit((made.points - self.mesh.points[owners]).T).T.copy()
        return made.points, normals, made.topology.indices.reshape(-1, 3), owners

    @functools.cached_property
    def ribbons(self) -> tuple[np.ndarray, np.ndarray]:
        """The points and the normals of a `Ribbons` mark."""
        points, (before, after) = self.mesh.points, self.structure.neighbours
        tangents = points.take(after, axis=0) - points.take(before, axis=0)
        lengths = np.sqrt(np.einsum("ij,ij->i", tangents, tangents))
        tangents *= (np.maximum(self.radii, 1e-9) / np.maximum(lengths, 1e-20))[:, None]
        return points.repeat(2, axis=0), np.concatenate([tangents, -tangents], axis=1).reshape(-1, 3)

    @functools.cached_property
    def middle(self) -> np.ndarray:
        some = self.mesh.points[:: len(self.mesh.points) // 50 + 1]
        return np.add.reduce(some) / len(some)

    @functools.cached_property
    def normals(self) -> np.ndarray:
        """[n, 3] of unit length; 0 where a point has no face."""
        return self.structure.normals(self.mesh.points)
