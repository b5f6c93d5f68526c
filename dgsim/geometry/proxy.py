"""The geometry that is solved in place of what is seen: a coarser mesh, a lattice, or fewer strands."""

from __future__ import annotations

import abc
from collections.abc import Callable

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.opening import Opening, first_copies

_INSTANT = 1e-3  # s, over which a velocity is carried from one to the other

Showing = Callable[[np.ndarray], np.ndarray]


class Proxy(abc.ABC):
    """Made from the visible geometry at rest, in the same space. It has m points, and that has n."""

    mesh: Mesh  # at rest
    nearest: np.ndarray  # [m] the visible point that is nearest to each of its own
    stand_ins: np.ndarray  # [n] its own point that is nearest to each visible one
    weight_scale = 1.0  # of a cloth's density, which makes up for the area that it lacks
    coarseness = 1.0  # of a reduced mesh: its edges over the visible ones
    fullness: float | np.ndarray = 1.0  # of a lattice: the visible volume over its own
    keeps_pattern = True  # whether its UVs, if it has any, are the user's
    _last_opened: tuple[tuple[Opening, bytes], Showing] | None = None

    @abc.abstractmethod
    def shown(self, points: np.ndarray) -> np.ndarray:
        """[n, 3] the visible points, while its own are these. From `mesh.points` they come back exactly."""

    def showing(self, opening: Opening | None, pinned: np.ndarray) -> Showing:
        """`shown`, for the points that its mesh has once it has opened so. Their order is the input's.

        A surface is drawn over the gap, but not away from its `pinned` vertices.
        """
        if opening is None:
            return self.shown
        key = opening, pinned.tobytes()
        if not (self._last_opened and self._last_opened[0] == key):
            self._last_opened = key, self._showing_opened(opening, pinned)
        return self._last_opened[1]

    def visible_opening(self, opening: Opening | None) -> Opening | None:
        """How the visible geometry opens when its own does so. Only strands do: a surface stays whole."""
        return None

    def _showing_opened(self, opening: Opening, pinned: np.ndarray) -> Showing:
        firsts = first_copies(opening.sources)
        return lambda points: self.shown(points[firsts])

    @abc.abstractmethod
    def driven(self, visible: np.ndarray) -> np.ndarray:
        """[m, 3] its own points, while the visible ones are these: for pins, and for an initial state."""

    @abc.abstractmethod
    def values(self, visible: np.ndarray) -> np.ndarray:
        """[m] or [m, k] what is given for each visible point, interpolated at its own."""

    @abc.abstractmethod
    def spread(self, own: np.ndarray) -> np.ndarray:
        """[n] what is given for each of its points, interpolated at the visible ones."""

    def chosen(self, vertices: np.ndarray) -> np.ndarray:
        """Its points that stand for some visible ones: those among them, and the nearest to each."""
        marks = np.zeros(len(self.stand_ins))
        marks[vertices] = 1
        return np.union1d(np.flatnonzero(self.values(marks) > 0.999), self.stand_ins[vertices])

    def held_at(self, visible: np.ndarray, vertices: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """What `shown` gave, with some vertices put exactly where their pins are."""
        visible = np.array(visible, np.float64)
        visible[vertices] = targets
        return visible

    @property
    def last(self) -> Proxy:
        """That of a chain which is solved."""
        return self

    def steered(self, custom: np.ndarray) -> np.ndarray | None:
        """[m, 3] its own points, while those of the user's mesh that it is made from are these; or None."""
        return None

    def shown_velocities(self, points: np.ndarray, velocities: np.ndarray) -> np.ndarray:
        return _rate(self.shown, points, velocities)

    def driven_velocities(self, visible: np.ndarray, velocities: np.ndarray) -> np.ndarray:
        return _rate(self.driven, visible, velocities)


class Chain(Proxy):
    """`second` is a proxy of `first.mesh`, as a lattice is of a reduced surface."""

    def __init__(self, first: Proxy, second: Proxy) -> None:
        self.first, self.second, self.mesh = first, second, second.mesh
        self.nearest, self.stand_ins = first.nearest[second.nearest], second.stand_ins[first.stand_ins]

    @property
    def last(self) -> Proxy:
        return self.second

    def shown(self, points: np.ndarray) -> np.ndarray:
        return self.first.shown(self.second.shown(points))

    def driven(self, visible: np.ndarray) -> np.ndarray:
        return self.second.driven(self.first.driven(visible))

    def values(self, visible: np.ndarray) -> np.ndarray:
        return self.second.values(self.first.values(visible))

    def spread(self, own: np.ndarray) -> np.ndarray:
        return self.first.spread(self.second.spread(own))

    def chosen(self, vertices: np.ndarray) -> np.ndarray:
        return self.second.chosen(self.first.chosen(vertices))

    def steered(self, custom: np.ndarray) -> np.ndarray | None:
        points = self.first.steered(custom)
        return None if points is None else self.second.driven(points)


def _rate(of: Showing, points: np.ndarray, velocities: np.ndarray) -> np.ndarray:
    points, moves = points.astype(np.float64), _INSTANT * velocities.astype(np.float64)
    return np.subtract(of(points + moves), of(points - moves), dtype=np.float64) / (2 * _INSTANT)
