"""Simplifying a triangle mesh by half-edge collapses (Garland and Heckbert 1997), many in each round."""

from __future__ import annotations

import math

import numpy as np

from dgsim.geometry.adjacency import distinct_triangles, edges_of, sides_of
from dgsim.geometry.grouping import Grouping, least_of_each

__all__ = ["Quadrics", "collapse_edges", "independent_collapses", "is_among"]

_POOL = 0.3  # the cheapest share of the possible collapses, from which a round picks
_PICKS = 3  # passes in which a round fills the gaps between the collapses that it has
_MOST_ROUNDS = 200  # a tenth takes about 30; only a mesh that allows one collapse at a time takes more
_EVENNESS = 1e-3  # the cost of an edge's length, so that what is flat now keeps points to bend with later
_LEAST_COSINE = 0.3  # between a triangle's normals before and after a collapse
_SLIVER = 0.05  # twice a triangle's area over the squares of its sides; an equilateral one has 0.29
_ROWS, _COLUMNS = np.triu_indices(4)
_OFF_DIAGONAL_TWICE = np.where(_ROWS == _COLUMNS, 1, 2)


def collapse_edges(points: np.ndarray, triangles: np.ndarray, target: int) -> tuple[np.ndarray, np.ndarray]:
    """About `target` triangles, and for each point the one that it was merged into, or itself.

    No point moves. Those on a border or on an edge of more than two faces all stay, so there may be more.
    """
    mesh = _Collapser(points, triangles)
    count_at_last_retry = len(triangles)
    for _ in range(_MOST_ROUNDS):
        if len(mesh.triangles) <= target:
            break
        if not mesh.collapse_some(math.ceil((len(mesh.triangles) - target) / 2)):
            if len(mesh.triangles) == count_at_last_retry:
                break
            count_at_last_retry = len(mesh.triangles)
            mesh.forget_refusals()
    return mesh.triangles[distinct_triangles(mesh.triangles)], mesh.owners


class _Collapser:
    def __init__(self, points: np.ndarray, triangles: np.ndarray) -> None:
        self.triangles = triangles.astype(np.int64)
        self.owners = np.arange(len(points))
        self._points, self._count = points, len(points)
        self._first_normals = _normals(points[triangles])
        self._quadrics = Quadrics(points, triangles)
        keys, uses = np.unique(self._keys(*np.sort(sides_of(self.triangles), axis=1).T), return_counts=True)
        self._stays = np.zeros(len(points), bool)
        self._stays[np.concatenate(np.divmod(keys[uses != 2], self._count))] = True
        self._random = np.random.default_rng(0)
        self.forget_refusals()

    def forget_refusals(self) -> None:
        self._refused = np.zeros(0, np.int64)

    def collapse_some(self, most: int) -> bool:
        """One round. Returns whether there was anything left to try."""
        edges = edges_of(sides_of(self.triangles))
        links = np.sort(np.concatenate([self._keys(*edges.T), self._keys(*edges.T[::-1])]))
        starts, ends = np.divmod(links, self._count)
        neighbours = Grouping(starts, ends, self._count)
        is_open = ~self._stays[starts] & ~is_among(links, self._refused)
        if not is_open.any():
            return False
        going, staying = self._cheapest(starts[is_open], ends[is_open])
        is_sound = self._keeps_topology(going, staying, links, neighbours) & self._keeps_faces(going, staying)
        self._refused = np.sort(np.append(self._refused, self._keys(going, staying)[~is_sound]))
        going, staying = going[is_sound], staying[is_sound]
        chosen = independent_collapses(going, staying, neighbours, self._random)[:most]
        self._merge(going[chosen], staying[chosen])
        return True

    def _keys(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return starts * self._count + ends

    def _cheapest(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best collapse of each point, for the points where that is cheap, with the cheapest first."""
        along = self._points[ends] - self._points[starts]
        costs, areas = self._quadrics.costs(starts, ends), self._quadrics.areas
        costs += _EVENNESS * (areas[starts] + areas[ends]) * _dot(along, along)
        best = least_of_each(starts, costs)
        best = best[costs[best].argsort(kind="stable")[: math.ceil(_POOL * len(best))]]
        return starts[best], ends[best]

    def _keeps_topology(
        self, going: np.ndarray, staying: np.ndarray, links: np.ndarray, neighbours: Grouping
    ) -> np.ndarray:
        """The ends share only the two points across from the edge, and are not those of a tetrahedron."""
        collapse, around = neighbours.of(going)
        shared = np.bincount(collapse, is_among(self._keys(staying[collapse], around), links), len(going))
        return (shared == 2) & (neighbours.sizes[going] + neighbours.sizes[staying] > 6)

    def _keeps_faces(self, going: np.ndarray, staying: np.ndarray) -> np.ndarray:
        """No triangle turns over, at once or by degrees, or becomes a sliver."""
        collapse_of = np.full(self._count, -1)
        collapse_of[going] = np.arange(len(going))
        face, corner = np.nonzero(collapse_of[self.triangles] >= 0)
        collapse = collapse_of[self.triangles[face, corner]]
        remains = (self.triangles[face] != staying[collapse, None]).all(1)
        face, corner, collapse = face[remains], corner[remains], collapse[remains]
        before = self._points[self.triangles[face]]
        after = before.copy()
        after[np.arange(len(face)), corner] = self._points[staying[collapse]]
        old, new = _normals(before), _normals(after)
        old_area, new_area = np.sqrt(_dot(old, old)), np.sqrt(_dot(new, new))
        is_harmed = (
            (_dot(old, new) < _LEAST_COSINE * old_area * new_area)
            | (_dot(self._first_normals[face], new) < 0)
            | (_fatness(after, new_area) < np.minimum(_SLIVER, 0.5 * _fatness(before, old_area)))
        )
        return np.bincount(collapse, is_harmed, len(going)) == 0

    def _merge(self, going: np.ndarray, staying: np.ndarray) -> None:
        self._quadrics.merge(going, staying)
        merged = np.arange(self._count)
        merged[going] = staying
        self.owners, triangles = merged[self.owners], merged[self.triangles]
        remains = (triangles != np.roll(triangles, 1, axis=1)).all(1)
        self.triangles, self._first_normals = triangles[remains], self._first_normals[remains]


def independent_collapses(
    going: np.ndarray, staying: np.ndarray, neighbours: Grouping, random: np.random.Generator
) -> np.ndarray:
    """The indices of collapses that cannot spoil each other: none has an end beside a point that goes."""
    # Costs vary smoothly and so have few local minima; random ranks have many.
    count = len(going)
    ranks = random.permutation(count)
    collapse, around = neighbours.of(going)
    is_chosen, is_open = np.zeros(count, bool), np.ones(count, bool)
    for _ in range(_PICKS):
        claims = np.full(len(neighbours.sizes), count)
        np.minimum.at(claims, staying[is_open], ranks[is_open])
        np.minimum.at(claims, going[is_open], ranks[is_open])
        is_beaten = np.bincount(collapse, claims[around] < ranks[collapse], count) > 0
        is_chosen |= is_open & ~is_beaten
        is_taken = np.zeros(len(neighbours.sizes), bool)
        is_taken[going[is_chosen]] = is_taken[staying[is_chosen]] = True
        is_open &= np.bincount(collapse, is_taken[around], count) == 0
    return np.flatnonzero(is_chosen)


class Quadrics:
    """For each point, the squared distance to the planes around it weighted by area, and that area."""

    def __init__(self, points: np.ndarray, triangles: np.ndarray) -> None:
        normals = _normals(points[triangles])
        areas = np.linalg.norm(normals, axis=1)
        normals = normals / np.where(areas > 0, areas, 1)[:, None]
        planes = np.c_[normals, -_dot(normals, points[triangles[:, 0]])]

        def gathered(values: np.ndarray) -> np.ndarray:
            return np.bincount(triangles.ravel(), np.repeat(values, 3), len(points))

        self._terms = np.stack([gathered(areas * term) for term in _outer(planes).T], axis=1)
        self._monomials = _outer(np.c_[points, np.ones(len(points))]) * _OFF_DIAGONAL_TWICE
        self.areas = gathered(areas)

    def costs(self, going: np.ndarray, staying: np.ndarray) -> np.ndarray:
        own = _dot(self._terms.take(going, axis=0), self._monomials.take(staying, axis=0))
        return own + _dot(self._terms, self._monomials)[staying]

    def errors(self, going: np.ndarray, staying: np.ndarray) -> np.ndarray:
        """The mean squared distance from the planes of both points."""
        return self.costs(going, staying) / (self.areas[going] + self.areas[staying]).clip(1e-300)

    def part(self, gone: np.ndarray, staying: np.ndarray) -> None:
        self._terms[staying] -= self._terms[gone]
        self.areas[staying] -= self.areas[gone]

    def merge(self, going: np.ndarray, staying: np.ndarray) -> None:
        self._terms[staying] += self._terms[going]
        self.areas[staying] += self.areas[going]


def _outer(vectors: np.ndarray) -> np.ndarray:
    """[n, 10] the upper half of each 4-vector's product with itself."""
    return vectors[:, _ROWS] * vectors[:, _COLUMNS]


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b)


def _normals(corners: np.ndarray) -> np.ndarray:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _fatness(corners: np.ndarray, doubled_areas: np.ndarray) -> np.ndarray:
    sides = (corners - np.roll(corners, 1, axis=1)).reshape(-1, 9)
    return doubled_areas / np.maximum(_dot(sides, sides), np.finfo(float).tiny)


def is_among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return np.append(ordered, -1)[np.searchsorted(ordered, keys)] == keys
