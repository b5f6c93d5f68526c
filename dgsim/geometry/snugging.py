"""Drawing a lattice's outer faces onto a surface, as far as its tetrahedra stay well shaped.

Places on the faces are paired with samples of the surface that are near and face the same way. The points
then move to where the pairs' distances along the normals and the tets' distortion are least, and it is
repeated. Lengths are in cells.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.spatial import cKDTree

from dgsim.geometry.surface import vertex_normals
from dgsim.geometry.tets import outer_faces, shape_gradients
from dgsim.geometry.vectors import cross, dot, unit_rows

__all__ = ["Target", "relaxed", "snug"]

_AT_POINTS = 0.55  # the share of a face's pull that acts at its corners, and not at its middle
_TURN = 0.6  # a difference of 1 between normals counts as this distance
_PULL = 10000.0  # on a cell's face, against a tet's distortion
# In each of many directions the lattice is to reach as far as the surface, or a body would float or sink.
_DIRECTIONS = 200
_REACHES = _PULL * np.repeat([3.0, 0.2], [6, _DIRECTIONS])  # most along its axes, as it is likely to stand
_STEPS, _REMEMBERED = 12, 6

Energy = Callable[[np.ndarray], tuple[float, np.ndarray]]  # with its gradient; infinite if a tet is inverted


class Target:
    """Samples of a surface, each standing for this much of its area; and the points that it has."""

    def __init__(self, places: np.ndarray, normals: np.ndarray, area: float, corners: np.ndarray) -> None:
        self.places, self.normals, self.area = places, normals, area
        self.keys = np.hstack([places, _TURN * normals])
        self.tree = cKDTree(self.keys, balanced_tree=False)
        heights, turns = np.linspace(-1, 1, _DIRECTIONS), np.arange(_DIRECTIONS) * np.pi * (3 - np.sqrt(5))
        level = np.sqrt(1 - heights**2)
        around = np.column_stack([level * np.cos(turns), heights, level * np.sin(turns)])
        self.directions = np.vstack([np.eye(3), -np.eye(3), around])
        self.extents = np.array([dot(corners.T, direction).max() for direction in self.directions])

    def facing(self, places: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """The samples that suit these places best."""
        return self.tree.query(np.hstack([places, _TURN * normals]), eps=0.3)[1]


def snug(grid: np.ndarray, points: np.ndarray, tets: np.ndarray, target: Target, rounds: int) -> np.ndarray:
    """The points after some more rounds. On the `grid` the tets have their best shape."""
    faces = outer_faces(tets)
    is_outer, is_free = np.zeros((2, len(points)), bool)
    is_outer[faces] = True
    is_free[tets[is_outer[tets].any(1)]] = True
    distortion = _distortion(grid, tets[is_free[tets].any(1)])
    outer = np.flatnonzero(is_outer)
    rows = np.concatenate([np.arange(len(faces)).repeat(3), len(faces) + np.arange(len(outer))])
    shares = np.where(rows < len(faces), 1 / 3, 1)
    on_faces = coo_array((shares, (rows, np.append(faces, outer))), (rows[-1] + 1, len(points))).tocsr()
    ease = (is_free / np.where(is_outer, _PULL, 600.0))[:, None]
    for _ in range(rounds):
        points = _descended(_sum(distortion, _distance(points, faces, on_faces, target)), points, ease)
    return points


def relaxed(
    grid: np.ndarray, points: np.ndarray, tets: np.ndarray, goals: np.ndarray, is_free: np.ndarray
) -> np.ndarray:
    """The free points go toward their goals, as far as the tets stay well shaped."""

    def springs(points: np.ndarray) -> tuple[float, np.ndarray]:
        return _PULL * _inner(points - goals, points - goals), 2 * _PULL * (points - goals)

    energy = _sum(_distortion(grid, tets[is_free[tets].any(1)]), springs)
    return _descended(energy, points, is_free[:, None] / (2 * _PULL))


def _sum(first: Energy, second: Energy) -> Energy:
    def energy(points: np.ndarray) -> tuple[float, np.ndarray]:
        (a, slope_a), (b, slope_b) = first(points), second(points)
        return a + b, slope_a + slope_b

    return energy


def _distortion(grid: np.ndarray, tets: np.ndarray) -> Energy:
    """6 |F|^2 + |F^-1|^4, which is least for no distortion and soars as a tet flattens and so gets quick."""
    rows = np.arange(3 * len(tets)).repeat(4)
    entries = shape_gradients(grid, tets).transpose(2, 0, 1).ravel()
    gradient = coo_array((entries, (rows, np.tile(tets.ravel(), 3))), (3 * len(tets), len(grid))).tocsr()
    gradient.eliminate_zeros()
    back = gradient.T.tocsr()

    def energy(points: np.ndarray) -> tuple[float, np.ndarray]:
        axes = np.ascontiguousarray((gradient @ points).reshape(3, -1, 3).transpose(0, 2, 1))
        duals = np.array([cross(axes[k - 2], axes[k - 1]) for k in range(3)])
        sizes = dot(axes[0], duals[0])
        if sizes.min() <= 0:
            return np.inf, points
        duals /= sizes
        products = np.einsum("ict,jct->ijt", duals, duals)
        flatness = np.trace(products)
        stress = 12 * axes - np.einsum("ijt,jct->ict", 4 * flatness * products, duals)
        return 6 * _inner(axes, axes) + _inner(flatness, flatness), back @ stress.transpose(0, 2, 1).reshape(
            -1, 3
        )

    return energy


def _distance(points: np.ndarray, faces: np.ndarray, on_faces: csr_array, target: Target) -> Energy:
    keys = np.hstack([on_faces @ points, _TURN * unit_rows(on_faces @ vertex_normals(points, faces))])
    a, b, c = points[faces.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    outer = np.unique(faces)
    areas = np.append(
        (1 - _AT_POINTS) * areas, _AT_POINTS * np.bincount(faces.ravel(), areas.repeat(3))[outer] / 3
    )
    # Each way round: faces must find the surface, and no part of that may be left out.
    own = np.concatenate(
        [np.arange(len(keys)), cKDTree(keys, balanced_tree=False).query(target.keys, eps=0.3)[1]]
    )
    other = np.concatenate([target.tree.query(keys, eps=0.3)[1], np.arange(len(target.keys))])
    weights = _PULL * np.concatenate([areas, np.full(len(target.keys), target.area)])
    normals = target.normals[other]
    each = normals[:, :, None] * normals[:, None]
    gather = coo_array((weights, (own, np.arange(len(own))))).tocsr()
    springs = (gather @ each.reshape(-1, 9)).reshape(-1, 3, 3)
    pulls, back = gather @ np.einsum("pij,pj->pi", each, target.places[other]), on_faces.T.tocsr()
    tips = outer[np.einsum("dc,oc->do", target.directions, points[outer]).argmax(1)]

    def energy(points: np.ndarray) -> tuple[float, np.ndarray]:
        places = on_faces @ points
        forces = np.einsum("qij,qj->qi", springs, places) - pulls
        lacks = target.extents - (points[tips] * target.directions).sum(1)
        slope = 2 * (back @ forces)
        np.subtract.at(slope, tips, 2 * (_REACHES * lacks)[:, None] * target.directions)
        return _inner(forces - pulls, places) + _inner(_REACHES * lacks, lacks), slope

    return energy


def _inner(a: np.ndarray, b: np.ndarray) -> float:
    """Not by BLAS, whose sums differ with the number of threads."""
    return float(np.einsum("i,i", a.ravel(), b.ravel()))


def _descended(energy: Energy, points: np.ndarray, ease: np.ndarray) -> np.ndarray:
    """Some steps of L-BFGS. `ease` is about the inverse of each point's stiffness, or 0 to hold it."""
    value, slope = energy(points)
    history: list[tuple[np.ndarray, np.ndarray, float]] = []
    for _ in range(_STEPS):
        step, shares = -slope, []
        for move, change, curvature in reversed(history):
            shares.append(_inner(move, step) / curvature)
            step = step - shares[-1] * change
        step = (
            step * ease * (history[-1][2] / _inner(history[-1][1] * ease, history[-1][1]) if history else 1)
        )
        for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
            step += (share - _inner(change, step) / curvature) * move
        if (longest := np.abs(step).max()) < 1e-6:
            break
        step *= min(0.3 / longest, 1)
        for _ in range(10):
            if (found := energy(points + step))[0] < value:
                break
            step /= 3
        else:
            break
        if (curvature := _inner(step, found[1] - slope)) > 0:
            history = [*history[1 - _REMEMBERED :], (step, found[1] - slope, curvature)]
        points, (value, slope) = points + step, found
    return points
