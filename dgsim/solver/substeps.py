"""How many substeps a frame needs."""

from __future__ import annotations

import math

import numpy as np

from dgsim.base.errors import SimulationError
from dgsim.solver.inputs import Material, World
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet

MOST_SUBSTEPS = 4096
EFFORT = {"draft": 0.5, "normal": 1.0, "high": 2.0, "reference": 8.0}
_LONGEST_STEP = 1 / 384  # s, at normal quality
_EARTH = 9.81  # m/s^2: even with no gravity, cloth meets accelerations of this order
_SAG = 0.32  # the step over h / sqrt(g L); false stretch grows with its square
_SMALLEST_CLOTH = 0.25  # m; a smaller piece still collides at the speeds of a large one
_FINE = 20  # the percentile of points that sets the step, so that a few slivers do not


def stretch_step(shape: Shape, sheet: Sheet) -> float:
    """The longest step [s] that keeps the false stretch of this cloth near 1 % under Earth's gravity."""
    size = max(float(np.ptp(shape.points, axis=0).max()), _SMALLEST_CLOTH)
    return min(_SAG * float(np.percentile(sheet.spacing, _FINE)) / math.sqrt(_EARTH * size), _LONGEST_STEP)


def bend_step(shape: Shape, sheet: Sheet, material: Material) -> float:
    """The longest step [s] in which a hinge's false compliance stays under its true one."""
    rates = np.sqrt(6 * shape.values(material.bend) / shape.values(material.density)) / sheet.spacing**2
    rate = float(np.percentile(rates, 100 - _FINE))
    return 1 / rate if rate else math.inf


def substeps_for(step: float, world: World, name: str) -> int:
    """The count for a body whose longest step at normal quality is `step`."""
    count = max(world.duration * EFFORT[world.quality] / step, world.least_substeps, 1)
    if count > MOST_SUBSTEPS:
        raise SimulationError(
            f"{name} needs {count:,.0f} substeps a frame, and the most is {MOST_SUBSTEPS:,}. Check the scene's "
            f"scale ({world.name}.spaceScale), or use a coarser mesh, a heavier or limper fabric, a lower "
            "solverQuality, subSteps or timeScale, or a higher frame rate."
        )
    return math.ceil(count - 1e-6)


def gravity_factor(world: World) -> float:
    """What stronger gravity than Earth's does to the stretch step."""
    return math.sqrt(_EARTH / max(math.hypot(*world.gravity), _EARTH))
