"""Forces that have a place in the world."""

from __future__ import annotations

from dgsim.nodes.forces.base import Force
from dgsim.nodes.nucleus.forces import ForceLink
from dgsim.nodes.transform import Transform


class PlacedForce(Force, Transform):
    """Its world matrix arrives among its values as `placement`."""

    out_force = ForceLink(
        "ofc",
        array=True,
        affected_by=[Force.active, Force.vertices, Transform.placement],
        doc=Force.out_force.doc,
    )
