"""A seam between borders of one cloth that lie together."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.lengths import median_edge
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Float, Node
from dgsim.nodes.constraints.sides import border_vertices, coinciding, has_partners
from dgsim.nodes.forces.base import OUT_FORCE, Force
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.inputs import Material
from dgsim.solver.tie_inputs import Side, Tie, Ties, Unwelded

STIFFNESS_PER_STIFF = 1000.0  # N/m for each metre
DAMPING_PER_DAMP = 1e4  # N s/m for each metre
_USUAL_REACH = 0.25  # of the median edge


class SewForce(Force, type_name="sySew"):
    """Joins each vertex to the nearest across a seam; with none chosen, all on the cloth's borders.

    A metre of seam that is open by x pulls with 1000 sewStiff x + 10,000 damp dx/dt, in N, m and s.
    """

    creation_flags = ("maxDistance",)
    joins_vertices = True

    _sew = sent_to(OUT_FORCE, "Sew", min=0, max=1e9)
    max_distance = Float(
        "mxd",
        0.01,
        soft_max=1,
        unit="scene units",
        doc="Only vertices this near are paired, when the force comes on or this changes. The force command "
        "starts it at a quarter of the usual edge.",
        **_sew,
    )
    sew_stiff = Float(
        "sst", 100, soft_max=1000, doc="The stiffness of a metre of seam, in steps of 1000 N/m.", **_sew
    )
    bend_stiff = Float(
        "bst", 1, soft_max=10, doc="The seam's resistance to folding, over the cloth's. 0 is a hinge.", **_sew
    )
    damp = Float(
        "dmp", 0.0001, soft_max=0.01, doc="The damping of a metre of seam, in steps of 10,000 N s/m.", **_sew
    )

    def aim(self, element: int, cloth: Node, mesh: Mesh, vertices: np.ndarray | None, **flags: Any) -> None:
        super().aim(element, cloth, mesh, vertices)
        reach = self["maxDistance"]
        if (given := flags.get("maxDistance")) is not None:
            reach.set(given)
        elif element == 0 and not reach.source:
            reach.set(_USUAL_REACH * median_edge(mesh))
        if not has_partners(mesh, border_vertices(mesh) if vertices is None else vertices, reach.get()):
            raise DgsimError(
                f"force: no vertex of {cloth} has a partner within a maxDistance of {reach.get():g}; "
                "raise that, or give the vertices of both borders."
            )

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        values, side = force.values, Side(vertices=_sewn(force, setting))
        own = body.kind and body.kind.material(body, setting)
        tie = Tie(
            name=str(force.node),
            key=force.key,
            first=side,
            second=side,
            pairing="nearest",
            max_distance=values["maxDistance"] * setting.space_scale,
            length=0.0,
            pulls_only=True,
            measure="length",
            stiffness=STIFFNESS_PER_STIFF * values["sewStiff"],
            damping=DAMPING_PER_DAMP * values["damp"],
            bend=values["bendStiff"] * float(np.mean(own.bend)) if isinstance(own, Material) else 0.0,
            is_seam=True,
        )
        yield Ties((tie,))

    @classmethod
    def standing_effects(
        cls, force: ForceDescription, body: BodyDescription, setting: Setting
    ) -> Iterator[object]:
        vertices = _sewn(force, setting)
        if len(apart := coinciding(setting.start.mesh, vertices, vertices)):
            yield Unwelded(apart)


def _sewn(force: ForceDescription, setting: Setting) -> np.ndarray:
    return border_vertices(setting.start.mesh) if force.vertices is None else force.vertices
