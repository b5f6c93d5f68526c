"""All the levels of one cloth, kept up to date with its material and its rest state."""

from __future__ import annotations

import numpy as np

from dgsim.solver.cloth_gauge import hinge_step
from dgsim.solver.elements import Elements
from dgsim.solver.features import Bench, Changes, Frame
from dgsim.solver.inputs import Body
from dgsim.solver.multigrid.bend import BendLevels
from dgsim.solver.multigrid.stretch import StretchLevels
from dgsim.solver.rest import Change
from dgsim.solver.sets import LAGS, SETS, creases
from dgsim.solver.state import Memory
from dgsim.solver.structure import EFFORT

_DETAILS = "detail vectors"  # in `State.memory`


class Levels:
    """Built for the whole cloth and one set of hard pins."""

    def __init__(self, bench: Bench, elements: Elements, pinned: np.ndarray) -> None:
        self._elements, self._pinned, self._changed = elements, pinned, Changes()
        self.stretch, self.bend = StretchLevels(bench, elements), BendLevels(bench, elements, pinned)

    def prepare(self, body: Body) -> bytes:
        """The step is recorded again when the result changes."""
        elements, material = self._elements, body.fabric
        with self._changed:
            if self._changed("masses", material.density):
                masses = elements.part.masses(body)
                self.stretch.set_masses(~self._pinned / masses)
                self.bend.set_masses(masses)
            if self._changed("bend", self._changed.keys["masses"], material.bend, creases(body)):
                self._hinge_step = hinge_step(elements.part, elements.sheet, body)
                self.bend.set_stiffness(elements.mean(material.bend, elements.sheet.hinges))
        return self._changed.keys["masses"]

    @property
    def bend_step(self) -> float:
        """As in `Gauge`."""
        return self.bend.longest_step(self._hinge_step)

    def load(self, frame: Frame, change: Change, change_key: bytes | None) -> float:
        """Returns the share of the bending stiffness that is left to the hinges."""
        index = self._elements.part.index
        body, memory = frame.after.bodies[index], frame.state.memory
        sets, lags = ([memory.get((index, name), 0.0) for name in names] for names in (SETS[:3], LAGS))
        with self._changed:
            if self._changed("material", body.material, change_key, sets, lags):
                earlier = [own + lag for own, lag in zip(sets, [*lags, 0.0], strict=True)]
                self.stretch.write(body, change, (earlier, sets))
        self.stretch.load(memory.get((index, _DETAILS)), frame.dt)
        effort = EFFORT[body.quality or frame.after.world.quality]
        return self.bend.share_out(self._hinge_step / effort, frame.dt)

    def remember(self, frame: Frame) -> Memory:
        return {(self._elements.part.index, _DETAILS): self.stretch.details(frame.dt)}
