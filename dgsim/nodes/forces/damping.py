"""Viscous forces: against all motion, and against motion along the normal."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.graph import Enum, Float
from dgsim.nodes.forces.base import OUT_FORCE, Force
from dgsim.nodes.forces.quantities import (
    number,
)
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.force_inputs import (
    Drag,
    Load,
)

RATE_PER_DAMP = 5000.0  # 1/s


class SyDamp(Force, type_name="syDamp"):
    """Slows every vertex: acceleration = -5000 damp v, with time in seconds."""

    damp = Float(
        "dmp",
        0.0001,
        min=0,
        soft_max=0.002,
        doc="Speed dies at 5000 damp per second. Cloth falls at 20 m/s under 0.0001, and 2 under 0.001.",
        **sent_to(OUT_FORCE, "Damp"),
    )

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        if rate := number(force, "damp", RATE_PER_DAMP):
            yield Load(key=force.key, vertices=force.vertices, drag=Drag(everywhere=rate))


class SyAir(Force, type_name="syAir"):
    """Slows cloth that moves face-on: acceleration = -5000 damp (v . n) n, with time in seconds."""

    _air = sent_to(OUT_FORCE, "Air")
    damp = Float(
        "dmp",
        0.0001,
        min=0,
        soft_max=0.002,
        doc="Speed along the normal dies at 5000 damp per second.",
        **_air,
    )
    side = Enum(
        "sid",
        0,
        labels={"Inside": -1, "Both": 0, "Outside": 1},
        doc="Which side meets the air. Outside slows only cloth that moves the way its normals point.",
        **_air,
    )

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        if rate := number(force, "damp", RATE_PER_DAMP):
            yield Load(
                key=force.key, vertices=force.vertices, drag=Drag(normal=rate, side=force.values["side"])
            )
