"""Gravity for one body."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.graph import Float3, Node
from dgsim.nodes.forces.base import OUT_FORCE, Force
from dgsim.nodes.forces.quantities import (
    EARTH,
    per_frame_squared,
    vector,
)
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.air_inputs import OwnMotion
from dgsim.solver.force_inputs import (
    Load,
)


class SyGravity(Force, type_name="syGravity"):
    """Accelerates every vertex alike. `cmds.force` also turns on the cloth's ignoreSolverGravity."""

    gravity = Float3(
        "gr",
        (0, -per_frame_squared(EARTH), 0),
        unit="scene units/frame^2",
        doc="The acceleration, along the world's axes. Commands start it at Earth's for the scene: 1.703 "
        "downwards in centimetres at 24 frames/s.",
        **sent_to(OUT_FORCE, "Gravity"),
    )

    def suit_scene(self, metres_per_unit: float, frame_rate: float) -> None:
        self["gravityY"] = -per_frame_squared(EARTH, metres_per_unit, frame_rate)

    def aim(self, element: int, cloth: Node, mesh: Mesh, vertices: np.ndarray | None, **flags: Any) -> None:
        super().aim(element, cloth, mesh, vertices)
        cloth["ignoreSolverGravity"] = True

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        acceleration = vector(force, "gravity", setting.space_scale * setting.frame_rate**2)
        if force.vertices is None:
            yield OwnMotion(acceleration=acceleration)
        else:
            yield Load(key=force.key, vertices=force.vertices, vector=acceleration)
