"""How tears and breaks have changed a mesh."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.content import same_arrays
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup, same_polygons


@attrs.frozen(eq=False)
class Opening:
    """Polygons keep their order, corners and UVs. Their old vertices come first, and then the new.

    Curves run through their points in turn, so a break moves those after it along. No vertex is lost.
    """

    sources: np.ndarray  # [m] the whole mesh's vertex whose values each vertex has
    indices: np.ndarray  # as in `Topology`, and so are the rest
    curve_counts: np.ndarray = attrs.Factory(lambda: np.zeros(0, np.int32))
    cyclic: np.ndarray = attrs.Factory(lambda: np.zeros(0, bool))

    def __eq__(self, other: object) -> bool:
        return same_arrays(self, other)

    def __hash__(self) -> int:
        return len(self.sources)

    def applied(self, whole: Topology) -> Topology:
        sources, count = self.sources, self.sources.max() + 1
        return attrs.evolve(
            whole,
            indices=self.indices,
            curve_counts=self.curve_counts,
            cyclic=self.cyclic,
            attributes={name: values[sources] for name, values in whole.attributes.items()},
            color_sets={name: colors[sources] for name, colors in whole.color_sets.items()},
            groups={
                name: VertexGroup.from_weights(own.dense()[sources]) if own.point_count == count else own
                for name, own in whole.groups.items()
            },
            sources=sources,
        )


def first_copies(sources: np.ndarray) -> np.ndarray:
    """For each vertex of the whole mesh, one of the opened mesh."""
    return np.unique(sources, return_index=True)[1]


def counterparts(of: Mesh, among: Mesh) -> np.ndarray | None:
    """For each vertex of one state of a mesh that opens, the same one in another; None for strangers."""
    count, own, other = len(of.points), of.topology, among.topology
    if same_polygons(of, among):
        return np.arange(count)
    if of.is_curves and among.is_curves:
        return _on_curves(own, other)
    if not (len(own.counts) and np.array_equal(own.counts, other.counts)):
        return None
    found, staying = np.arange(count).clip(max=len(among.points) - 1), own.indices == other.indices
    found[own.indices] = other.indices
    found[own.indices[staying]] = own.indices[staying]
    return found


def _on_curves(own: Topology, other: Topology) -> np.ndarray | None:
    """A point's copies are told apart by whether they begin a curve or end it."""

    def keys(curves: Topology) -> np.ndarray:
        found = 3 * (np.arange(curves.curve_counts.sum()) if curves.sources is None else curves.sources)
        starts = curves.curve_starts[~curves.cyclic]
        found[starts] += 1
        found[starts + curves.curve_counts[~curves.cyclic] - 1] += 2
        return found

    wanted, known = keys(own), keys(other)
    if (own.sources is None and other.sources is None) or wanted.max() // 3 != known.max() // 3:
        return None
    table = first_copies(known // 3).repeat(3)
    table[known] = np.arange(len(known))
    return table[wanted]
