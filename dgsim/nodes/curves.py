"""The shape that holds curves."""

from __future__ import annotations

from dgsim.nodes.mesh import MeshShape


class CurvesShape(MeshShape, type_name="curves"):
    """Polylines, open or closed. Their points are animated, grouped and painted as a mesh's vertices are."""

    default_name = "curvesShape"
