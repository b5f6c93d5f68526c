"""The separate solids within a closed surface, and the box that suits each."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.adjacency import islands
from dgsim.geometry.binding import has_area
from dgsim.geometry.enclosure import Enclosure
from dgsim.geometry.voxels import winding_numbers

__all__ = ["Lump", "lumps_of"]

MOST_SHELLS = 500
_MOST_PAIRS = 5000  # of shells whose bounds overlap
_PROBES = 24  # along each side of the space that two shells may share
_SQUARE = 1 - 1e-5  # the cosine from which a face lies along an axis
_BOXY = 0.3  # the share of its area that a lump has in such faces, from which they give the axes
_TRIED_FACES = 16
_LOOSER = 1.1  # the world's axes are kept unless their box is this many times the principal axes'
_ROUNDING = 1e-4


@attrs.frozen(eq=False)
class Lump:
    """A shell, with those that overlap it and the hollows within."""

    shells: np.ndarray
    corners: np.ndarray  # [t, 3 corners, 3] of triangles wound away from the solid, measured in its box
    origin: np.ndarray  # a corner of that
    axes: np.ndarray  # [3, 3] a right-handed row for each of its sides
    size: np.ndarray  # [3]
    volume: float | None  # None where shells overlap

    @property
    def is_box(self) -> bool:
        return self.volume is not None and self.volume > (1 - _ROUNDING) * self.size.prod()


def lumps_of(solid: Enclosure) -> list[Lump]:
    """A shell that is inside another and wound against it is a hollow."""
    count, volumes = len(solid.volumes), np.abs(solid.volumes)
    if count > MOST_SHELLS:
        raise DgsimError(
            f"it is too complex, with {count:,} separate pieces where the most is {MOST_SHELLS}; join them, "
            "or share them among several bodies."
        )
    kept = np.flatnonzero(has_area(solid.points, solid.triangles))
    kept = kept[solid.shells[kept].argsort(kind="stable")]
    shells = np.split(solid.points[solid.triangles[kept]], np.cumsum(np.bincount(solid.shells[kept]))[:-1])
    links, is_within = _overlaps(shells, volumes)
    outermost = np.arange(count)
    for inner, outer in links[is_within][volumes[links[is_within, 1]].argsort()]:
        outermost[inner] = outer
    is_hollow = solid.volumes * solid.volumes[outermost] < 0
    labels, lumps = islands(count, links), []
    for label in range(labels.max() + 1):
        own = np.flatnonzero(labels == label)
        corners = np.concatenate([shells[shell][:, :: -1 if is_hollow[shell] else 1] for shell in own])
        volume = float((volumes * (1 - 2 * is_hollow))[own].sum()) if (~is_hollow[own]).sum() == 1 else None
        axes = _axes(corners)
        turned = corners @ axes.T
        low = turned.min((0, 1))
        lumps.append(Lump(own, turned - low, low @ axes, axes, np.ptp(turned, axis=(0, 1)), volume))
    return lumps


def _overlaps(shells: list[np.ndarray], volumes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[p, 2] shells that share some space, the smaller first; and whether all of that is within the other."""
    lows, highs = (np.array([end(corners, (0, 1)) for corners in shells]) for end in (np.min, np.max))
    starts = np.maximum(lows, lows[:, None])
    sizes = np.minimum(highs, highs[:, None]) - starts
    pairs = np.argwhere(np.triu((sizes > _ROUNDING * (highs - lows)).all(2), 1))
    if len(pairs) > _MOST_PAIRS:
        raise DgsimError("it is too complex, with so many pieces that run through each other; join them.")
    pairs = np.where(volumes[pairs[:, :1]] > volumes[pairs[:, 1:]], pairs[:, ::-1], pairs)
    meets, is_within = np.zeros((2, len(pairs)), bool)
    for index, (one, other) in enumerate(pairs):
        small, large = (
            winding_numbers((shells[own] - starts[one, other]) * _PROBES / sizes[one, other], (_PROBES,) * 3)
            > 0
            for own in (one, other)
        )
        meets[index] = (small & large).any()
        is_bounded = (lows[one] >= lows[other]).all() and (highs[one] <= highs[other]).all()
        is_within[index] = is_bounded and not (small & ~large).any()
    return pairs[meets], is_within[meets]


def _axes(corners: np.ndarray) -> np.ndarray:
    """Those of its flat sides if it has enough, and else the world's or its principal ones."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    normals, areas = normals / areas[:, None], areas / areas.sum()

    def squared(axes: np.ndarray) -> float:
        return float(areas[np.abs(normals @ axes.T).max(1) > _SQUARE].sum())

    def side(like: np.ndarray) -> np.ndarray:
        """The mean of the normals that are parallel to one, since each alone is rounded."""
        cosines = normals @ like
        mean = (normals * (areas * cosines * (np.abs(cosines) > _SQUARE))[:, None]).sum(0)
        return mean / np.linalg.norm(mean)

    tried = []
    for face in np.unique(np.searchsorted(areas.cumsum(), (np.arange(_TRIED_FACES) + 0.5) / _TRIED_FACES)):
        first = side(normals[face])
        across = np.abs(normals @ first)
        second = side(normals[np.where(across < 1e-3, -areas, across).argmin()])
        third = np.cross(first, second) / np.linalg.norm(np.cross(first, second))
        tried.append(np.array([first, np.cross(third, first), third]))
    best = max(tried, key=squared)
    if squared(best) > _BOXY:
        return np.eye(3) if np.abs(best).max(1).min() > 1 - 1e-12 else best
    arms = corners - (corners.mean(1) * areas[:, None]).sum(0)
    sums = arms.sum(1)
    spreads = np.einsum("t,tki,tkj->ij", areas, arms, arms) + np.einsum("t,ti,tj->ij", areas, sums, sums)
    principal = np.linalg.eigh(spreads)[1].T
    principal[2] = np.cross(principal[0], principal[1])
    upright, fitted = (np.ptp(corners @ axes.T, axis=(0, 1)).prod() for axes in (np.eye(3), principal))
    return np.eye(3) if upright < _LOOSER * fitted else principal
