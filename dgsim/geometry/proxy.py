"""The geometry that is solved in place of what is seen: a coarser mesh, a lattice, or fewer strands."""

from __future__ import annotations

import abc

import numpy as np

from dgsim.geometry.mesh import Mesh


class Proxy(abc.ABC):
    """Made from the visible geometry at rest, in the same space. It has m points, and that has n."""

    mesh: Mesh  # at rest
    nearest: np.ndarray  # [m] the visible point that is nearest to each of its own
    stand_ins: np.ndarray  # [n] its own point that is nearest to each visible one

    @abc.abstractmethod
    def shown(self, points: np.ndarray) -> np.ndarray:
        """[n, 3] the visible points, while its own are these. From `mesh.points` they come back exactly."""

    @abc.abstractmethod
    def driven(self, visible: np.ndarray) -> np.ndarray:
        """[m, 3] its own points, while the visible ones are these: for pins, and for an initial state."""

    @abc.abstractmethod
    def values(self, visible: np.ndarray) -> np.ndarray:
        """[m] or [m, k] what is given for each visible point, interpolated at its own."""

    def chosen(self, vertices: np.ndarray) -> np.ndarray:
        """Its points that stand for some visible ones: those among them, and the nearest to each."""
        marks = np.zeros(len(self.stand_ins))
        marks[vertices] = 1
        return np.union1d(np.flatnonzero(self.values(marks) > 0.999), self.stand_ins[vertices])
