"""Where a cloth with sorted links is held, since its links are solved outwards from there."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.adjacency import hops
from dgsim.solver.cloth_features import Cloth, ClothFeature
from dgsim.solver.features import Frame
from dgsim.solver.inputs import Body, World
from dgsim.solver.material_inputs import Order
from dgsim.solver.state import Memory

HOLDS = "holds"  # in `State.memory`: the points of the whole cloth at which it is held
_FIRM = 0.5  # the strength from which a soft pin counts
_ON_GROUND = 1.5  # thicknesses
_STALE = 1.0  # edges, on average. A new order has the step recorded again, so a slight change keeps the old.


class LinkSorting(ClothFeature):
    """It records no pass. What it finds in one frame gives the order for the next."""

    def effect_on(self, body: Body, world: World) -> bool:
        return body.effect(Order) == Order("sorted")

    def follow_tears(self) -> bool:
        return True

    def build(self) -> None:
        pass

    def load(self, frame: Frame) -> None:
        self._contact = frame.contact

    def remember(self, frame: Frame) -> Memory:
        layout = self.bench.layout
        is_held = np.zeros(layout.count + 1, bool)
        is_held[: layout.cloth_count] = layout.pin_strengths(frame.after.bodies) >= _FIRM
        is_held[frame.tied[frame.tied < layout.count]] = True
        is_held[self._touching()] = True
        return {(cloth.index, HOLDS): self._holds(cloth, frame, is_held) for cloth in self.cloths}

    def _touching(self) -> np.ndarray:
        """The points that were near enough to touch another body as the frame ended."""
        if not self._contact:
            return np.zeros(0, int)
        pairs = np.concatenate([pairs.ids() for lists in self._contact.touching() for pairs in lists])
        one, other = self.bench.layout.part_numbers(pairs[:, [0, 3]].T)
        return pairs[one != other].ravel()

    def _holds(self, cloth: Cloth, frame: Frame, is_held: np.ndarray) -> np.ndarray:
        assert frame.ended is not None
        part, surface = cloth.part.whole, cloth.body.surface
        is_held = is_held[part.rows]
        if (ground := frame.after.world.ground) and surface.collide:
            heights = (frame.ended[part.rows] - ground.origin) @ ground.normal
            is_held = is_held | (heights < _ON_GROUND * part.shape.values(surface.thickness))
        if (last := frame.state.memory.get((cloth.index, HOLDS))) is None:
            return is_held
        now, then = (hops(part.shape.edges, own) for own in (is_held, last))
        return is_held if np.abs(now - then).mean() > _STALE else last
