"""Numbers and vectors that several forces declare and convert alike."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.graph import Int
from dgsim.nodes.forces.base import OUT_FORCE
from dgsim.nodes.nucleus.descriptions import Units, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.inputs import Vector

EARTH = 9.81  # m/s^2
LARGEST = 1e9  # of any value in SI; its square must fit in 32 bits


def per_frame_squared(acceleration: float, metres_per_unit: float = 1.0, frame_rate: float = 24.0) -> float:
    return acceleration / metres_per_unit / frame_rate**2


def seed_attribute(section: str) -> Int:
    return Int(
        "sd",
        1,
        min=0,
        doc="Chooses the random values. 0 takes the nucleus's run seed, which is new whenever the scene is "
        "opened or resetSimulation is called.",
        **sent_to(OUT_FORCE, section),
    )


def seed_of(force: ForceDescription, units: Units) -> int:
    return force.values["seed"] or units.run_seed


def number(force: ForceDescription, name: str, factor: float) -> float:
    """An attribute's value in SI."""
    return _bounded(force, name, [force.values[name] * factor])[0]


def vector(force: ForceDescription, name: str, factor: float) -> Vector:
    x, y, z = _bounded(force, name, [part * factor for part in force.values[name]])
    return x, y, z


def centre(force: ForceDescription, units: Units) -> Vector:
    """Of a force that is a transform."""
    x, y, z = _bounded(force, "translate", force.values["placement"][3, :3] * units.space_scale)
    return x, y, z


def pointing(force: ForceDescription, name: str, length: float = 1.0, *, turned: bool = False) -> Vector:
    """A direction with this length, or zero if it has none. `turned` takes it through the transform."""
    way = np.array(force.values[name]) / (max(map(abs, force.values[name])) or 1)
    way = way @ force.values["placement"][:3, :3] if turned else way
    x, y, z = (way * (length / (math.hypot(*way) or 1)) + 0.0).tolist()
    return x, y, z


def _bounded(force: ForceDescription, name: str, parts: Sequence[float]) -> list[float]:
    if not all(abs(part) <= LARGEST for part in parts):
        raise DgsimError(f"{force.node}.{name} is too large to simulate; give a smaller value.")
    # Adding zero turns -0.0 into 0.0, which would otherwise have another content key.
    return [float(part) + 0.0 for part in parts]
