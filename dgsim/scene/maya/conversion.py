"""From a file's units to the scene's.

Maya writes lengths and angles in the file's units. Matrices, tangents and the Nucleus attributes, which are
plain numbers to Maya, it writes as it holds them: in centimetres and radians.
"""

from __future__ import annotations

import math

import attrs

from dgsim.base.units import METRES_PER_UNIT
from dgsim.graph import Attribute, Settings
from dgsim.scene.maya.draft import Units

TICKS_A_SECOND = 6000
_LENGTHS = ("doubleLinear", "floatLinear")
_ANGLES = ("doubleAngle", "floatAngle")


@attrs.frozen(eq=False)
class Conversion:
    """Each is a factor."""

    length: float
    centimetre: float
    angle: float
    frame: float
    tick: float

    @classmethod
    def between(cls, units: Units, settings: Settings) -> Conversion:
        return cls(
            METRES_PER_UNIT[units.length] / settings.metres_per_unit,
            METRES_PER_UNIT["cm"] / settings.metres_per_unit,
            math.degrees(1) if units.is_radians else 1.0,
            settings.frame_rate / units.frame_rate,
            settings.frame_rate / TICKS_A_SECOND,
        )

    def written(self, node_type: str, attribute: Attribute) -> float:
        """For a value as the file has it."""
        kind = _quantity(node_type, attribute)
        if attribute.name in ("keyTanInY", "keyTanOutY"):
            return self.centimetre if node_type == "animCurveTL" else 1.0
        if kind in _LENGTHS or kind in _ANGLES:
            return self.length if kind in _LENGTHS else self.angle
        return self.frame if attribute.unit == "frames" else self.held(node_type, attribute)

    def held(self, node_type: str, attribute: Attribute) -> float:
        """For a value as Maya holds it."""
        kind = _quantity(node_type, attribute)
        if kind in _ANGLES or kind == "time":
            return self.tick if kind == "time" else math.degrees(1)
        if attribute.name == "spaceScale":
            return 1 / self.centimetre
        return self.centimetre if kind in _LENGTHS or attribute.unit.startswith("scene units") else 1.0


def has_unit_in_maya(node_type: str, attribute: Attribute) -> bool:
    return _quantity(node_type, attribute) in (*_LENGTHS, *_ANGLES, "time")


def _quantity(node_type: str, attribute: Attribute) -> str:
    if attribute.name in ("keyValue", "output") and node_type in ("animCurveTL", "animCurveTA"):
        return "doubleLinear" if node_type == "animCurveTL" else "doubleAngle"
    return attribute.children[0].type if attribute.children else attribute.type
