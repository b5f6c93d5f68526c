"""A nucleus's results at any time: before the start, on a frame, or between two."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from dgsim.base.errors import warn
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Context, Node
from dgsim.nodes.nucleus import notices
from dgsim.nodes.nucleus.places import ACTIVE, Place, Slot
from dgsim.nodes.nucleus.reductions import Reductions
from dgsim.nodes.nucleus.sampler import Sampler
from dgsim.nodes.nucleus.timeline import Timeline

if TYPE_CHECKING:
    from dgsim.solver.simulator import Simulator, State

_DECIMALS_OF_A_FRAME = 9  # so that 4.1 is a whole number of steps after 1.1


class Simulation:
    """All that a nucleus remembers. None of it changes a result: it only saves work and repeated warnings."""

    def __init__(self, nucleus: Node) -> None:
        self.timeline = Timeline()
        self._nucleus = nucleus
        self._sampler: Sampler | None = None
        self._reductions = Reductions()
        self._reported_start: State | None = None
        self._warnings: set[str] = set()

    def mesh(self, context: Context, element: int) -> Mesh | None:
        """A cloth in world space, or None if it takes no part. The start needs no solver."""
        sampler, steps = self._sampler_for(context), _steps_since_start(context)
        slot = Slot(ACTIVE, element)
        start = sampler.start_meshes.get(slot)
        if start is None or steps == 0:
            return start
        simulator, body = self._simulator_for(sampler), list(sampler.start_meshes).index(slot)

        def points_after(step: int) -> np.ndarray:
            return simulator.points(self.timeline.state(sampler, step), body)

        whole = math.floor(steps)
        points = points_after(whole)
        if steps > whole:
            points = points + (steps - whole) * (points_after(whole + 1) - points)
        return start.with_points(points / sampler.space_scale)

    def measure(self, context: Context, name: str) -> float:
        """One of the report's figures. Between two frames it is that of the later."""
        sampler = self._sampler_for(context)
        if not _has_cloth(sampler):
            return 0
        simulator = self._simulator_for(sampler)
        state = self.timeline.state(sampler, math.ceil(_steps_since_start(context)))
        if name == "stretch":
            return simulator.stretch(state)
        return state.crossings if name == "crossings" else state.substeps

    def crossing_places(self, context: Context) -> tuple[Place, ...]:
        """A vertex of each edge that passes through a face. Between two frames, those of the later."""
        sampler, step = self._sampler_for(context), math.ceil(_steps_since_start(context))
        if not _has_cloth(sampler):
            return ()
        simulator, state = self._simulator_for(sampler), self.timeline.state(sampler, step)
        if not state.crossings:
            return ()
        return sampler.places(simulator.crossing_places(state, sampler.sample(step).inputs))

    def _sampler_for(self, context: Context) -> Sampler:
        # Every output must read the settings, or a new frame rate would not dirty it.
        frame_rate, start_frame, sampler = context.settings.frame_rate, context["startFrame"], self._sampler
        if sampler is None or (sampler.revision, sampler.start_frame) != (context.revision, start_frame):
            sampler = self._sampler = Sampler(
                self._nucleus, context, start_frame, frame_rate, self._reductions
            )
            self._warn_once(notices.odd_sizes(sampler.start, sampler.space_scale))
        return sampler

    def _simulator_for(self, sampler: Sampler) -> Simulator:
        simulator = self.timeline.simulator(sampler)
        start = simulator.start
        if start.crossings and start is not self._reported_start:
            self._reported_start = start
            places = sampler.places(simulator.crossing_places(start, sampler.start))
            self._warn_once([notices.crossings(self._nucleus, start.crossings, places, sampler.start_frame)])
        return simulator

    def _warn_once(self, messages: Iterable[str]) -> None:
        for message in messages:
            if message not in self._warnings:
                self._warnings.add(message)
                warn(message)


def _has_cloth(sampler: Sampler) -> bool:
    return any(slot.array == ACTIVE for slot in sampler.start_meshes)


def _steps_since_start(context: Context) -> float:
    return max(0, round(context["currentTime"] - context["startFrame"], _DECIMALS_OF_A_FRAME))
