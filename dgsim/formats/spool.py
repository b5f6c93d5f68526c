"""A shot's meshes on disk, for a writer that must see the last frame before it writes the first."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from typing import IO

import attrs

from dgsim.geometry.mesh import Mesh, Topology


class Spool:
    """One object's samples, in a scratch file that others may share. A topology is stored once a run."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._places: list[int] = []
        self._topology: Topology | None = None

    def append(self, mesh: Mesh) -> None:
        place = self._file.seek(0, 2)
        # A copy leaves behind whatever the topology has cached.
        topology = None if mesh.topology is self._topology else attrs.evolve(mesh.topology)
        pickle.dump((mesh.points, topology, mesh.measures), self._file, 5)
        self._places.append(place)
        self._topology = mesh.topology

    def first(self, count: int) -> Iterator[Mesh]:
        topology = None
        for place in self._places[:count]:
            self._file.seek(place)
            points, changed, measures = pickle.load(self._file)
            topology = changed or topology
            assert topology
            yield Mesh(points, topology, measures)
