"""Binding one mesh to the surface of another, so that it follows every pose of that."""

from __future__ import annotations

import copy

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array
from scipy.sparse.linalg import SuperLU, splu

from dgsim.geometry.deformation import Deformation
from dgsim.geometry.footing import Feet, Ground
from dgsim.geometry.opening import first_copies
from dgsim.geometry.pieces import Shells, diameter, welded
from dgsim.geometry.turns import nearest_rotations
from dgsim.geometry.vectors import unit_rows

__all__ = ["Binding", "Carriage", "has_area", "triangles_with_area"]

_FLAT = 1e-6  # a triangle narrower than this share of its length has no direction to follow
_WRONG_SIDE = 4.0  # a face that looks the wrong way counts as this many times further off
_LIKE_THROUGHOUT = 0.8  # a mean cosine between normals above which a shell is one skin, not a thick wall
_STRONGEST_TIE = 1e6  # between neighbours, which keeps a very short edge from spoiling the solve


def triangles_with_area(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    return triangles[has_area(points, triangles)]


def has_area(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b, c = points[triangles.T]
    squares = ((b - a) ** 2 + (c - a) ** 2).sum(1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) > _FLAT * squares


class Binding:
    """Each point belongs to a site, which stands on a triangle of the driver and carries it along.

    A point of a large shell is its own site. All those of a small shell share its centre, and stay rigid.
    """

    def __init__(
        self,
        points: np.ndarray,
        triangles: np.ndarray,
        driver: np.ndarray,
        driver_triangles: np.ndarray,
        *,
        smoothness: float,
        rigid_size: float,
    ) -> None:
        """Points are float64 [n, 3]. The driver has at least one triangle, and each of its own has an area.

        Motion is blended over `smoothness` times the distance from the driver. Shells up to `rigid_size`
        times its diameter are rigid.
        """
        shells, ground = Shells(points, triangles), Ground(driver[driver_triangles])
        is_rigid = shells.diameters() <= rigid_size * diameter(driver[np.unique(driver_triangles)])
        is_soft = ~is_rigid[shells.labels]
        self._soft_count = int(is_soft.sum())
        self._sites = np.concatenate([shells.points[is_soft], shells.centres[is_rigid]])
        part_numbers = self._soft_count + np.cumsum(is_rigid) - 1
        site_numbers = np.where(is_soft, np.cumsum(is_soft) - 1, part_numbers[shells.labels])
        self._site_of = site_numbers[shells.clusters]

        stands = [_own_layers(shells, ground)[is_soft], ground.nearest(shells.centres[is_rigid])]
        feet = ground.feet(self._sites, np.concatenate(stands))
        self._ground, self._stands = ground, feet.triangles
        self._rest = driver
        self._carriage = Carriage(self._sites, feet, driver, driver_triangles, welded(driver)[1])
        # Closer than half a triangle's width, neighbours stand side by side and need no blending.
        reaches = smoothness * np.maximum(feet.distances - ground.widths[feet.triangles] / 2, 0)
        self._blender = _blender(
            self._sites, site_numbers[shells.edges[is_soft[shells.edges[:, 0]]]], reaches
        )

    def feet_of(self, points: np.ndarray) -> Feet:
        """Where the points stand on their own layer of the driver, as they were bound."""
        return self._ground.feet(points, self._stands[self._site_of])

    def opened(self, sources: np.ndarray, driver_triangles: np.ndarray) -> Binding:
        """For the driver once it has torn, as `Carriage.opened`."""
        other = copy.copy(self)
        other._rest, other._carriage = self._rest[sources], self._carriage.opened(sources, driver_triangles)
        return other

    def follow(self, driver: np.ndarray, points: np.ndarray, shifts: np.ndarray | None = None) -> np.ndarray:
        """Where a pose of the driver takes the points. These may have moved since they were bound.

        `shifts` of the driver's points move what stands on them, and turn nothing.
        """
        if np.array_equal(driver, self._rest):
            return points
        places, turns = self._carriage.at(driver)
        if shifts is not None:
            places += self._carriage.values(shifts)
        if self._blender:
            motions = np.column_stack([turns.reshape(-1, 9), places - _applied(turns, self._sites)])
            motions = self._blender.solve(motions)
            turns = motions[:, :9].reshape(-1, 3, 3)
            places = motions[:, 9:] + _applied(turns, self._sites)
        turns[self._soft_count :] = nearest_rotations(turns[self._soft_count :])
        own = self._site_of
        return places[own] + _applied(turns[own], points - self._sites[own])


class Carriage:
    """Sites that stand on a driver's triangles. The driver's points of one cluster turn together."""

    def __init__(
        self,
        sites: np.ndarray,
        feet: Feet,
        driver: np.ndarray,
        driver_triangles: np.ndarray,
        clusters: np.ndarray,
    ) -> None:
        self._sites, self._feet, self._rest, self._clusters = sites, feet, driver, clusters
        self._distances = feet.distances
        corners, shape = driver_triangles[feet.triangles], (len(sites), len(driver))
        places = np.arange(len(sites)).repeat(3), corners.ravel()
        self._weights = coo_array((feet.weights.ravel(), places), shape).tocsr()

        def carrying(arms: np.ndarray) -> csr_array:
            """Takes a matrix at each of the driver's points, and gives the mean of each times its arm."""
            at = np.arange(len(sites)).repeat(9), (3 * corners[..., None] + np.arange(3)).ravel()
            return coo_array(((feet.weights[..., None] * arms).ravel(), at), (shape[0], 3 * shape[1])).tocsr()

        # Half-way between the flat triangle and its corners' tangent planes, which hides the facets
        # (James 2020, "Phong Deformation").
        self._bulging = carrying(((sites - feet.offsets)[:, None] - driver[corners]) / 2)
        self._lifting = carrying(feet.offsets[:, None])
        self._deformation = Deformation(driver, driver_triangles, clusters)

    def opened(self, sources: np.ndarray, driver_triangles: np.ndarray) -> Carriage:
        """The same triangles, on points that are each a copy of one in `sources`. Sites stay on their own."""
        clusters, firsts = len(self._rest) + np.arange(len(sources)), first_copies(sources)
        clusters[firsts] = self._clusters[sources[firsts]]
        clusters = np.unique(clusters, return_inverse=True)[1]
        return Carriage(self._sites, self._feet, self._rest[sources], driver_triangles, clusters)

    def values(self, driver: np.ndarray) -> np.ndarray:
        """At each site's foot, what is given for the driver's points."""
        return self._weights @ driver

    def places(self, driver: np.ndarray) -> np.ndarray:
        """Each site's place, from its own triangle alone."""
        return self._places(driver, *self._deformation.at(driver))

    def at(self, driver: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each site's place and turn."""
        gradients, turns = self._deformation.at(driver)
        at_sites = (self._weights @ turns.reshape(-1, 9)).reshape(-1, 3, 3)
        return self._places(driver, gradients, turns), at_sites

    def _places(self, driver: np.ndarray, gradients: np.ndarray, turns: np.ndarray) -> np.ndarray:
        bulges = self._bulging @ gradients.transpose(0, 2, 1).reshape(-1, 3)
        lifts = self._lifting @ turns.transpose(0, 2, 1).reshape(-1, 3)
        return self._weights @ driver + bulges + self._distances[:, None] * unit_rows(lifts)


def _applied(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("nij,nj->ni", matrices, vectors)


def _own_layers(shells: Shells, ground: Ground) -> np.ndarray:
    """Each point's triangle: the nearest, unless that belongs to a layer across a gap.

    A sheet's own layer has normals like its own, or opposite if most of the sheet finds them so. A closed,
    thick shell has its own layer inside it, and so behind each of its faces.
    """
    points, normals = shells.points, shells.normals()
    nearest = ground.feet(points, ground.nearest(points))
    likeness = shells.means((normals * ground.normals[nearest.triangles]).sum(1))[shells.labels]
    outward = shells.outward()[shells.labels]
    is_thick = (outward != 0) & (likeness * outward < _LIKE_THROUGHOUT)

    def costs(feet: Feet, at: np.ndarray) -> np.ndarray:
        alike = (normals[at] * ground.normals[feet.triangles]).sum(1) * likeness[at]
        behind = (normals[at] * unit_rows(feet.offsets)).sum(1) * outward[at]
        wrongness = np.clip(-2 * np.where(is_thick[at], behind, alike), 0, 1)
        return feet.distances * (1 + (_WRONG_SIDE - 1) * wrongness)

    chosen, least = nearest.triangles.copy(), costs(nearest, np.arange(len(points)))
    doubtful = np.flatnonzero(least > nearest.distances)
    # From this far beyond the point, any layer that could cost less is nearer than the doubted one.
    beyond = points[doubtful] + nearest.offsets[doubtful] * _WRONG_SIDE / 2
    other = ground.feet(points[doubtful], ground.nearest(beyond))
    is_better = costs(other, doubtful) < least[doubtful]
    chosen[doubtful[is_better]] = other.triangles[is_better]
    return chosen


def _blender(sites: np.ndarray, edges: np.ndarray, reaches: np.ndarray) -> SuperLU | None:
    """Solves (1 - reach^2 Laplacian) x = b along the mesh, or None if no site reaches anywhere.

    That keeps a skirt whole between two legs. A motion that all sites share passes through unchanged.
    """
    ends = np.concatenate([edges, edges[:, ::-1]])
    own, other = ends[reaches[ends[:, 0]] > 0].T
    if not len(own):
        return None
    squares = ((sites[own] - sites[other]) ** 2).sum(1)
    ties = np.minimum(4 * reaches[own] ** 2 / (squares * np.bincount(own)[own]), _STRONGEST_TIE)
    count = len(sites)
    matrix = diags_array(1 + np.bincount(own, ties, count)) - coo_array((ties, (own, other)), (count, count))
    # The diagonal dominates, so no pivots are needed and the ordering keeps the factors small.
    return splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
