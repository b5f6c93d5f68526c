"""Ties to a moving frame, which takes hold of vertices wherever they have come to."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.solver.pairing import End
from dgsim.solver.state import Memory
from dgsim.solver.tie_inputs import Anchor, Side, Tie


def carried(tie: Tie, before: Side, own: End, memory: Memory) -> tuple[Tie, Side, Memory]:
    """The tie as links to led points, its second side at the frame's start, and what to remember."""
    assert own.index is not None
    recipe_key, grip_key = ((own.index, f"tie {tie.key}: {name}") for name in ("gripped", "grip"))
    recipe = np.frombuffer(content_key(own.chosen, tie.generation), np.uint8)
    if not tie.relinks and np.array_equal(memory.get(recipe_key, ()), recipe):
        grip = memory[grip_key]
    else:
        origin, axes = _frame(before)
        grip = np.einsum("ni,ij->nj", own.points[own.chosen] - origin, np.linalg.pinv(axes))

    def placed(side: Side) -> Side:
        origin, axes = _frame(side)
        # Not a matrix product, which may round differently with the number of threads.
        return Side(body=Anchor(origin + np.einsum("ni,ij->nj", grip, axes)), vertices=np.arange(len(grip)))

    linked = attrs.evolve(tie, second=placed(tie.second), pairing="listed")
    return linked, placed(before), {recipe_key: recipe, grip_key: grip}


def _frame(side: Side) -> tuple[np.ndarray, np.ndarray]:
    assert isinstance(side.body, Anchor)
    return side.body.points[0], side.body.points[1:] - side.body.points[0]
