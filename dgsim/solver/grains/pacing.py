"""The steps that grains need. None of it depends on whom they meet, so a switch alone changes no count."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs
import numpy as np

from dgsim.solver.easing import Easing
from dgsim.solver.grains.inputs import Grains
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.state import State
from dgsim.solver.structure import EARTH, LONGEST_STEP

_FALL = 1 / 1500  # of its radius, that gravity moves a grain in a substep. It sets how far piles give.
# Among few grains, cloth that none presses on stays light, and in a longer one could snap taut through them.
_LONGEST_STRIDE = 4
_MOST_SPREAD = 90  # the percentile of speeds among grains that counts where they are far from all else


def piling_step(grains: Grains) -> float:
    """In seconds, at normal quality. Very sticky grains press on each other harder than their weight does."""
    return math.sqrt(_FALL * grains.radius / (EARTH * max(grains.stickiness, 1)))


def strides(count: int, least: int, most: int, are_dearer: bool) -> tuple[int, int]:
    """The substeps in a step of the grains, and those steps, of which they need `least`.

    The product is rounded up from `count`, unless that would pass `most`, and further if the grains
    `are_dearer` than the bodies. If not, a stride is short.
    """
    if not are_dearer:
        least = max(least, math.ceil(count / _LONGEST_STRIDE))
    stride = math.ceil(count / least) if are_dearer else max(round(count / least), 1)
    steps = max(math.ceil(count / stride), min(least, count))
    if stride * steps > most:
        stride = max(count // least, 1)
        steps = count // stride
    return stride, steps


class GrainGauge:
    remedy = "a larger radius"
    spacing, sag_step, bend_step = math.inf, LONGEST_STEP, math.inf

    def __init__(self, part: Part, structure: object) -> None:
        pass

    def set_material(self, body: Body) -> None:
        assert isinstance(body.material, Grains)
        self.bend_step = piling_step(body.material)

    def false_stretch(self, state: State, tension: float, easing: Easing | None) -> float:
        return 0.0


@attrs.frozen
class Crowd:
    """All grains, as a step begins."""

    positions: np.ndarray
    velocities: np.ndarray
    radius: float  # the largest


def speeds_of(
    crowd: Crowd, layout: Layout, state: State, before: Inputs, after: Inputs
) -> tuple[float, float]:
    """How fast a grain may come at anything in this step, and how fast it may leave the path that a search
    expects of it. One that has fallen clear of all does not count."""
    if not len(crowd.positions):
        return 0.0, 0.0
    world, velocities = after.world, crowd.velocities
    gained = math.hypot(*world.gravity) * world.duration
    some = velocities[:: len(velocities) // 512 + 1]
    spread = float(np.percentile(_lengths(some - np.median(some, axis=0)), _MOST_SPREAD))
    speeds = _lengths(velocities) + gained
    closing = straying = max(spread, float(speeds.max()) if world.ground else 0.0)
    for part in layout.parts:
        if isinstance(after.bodies[part.index].material, Grains):
            continue
        ends = before.bodies[part.index].points, after.bodies[part.index].points
        places = [state.positions[part.used_rows]] if part.structure else ends
        motion = state.velocities[part.used_rows] if part.structure else (ends[1] - ends[0]) / world.duration
        own = float(_lengths(motion).max())
        is_near = _distances(crowd.positions, places) < (speeds + own) * world.duration + 2 * crowd.radius
        if is_near.any():
            fastest = float(speeds[is_near].max())
            closing, straying = max(closing, fastest + own), max(straying, fastest, own)
    return closing, straying


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def _distances(positions: np.ndarray, places: Sequence[np.ndarray]) -> np.ndarray:
    """From the box around these places."""
    together = np.concatenate(places)
    return _lengths(positions - positions.clip(together.min(0), together.max(0)))
