"""How tears and breaks have changed a mesh."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.mesh import Topology, VertexGroup


@attrs.frozen(eq=False)
class Opening:
    """Polygons keep their order, corners and UVs. Their old vertices come first, and then the new."""

    sources: np.ndarray  # [m] the whole mesh's vertex whose values each vertex has
    indices: np.ndarray  # as in `Topology`, and so are the rest
    curve_counts: np.ndarray = attrs.Factory(lambda: np.zeros(0, np.int32))
    cyclic: np.ndarray = attrs.Factory(lambda: np.zeros(0, bool))

    def applied(self, whole: Topology) -> Topology:
        sources = self.sources
        return attrs.evolve(
            whole,
            indices=self.indices,
            curve_counts=self.curve_counts,
            cyclic=self.cyclic,
            attributes={name: values[sources] for name, values in whole.attributes.items()},
            color_sets={name: colors[sources] for name, colors in whole.color_sets.items()},
            groups={
                name: VertexGroup.from_weights(own.dense()[sources]) for name, own in whole.groups.items()
            },
        )
