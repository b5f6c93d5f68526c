"""A force that keeps a volume."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.base.errors import DgsimError
from dgsim.graph import Float
from dgsim.nodes.forces.base import OUT_FORCE, Force
from dgsim.nodes.forces.quantities import (
    LARGEST,
    number,
)
from dgsim.nodes.nucleus.cloth import NCloth
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.force_inputs import (
    KeptVolume,
)

PASCALS_PER_PRESSURE = 500.0
SECONDS_PER_DAMP = 100.0


class SyVolume(Force, type_name="syVolume"):
    """Presses each connected piece towards a multiple of V0, its volume at rest, with its holes capped.

    In SI, the pressure is 500 pressure (volume V0 - V - 100 damp dV/dt) / V0. The divisor is at least a tenth
    of the volume of a ball with the same area. A flat piece has a V0 of 0, and so only resists bulging.
    """

    _section = sent_to(OUT_FORCE, "Volume")
    volume = Float("vol", 1, min=0, soft_max=5, doc="The volume that it aims for, over V0.", **_section)
    pressure = Float(
        "prs", 1, min=0, soft_max=10, doc="Its firmness: at 1, lacking a tenth of V0 gives 50 Pa.", **_section
    )
    damp = Float(
        "dmp",
        0.0001,
        min=0,
        soft_max=0.002,
        doc="Calms changes of the volume, by aiming at what it will be in 100 damp seconds.",
        **_section,
    )

    @classmethod
    def effects(cls, force: ForceDescription, body: BodyDescription, setting: Setting) -> Iterator[object]:
        if not (body.kind and issubclass(body.kind, NCloth)):
            raise DgsimError(
                f"{force.node} acts only on cloth, and {setting.name} is none; disconnect it. A soft body "
                "keeps its volume by its volumeStiffness."
            )
        if (modulus := number(force, "pressure", PASCALS_PER_PRESSURE)) > 1 / LARGEST:
            yield KeptVolume(
                key=force.key,
                vertices=force.vertices,
                ratio=number(force, "volume", 1),
                modulus=modulus,
                damping=number(force, "damp", SECONDS_PER_DAMP),
            )
