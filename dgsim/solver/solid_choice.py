"""Which soft bodies multigrid solves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from dgsim.base.errors import SimulationError
from dgsim.solver.inputs import Body
from dgsim.solver.material_inputs import Mode, Solving

# What a substep costs, in that of one tetrahedron in the local solver.
_PER_SUBSTEP = 500.0
_PER_TET, _PER_CYCLE = 5.0, 2000.0  # in multigrid
_PER_OTHER_POINT = 5.0
_PACE = 3.0  # times its least count of substeps, that multigrid takes in a shot with contact


def mode_of(body: Body) -> Mode:
    return (body.effect(Solving) or Solving()).mode


def stiff_solids(
    bodies: Sequence[Body],
    solids: Mapping[int, tuple[int, float]],
    dented: Sequence[int],
    other_step: float,
    other_points: int,
) -> set[int]:
    """Their indices. `solids` gives each soft body's tetrahedra, and the substep that the local solver needs.

    All bodies take the shortest substep that any needs, so it is the whole frame that is made cheapest.
    """
    asked = {index for index in solids if mode_of(bodies[index]) == "multigrid"}
    for index in asked.intersection(dented):
        name = bodies[index].name
        raise SimulationError(
            f"{name}.solverMode is multigrid, which cannot keep the dents of {name}.plasticity. "
            "Set solverMode to automatic or local, or leave plasticity off."
        )

    def cost(chosen: set[int]) -> float:
        local = [own for index, own in solids.items() if index not in chosen]
        step = min([other_step / (_PACE if chosen else 1), *(step for _, step in local)])
        stiff = sum(_PER_TET * solids[index][0] for index in chosen) + _PER_CYCLE * bool(chosen)
        return (
            _PER_SUBSTEP + stiff + sum(tets for tets, _ in local) + _PER_OTHER_POINT * other_points
        ) / step

    free = [index for index in solids if mode_of(bodies[index]) == "automatic" and index not in dented]
    free.sort(key=lambda index: solids[index][1])
    options = [asked | set(free[:count]) for count in range(len(free) + 1)]
    return options[int(np.argmin([cost(chosen) for chosen in options]))]
