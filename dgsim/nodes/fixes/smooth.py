"""The deformer that irons out wrinkles."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.graph import Context, Int
from dgsim.nodes.fixes.base import Deformer, deformed_by, painted_weights


class Smooth(Deformer, type_name="smooth"):
    """Takes fine wrinkles and kinks out of a mesh or curves, and keeps their size and outline."""

    weights = painted_weights()
    iterations = Int(
        "itr",
        5,
        min=0,
        max=1000,
        soft_max=50,
        keyable=True,
        section="Smooth",
        doc="More take out wider wrinkles: 5 halves one that is 8 edges from crest to crest, and four times "
        "as many one twice as wide.",
    )
    output_geometry = deformed_by(weights, iterations)

    def shifts(self, mesh: Mesh, context: Context) -> np.ndarray | None:
        from dgsim.geometry.smoothing import smoothing_shifts  # loads scipy

        iterations = context[self.iterations]
        return smoothing_shifts(mesh, iterations) if iterations else None
