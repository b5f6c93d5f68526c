"""Forces that a plug-in's torch code works out, once before each frame."""

from __future__ import annotations

import itertools
from collections.abc import Mapping

import numpy as np
import torch

from dgsim.base.errors import SimulationError
from dgsim.solver.cloth_features import Cloth
from dgsim.solver.features import Frame
from dgsim.solver.force_inputs import BodyTensors, ScriptedForce
from dgsim.solver.held_forces import HeldForceFeature
from dgsim.solver.inputs import Body, Inputs, World
from dgsim.solver.state import State

_STRONGEST = 1e30  # N


class ScriptedForces(HeldForceFeature):
    def effect_on(self, body: Body, world: World) -> list[ScriptedForce]:
        return [effect for effect in body.effects if isinstance(effect, ScriptedForce)]

    def prepare(self, inputs: Inputs, state: State) -> object:
        self._tensions: dict[int, float] = {}  # empty until the frame's first attempt
        return super().prepare(inputs, state)

    def tensions(self, state: State) -> Mapping[int, float]:
        return self._tensions

    def load(self, frame: Frame) -> None:
        if self._tensions:
            return
        rows = np.zeros((self.bench.layout.count + 1, 4))
        for cloth in self.cloths:
            own = rows[cloth.part.rows, :3]
            masses, layers = _layers(cloth)
            for force, (points, shares) in itertools.product(cloth.effect, layers):
                chosen = slice(None) if force.vertices is None else force.vertices
                newtons = self._run(force, cloth, self._tensors(force, cloth, frame, points, masses))
                np.add.at(own, points[chosen], (newtons * shares[:, None])[chosen])
            pascals = np.linalg.norm(own, axis=1).sum() / cloth.structure.point_areas.sum()
            self._tensions[cloth.index] = float(pascals) * cloth.size
        self.newtons.write(rows)

    def _run(self, force: ScriptedForce, cloth: Cloth, body: BodyTensors) -> np.ndarray:
        shape, place = tuple(body.positions.shape), f"{force.name}, on {cloth.body.name}"
        try:
            with torch.no_grad():
                given = force.function(body)
        except Exception as error:
            raise SimulationError(
                f"{place}: its force() failed with {type(error).__name__}: {error}; correct the plug-in."
            ) from error
        if not isinstance(given, torch.Tensor) or given.shape != shape:
            got = (
                f"the shape {list(given.shape)}" if isinstance(given, torch.Tensor) else type(given).__name__
            )
            raise SimulationError(f"{place}: its force() gave {got}; return a tensor of shape {list(shape)}.")
        newtons = given.detach().cpu().double().numpy()
        if not (is_sound := (np.abs(newtons) < _STRONGEST).all(1)).all():
            raise SimulationError(
                f"{place}: its force() gave {newtons[is_sound.argmin()].tolist()} for vertex "
                f"{is_sound.argmin()}; return finite numbers."
            )
        return newtons

    def _tensors(
        self, force: ScriptedForce, cloth: Cloth, frame: Frame, points: np.ndarray, masses: np.ndarray
    ) -> BodyTensors:
        """Copies, so that the plug-in can harm nothing."""
        state = frame.state

        def tensor(values: np.ndarray) -> torch.Tensor:
            return torch.from_numpy(values.astype(np.float64)).to(self.bench.device)

        return BodyTensors(
            positions=tensor(state.positions[cloth.part.rows][points]),
            velocities=tensor(state.velocities[cloth.part.rows][points]),
            masses=tensor(masses),
            time=state.elapsed,
            duration=frame.after.world.duration,
            metres_per_unit=force.metres_per_unit,
        )


def _layers(cloth: Cloth) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    """Each vertex's mass; and for each run of the plug-in, the point of each vertex and its share of that.

    Vertices that are welded share their point's mass. The plug-in always sees the input's vertices, so a
    torn cloth takes further runs, in which those that have split are at their other copies.
    """
    part, count = cloth.part, len(cloth.body.points)
    points = part.torn.of_output(part.shape.of_input) if part.torn else part.shape.of_input
    vertices = part.torn.opening(count).sources if part.torn else np.arange(count)
    own = part.masses(cloth.body)[points] / np.bincount(points)[points]
    masses, left, layers = np.bincount(vertices, own), np.arange(len(points)), []
    while len(left):
        taken, first = np.unique(vertices[left], return_index=True)
        layers.append((points[:count].copy(), np.zeros(count)))
        layers[-1][0][taken], layers[-1][1][taken] = points[left[first]], own[left[first]] / masses[taken]
        left = np.delete(left, first)
    return masses, layers
