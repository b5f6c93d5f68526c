"""Which way the faces of a mesh point, where it is open, and what it encloses.

Faces are [f, 4] quads. A triangle repeats its last corner.
"""

from __future__ import annotations

import numpy as np

from dgsim.geometry.adjacency import distinct_triangles, islands, meeting_sides, parities, sides_of

__all__ = ["Patches", "open_sides", "quads_of", "turned", "vector_areas", "wound_alike"]

_FLAT = 2e-5  # a volume over its area to the power 1.5; a ball has 0.094


def quads_of(quads: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Both kinds as one list, without faces that have collapsed or that repeat another."""
    ordered = np.sort(quads, axis=1)
    is_whole = np.diff(ordered, axis=1).all(1)
    triangles = np.concatenate([triangles, quads[~is_whole][:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)])
    quads = quads[is_whole][distinct_triangles(ordered[is_whole, :3])]
    return np.concatenate([quads, triangles[distinct_triangles(triangles)][:, [0, 1, 2, 2]]])


def turned(faces: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The chosen faces point the other way."""
    backwards = np.where(faces[:, 2:3] == faces[:, 3:], faces[:, [1, 0, 2, 3]], faces[:, ::-1])
    return np.where(chosen[:, None], backwards, faces)


def vector_areas(points: np.ndarray, faces: np.ndarray) -> np.ndarray:
    a, b, c, d = points.take(faces.T, axis=0)
    return np.cross(c - a, d - b) / 2


def _neighbours(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[n, 2] faces that have an edge to themselves, and whether they disagree about which side is out."""
    sides = sides_of(faces)
    one, other, is_manifold = meeting_sides(faces)
    is_edge = is_manifold & (sides[one, 0] != sides[one, 1])
    one, other = one[is_edge], other[is_edge]
    return np.stack([one, other], axis=1) // 4, sides[one, 0] == sides[other, 0]


def wound_alike(faces: np.ndarray) -> np.ndarray:
    """Faces are turned to agree with most of those that they are joined to."""
    links, disagree = _neighbours(faces)
    if not disagree.any():
        return faces
    patches, is_odd = islands(len(faces), links), parities(len(faces), links, disagree)
    return turned(faces, is_odd ^ (2 * np.bincount(patches, is_odd) > np.bincount(patches))[patches])


def open_sides(faces: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[s, 2] the sides that no face of their group runs back along; and the group and the hole of each."""
    sides = sides_of(faces).astype(np.int64)
    # A point counts anew in each group, so that groups which touch keep their rims apart.
    size = int(faces.max(initial=0)) + 1
    nodes, ends = np.unique(sides + size * groups.repeat(4)[:, None].astype(np.int64), return_inverse=True)
    ends = ends.reshape(-1, 2)
    edges, of_side = np.unique(ends.min(1) << 32 | ends.max(1), return_inverse=True)
    balance = np.bincount(of_side, np.sign(ends[:, 1] - ends[:, 0]), len(edges)).astype(int)
    pairs = np.stack([edges >> 32, edges & 0xFFFFFFFF], axis=1)
    rim = np.where(balance[:, None] > 0, pairs, pairs[:, ::-1]).repeat(np.abs(balance), axis=0)
    holes = np.unique(islands(len(nodes), rim)[rim[:, 0]], return_inverse=True)[1]
    return nodes[rim] % size, nodes[rim[:, 0]] // size, holes


class Patches:
    """The measures of groups of faces that are wound alike. By default, those joined across plain edges."""

    def __init__(self, points: np.ndarray, faces: np.ndarray, groups: np.ndarray | None = None) -> None:
        self.of_face = islands(len(faces), _neighbours(faces)[0]) if groups is None else groups
        self.rim, rim_groups, self.holes = open_sides(faces, self.of_face)
        first_faces = np.unique(self.of_face, return_index=True)[1]
        count, origins = len(first_faces), points[faces[first_faces, 0]]

        a, b, c, d = points.take(faces.T, axis=0) - origins[self.of_face]
        areas = vector_areas(points, faces)
        self.areas = np.bincount(self.of_face, np.linalg.norm(areas, axis=1), count)
        # For a bent quad this is the mean of its two ways to split.
        volumes = np.bincount(self.of_face, ((a + b + c + d) * areas).sum(1) / 12, count)

        # A hole is capped by a fan about the mean of its rim.
        self.group_of_hole = rim_groups[np.unique(self.holes, return_index=True)[1]]
        start, end = points.take(self.rim.T, axis=0) - origins[rim_groups]
        sums = np.zeros((len(self.group_of_hole), 6))
        np.add.at(sums, self.holes, np.hstack([start, np.cross(end, start) / 2]))
        centres, caps = sums[:, :3] / np.bincount(self.holes)[:, None], sums[:, 3:]
        self.openings = np.bincount(self.group_of_hole, np.linalg.norm(caps, axis=1), count)
        # Negative where the faces point inwards.
        self.volumes = volumes + np.bincount(self.group_of_hole, (centres * caps).sum(1) / 3, count)

    @property
    def are_flat(self) -> np.ndarray:
        return np.abs(self.volumes) <= _FLAT * self.areas**1.5
