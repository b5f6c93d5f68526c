"""Places on a body that lie close enough together for every cell of the gas to meet some."""

from __future__ import annotations

import attrs
import numpy as np
import scipy

from dgsim.base.errors import SimulationError
from dgsim.geometry.lengths import lengths_of
from dgsim.solver.flesh import Flesh
from dgsim.solver.layout import Part

_SPACING = 0.7  # cells
_MOST = 2**22
_NEAREST = 8  # points of the surface, for each inside


@attrs.frozen(eq=False)
class Samples:
    weights: scipy.sparse.csr_array  # [samples, points] each row adds up to 1
    elements: np.ndarray  # [samples] the triangle or the segment that each is on
    areas: np.ndarray  # [samples] in m^2
    around: np.ndarray  # [points] the area that each has of those
    inward: scipy.sparse.csr_array | None = (
        None  # [points, points] gives a soft body's inside the surface's values
    )

    def shares_of(self, amounts: np.ndarray) -> np.ndarray:
        """[samples] of an amount for each point, such as its mass."""
        return self.weights @ (amounts / self.around) * self.areas

    def means_of(self, values: np.ndarray) -> np.ndarray:
        """[points] of a value for each sample."""
        means = self.weights.T @ (values * self.areas) / self.around
        return means if self.inward is None else means + self.inward @ means


def samples_on(part: Part, cell: float, name: str) -> Samples:
    """Each element is cut into equal parts, with a sample amid each."""
    shape, points = part.shape, part.shape.points
    ids = shape.triangles if len(shape.triangles) else shape.edges
    width = ids.shape[1]
    sides = [lengths_of(points, ids[:, [k, k - 1]]) for k in range(width)]
    cuts = np.maximum(np.ceil(np.max(sides, axis=0) / (_SPACING * cell)), 1)
    if (cuts ** (width - 1)).sum() > _MOST + len(ids):
        raise SimulationError(
            f"{name} spans too many cells of the pyro to act on it; lower the pyro's resolution, or turn off "
            f"{name}.pyroInteraction and its heat and emission."
        )
    if width == 3:
        a, b, c = points[ids.T]
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    else:
        assert part.structure
        areas = sides[0] * (part.structure.point_areas / part.structure.bulk)[ids].mean(1)
    chosen, blends = [np.zeros(0, int)], [np.zeros((0, width))]
    for count in np.unique(cuts).astype(int).tolist():
        own, pattern = np.flatnonzero(cuts == count), _pattern(count, width)
        chosen.append(own.repeat(len(pattern)))
        blends.append(np.tile(pattern, (len(own), 1)))
    elements = np.concatenate(chosen)
    weights = scipy.sparse.csr_array(
        (np.concatenate(blends).ravel(), ids[elements].ravel(), np.arange(len(elements) + 1) * width),
        shape=(len(elements), len(points)),
    )
    areas = (areas / cuts ** (width - 1))[elements]
    inward = _inward(points, np.unique(ids)) if isinstance(part.structure, Flesh) else None
    return Samples(weights, elements, areas, np.maximum(weights.T @ areas, 1e-30), inward)


def _inward(points: np.ndarray, outer: np.ndarray) -> scipy.sparse.csr_array:
    """The gas never gets inside, and a body that heat softened only at its skin would not slump."""
    inner, count = np.setdiff1d(np.arange(len(points)), outer), min(_NEAREST, len(outer))
    distances, nearest = scipy.spatial.KDTree(points[outer]).query(points[inner], count)
    weights = 1 / np.maximum(distances, 1e-12) ** 2
    weights /= weights.sum(1, keepdims=True)
    places = inner.repeat(count), outer[nearest.ravel()]
    return scipy.sparse.csr_array((weights.ravel(), places), shape=(len(points),) * 2)


def _pattern(cuts: int, width: int) -> np.ndarray:
    """[parts, width] the corners' weights."""
    if width == 2:
        inner = (np.arange(cuts)[:, None] + 0.5) / cuts
    else:
        steps = np.argwhere(np.ones((cuts, cuts), bool))
        upright, inverted = (steps[steps.sum(1) < cuts - k] + (k + 1) / 3 for k in (0, 1))
        inner = np.concatenate([upright, inverted]) / cuts
    return np.column_stack([1 - inner.sum(1), inner])
