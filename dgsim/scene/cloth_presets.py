"""Maya's nCloth presets. docs/presets.md says how far to trust each figure."""

from __future__ import annotations

from typing import Any

from dgsim.nodes.nucleus import NCloth
from dgsim.scene.presets import Preset

_COLUMNS = (
    "stretchResistance",
    "compressionResistance",
    "bendResistance",
    "bendAngleDropoff",
    "pointMass",
    "tangentialDrag",
    "damp",
    "friction",
)
# Maya's figures, with None where one is not known.
_MAYA: dict[str, tuple[float | None, ...]] = {
    "silk": (60, 10, 0.05, 0.3, 0.2, 0.05, 0.2, 0.05),
    "tshirt": (35, 10, 0.1, 0.4, 0.6, 0.1, 0.8, 0.3),
    "heavyDenim": (50, 20, 0.4, 0.603, 2, 0.1, 0.8, 0.8),
    "thickLeather": (50, 50, 10, 0.727, 3, 0.2, 8, 0.6),
    "burlap": (40, 40, 3, 0.603, 1.5, 0.4, 4, 2),
    "looseThickKnit": (30, 5, 0.5, 0.603, 0.8, 0.4, 1, 1),
    "chiffon": (40, 20, 0.2, 0.6, 0.15, 0.4, 2, None),
    "chainMail": (50, 2, 0.01, 0.818, 10, 0.2, 0.05, None),
    "rubberSheet": (4, 2, 0.1, 0.603, 2, 0.05, 0.01, None),
    "airBag": (40, 10, 1, 0.297, 0.5, 0.1, 0, None),
    "beachBall": (60, 30, 1, 0.298, 0.3, 0.1, 0, None),
    "waterBalloon": (1, 1, 0.1, 0.504, 10, 0, 0, None),
    "waterVolume": (0.02, 0.02, 0.5, 0.3, 10, 0, 0, None),
    "concrete": (20, 20, 0, 0, 20, 0, 1, None),
    "plasticShell": (20, 20, 20, 0, 2, 0, 1, None),
    "solidRubber": (20, 20, 20, 0, 2, 0, 0.8, None),
    "softSheetMetal": (100, 100, 100, 0, 20, 0, 1, None),
    "putty": (5, 3, 3, 0, 10, 0, 1, None),
    "honey": (0.01, 0.01, 0.7, 0.851, 10, 0, 1.5, None),
    "lava": (0.01, 0.01, 0.7, 0.851, 10, 0, 1.5, None),
}
# The same wherever they are known, and taken to be so elsewhere.
_SHARED = {"scalingRelation": 1, "shearResistance": 0, "lift": 0.05, "drag": 0.05, "stretchDamp": 0.1}

_GAS = {"pressureMethod": 1}
# Our estimates for the rest, chosen so that each preset behaves like its name.
_ESTIMATES: dict[str, dict[str, float]] = {
    "chiffon": {"friction": 0.4},
    "chainMail": {"friction": 0.3},
    "rubberSheet": {"friction": 2},
    "airBag": {"friction": 0.3, "balloon": True, "pressure": 4},
    "beachBall": {"friction": 0.6, "bounce": 1, **_GAS, "drag": 0.005, "startPressure": 4},
    "waterBalloon": {"friction": 0.6, **_GAS, "startPressure": 1, "incompressibility": 50},
    "waterVolume": {"friction": 0.02, **_GAS, "incompressibility": 50},
    "concrete": {"friction": 1, "rigidity": 10},
    "plasticShell": {"friction": 0.3, "rigidity": 0.3, "deformResistance": 5},
    "solidRubber": {"friction": 2, "bounce": 1, "rigidity": 0.2},
    "softSheetMetal": {"friction": 0.4, "restitutionAngle": 5, "deformResistance": 3},
    "putty": {"friction": 1, "restitutionAngle": 5, "restitutionTension": 0.1, "deformResistance": 0.5},
    "honey": {"friction": 0.6, "stickiness": 0.5, "restitutionAngle": 0, **_GAS, "incompressibility": 50},
    "lava": {"friction": 1, "restitutionAngle": 0, "deformResistance": 0.1, **_GAS, "incompressibility": 50},
}
# What one preset sets, the others put back, so that the result does not depend on the one before.
_RESET = sorted({name for values in _ESTIMATES.values() for name in values})


def _preset(name: str) -> Preset:
    values: dict[str, Any] = {attribute: NCloth.schema.by_name[attribute].default for attribute in _RESET}
    values |= dict(zip(_COLUMNS, _MAYA[name], strict=True)) | _SHARED | _ESTIMATES.get(name, {})
    return Preset("nCloth", values, fabric={}, origin=name)


CLOTH_PRESETS = {name: _preset(name) for name in _MAYA}
