"""The closed surface that a mesh stands for, or why it has none."""

from __future__ import annotations

import attrs
import numpy as np
import scipy  # which loads its parts when they are first used

from dgsim.base.errors import DgsimError
from dgsim.geometry.adjacency import distinct_triangles, edge_keys, meeting_sides, sides_of
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.pieces import diameter
from dgsim.geometry.shells import Patches, turned, wound_alike
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.weld import weld

__all__ = ["Enclosure", "enclose"]

LARGEST_HOLES = 0.1  # their share of a shell's area, up to which they are sealed
_SAME_PLACE = 1e-5  # of the mesh's diameter
_FLAT = 2e-4  # a volume over its area to the power 1.5: a slab of 1000 x 1000 x 1 has 3.5e-4


@attrs.frozen(eq=False)
class Enclosure:
    points: np.ndarray  # [p, 3] float64: the mesh's, and then the middle of each sealed hole
    triangles: np.ndarray  # [t, 3] wound outwards
    shells: np.ndarray  # [t] a number from 0 for each connected surface
    volumes: np.ndarray  # [shells] negative for one that the mesh has inside out
    welds: np.ndarray  # [n] for each of the mesh's points, the one that the triangles use in its place

    def shell_of_points(self) -> np.ndarray:
        """[n] for each of the mesh's. One that is on no face has that of the nearest that is."""
        found = np.full(len(self.points), -1)
        found[self.triangles] = self.shells[:, None]
        if (is_loose := found[self.welds] < 0).any():
            used, loose = np.flatnonzero(found >= 0), self.welds[is_loose]
            found[loose] = found[used[scipy.spatial.cKDTree(self.points[used]).query(self.points[loose])[1]]]
        return found[self.welds]


def enclose(mesh: Mesh, *, seals: bool = True) -> Enclosure:
    """Split seams, repeated faces and any winding are forgiven, and with `seals` so are small holes."""
    points = mesh.points.astype(np.float64)
    triangles = triangles_of(mesh).astype(np.int64)
    welds = _seams_closed(points, triangles)
    triangles = welds[triangles][distinct_triangles(welds[triangles])]
    if not len(triangles):
        raise DgsimError("it has no faces with an area; give a closed polygon mesh.")
    _refuse_branching_edges(points, triangles)
    faces = wound_alike(triangles[:, [0, 1, 2, 2]])
    _refuse_one_sided(points, faces[:, :3])
    patches = Patches(points, faces)
    if len(patches.rim) and not seals:
        raise DgsimError(
            f"it is open at {place(points, patches.rim.min())}, and so has no volume; fill its holes."
        )
    _refuse_unusable(points, faces, patches)

    rim, holes = patches.rim, patches.holes
    middles = np.zeros((len(patches.group_of_hole), 3))
    np.add.at(middles, holes, points[rim[:, 0]] / np.bincount(holes)[holes, None])
    caps = np.column_stack([rim[:, ::-1], holes + len(points), holes + len(points)])
    shells = np.concatenate([patches.of_face, patches.group_of_hole[holes]])
    outward = turned(np.concatenate([faces, caps]), patches.volumes[shells] < 0)[:, :3]
    # From its lowest point, so that either winding gives the same lattice.
    outward = np.take_along_axis(outward, (outward.argmin(1)[:, None] + np.arange(3)) % 3, 1)
    return Enclosure(np.concatenate([points, middles]), outward, shells, patches.volumes, welds)


def place(points: np.ndarray, vertex: int) -> str:
    x, y, z = points[vertex] + 0.0
    return f"vertex {vertex} ({x:.4g}, {y:.4g}, {z:.4g})"


def _seams_closed(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Only points on open edges are welded, so that closed pieces which touch stay two."""
    triangles = triangles[distinct_triangles(triangles)]
    is_open = np.ones(triangles.size, bool)
    is_open[np.concatenate(meeting_sides(triangles)[:2])] = False
    welds = np.arange(len(points))
    if len(loose := np.unique(sides_of(triangles)[is_open])):
        first, clusters = weld(points[loose], _SAME_PLACE * diameter(points))
        welds[loose] = loose[first][clusters]
    return welds


def _refuse_branching_edges(points: np.ndarray, triangles: np.ndarray) -> None:
    sides = sides_of(triangles)
    _, first, counts = np.unique(edge_keys(sides), return_index=True, return_counts=True)
    if len(faulty := np.flatnonzero(counts > 2)):
        start, end = np.sort(sides[first[faulty[0]]])
        others = f", and so do more than two at {len(faulty) - 1:,} other edges" if len(faulty) > 1 else ""
        raise DgsimError(
            f"it is not manifold: {counts[faulty[0]]} faces meet at the edge from {place(points, start)} to "
            f"vertex {end}{others}; delete the inner or stray faces there."
        )


def _refuse_one_sided(points: np.ndarray, triangles: np.ndarray) -> None:
    sides, (one, other, _) = sides_of(triangles), meeting_sides(triangles)
    if len(faulty := one[sides[one, 0] == sides[other, 0]]):
        raise DgsimError(
            f"it has no inside, since its surface comes back reversed at "
            f"{place(points, sides[faulty[0], 0])}; rebuild the twisted faces."
        )


def _refuse_unusable(points: np.ndarray, faces: np.ndarray, patches: Patches) -> None:
    if len(flat := np.flatnonzero(np.abs(patches.volumes) <= _FLAT * patches.areas**1.5)):
        what = "it" if len(patches.areas) == 1 else "a piece of it"
        raise DgsimError(
            f"{what} is flat, at {place(points, faces[patches.of_face == flat[0]].min())}, and holds no "
            "volume; give it a thickness, delete it, or make it cloth with nCloth."
        )
    rim, holes = patches.rim, patches.holes
    if not len(rim):
        return
    starts, counts = np.unique(holes.astype(np.int64) << 32 | rim[:, 0], return_counts=True)
    if counts.max() > 1:
        raise DgsimError(
            f"the rim of a hole branches at {place(points, starts[counts.argmax()] & 0xFFFFFFFF)}; fill the "
            "holes that meet there."
        )
    # By its fan, since the sides of a bent hole cancel in its outline.
    middles = np.stack([np.bincount(holes, column) for column in points[rim[:, 0]].T], 1)
    spokes = points[rim] - (middles / np.bincount(holes)[:, None])[holes, None]
    areas = np.bincount(holes, np.linalg.norm(np.cross(spokes[:, 0], spokes[:, 1]), axis=1) / 2)
    opened = np.bincount(patches.group_of_hole, areas, len(patches.areas))
    shares = opened / (opened + patches.areas)
    if shares.max() > LARGEST_HOLES:
        widest = np.where(patches.group_of_hole == shares.argmax(), areas, -1).argmax()
        raise DgsimError(
            f"it is open at {place(points, rim[holes == widest].min())}: holes take {shares.max():.0%} of "
            f"its surface, and only up to {LARGEST_HOLES:.0%} is sealed; fill the hole there."
        )
