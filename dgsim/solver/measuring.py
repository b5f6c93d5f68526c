"""The real strain and stress at each point of the bodies that ask for them. It only reads the solver."""

from __future__ import annotations

import numpy as np

from dgsim.gpu import rod_columns
from dgsim.solver.dents import rest_deformations
from dgsim.solver.elastic import Elasticity
from dgsim.solver.flesh import Flesh
from dgsim.solver.flesh_strain import FleshStrain
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.rod_inputs import BROKEN
from dgsim.solver.rods import KEPT
from dgsim.solver.solid_inputs import Solid
from dgsim.solver.state import Memory, State
from dgsim.solver.strands import Strands
from dgsim.solver.tension import greatest
from dgsim.solver.wear import DAMAGE, STRAIN, STRESS, Wear

_LIMPEST = 1e-6  # N/m


class Measuring:
    def __init__(self, layout: Layout, elasticity: Elasticity) -> None:
        self._layout, self._elasticity = layout, elasticity
        self._fleshes: dict[int, FleshStrain] = {}

    def remember(self, began: State, ended: State, inputs: Inputs) -> Memory:
        """For the frame that was just solved."""
        memory: dict[tuple[int, str], np.ndarray] = {}
        for part, structure in self._layout.solved:
            index, body = part.index, inputs.bodies[part.index]
            if not (wear := body.effect(Wear)):
                continue
            if isinstance(structure, Strands):
                strain, stress = _of_strands(structure, ended.memory, index)
            elif isinstance(structure, Flesh):
                strain, stress = self._of_flesh(part, body, ended, wear)
            else:
                strain, stress = self._of_cloth(part, body)
            strain, none = strain.astype(np.float32), np.zeros(len(strain), np.float32)
            # A cloth's is the mean over the frame already.
            first = strain if part.sheet else began.memory.get((index, STRAIN), none)
            damage = wear.after(began.memory.get((index, DAMAGE), none), first, strain, inputs.world.duration)
            memory |= {(index, STRAIN): strain, (index, STRESS): stress.astype(np.float32)}
            memory[index, DAMAGE] = damage.astype(np.float32)
        return memory

    def _of_cloth(self, part: Part, body: Body) -> tuple[np.ndarray, np.ndarray]:
        """The strain is what the tension truly causes, since the solver's own error stretches it further."""
        fabric, values = body.fabric, part.shape.values
        warp, weft, whole = (
            self._elasticity.tensions(part, np.tile(scales, (len(part.shape.points), 1)))
            for scales in ((1.0, 0.0), (0.0, 1.0), (1.0, 1.0))
        )
        strains = (whole - warp - weft) / (2 * np.maximum(values(fabric.shear), _LIMPEST))[:, None, None]
        for tensors, modulus in ((warp, fabric.stretch_warp), (weft, fabric.stretch_weft)):
            at_limit = np.einsum("nii->n", tensors) / np.maximum(values(fabric.stretch_limit), 1e-9)
            strains += tensors / np.maximum(np.maximum(values(modulus), at_limit), _LIMPEST)[:, None, None]
        return greatest(strains), greatest(whole)

    def _of_flesh(self, part: Part, body: Body, state: State, wear: Wear) -> tuple[np.ndarray, np.ndarray]:
        assert isinstance(body.material, Solid) and isinstance(part.structure, Flesh)
        if part.index not in self._fleshes:
            self._fleshes[part.index] = FleshStrain(part.structure)
        moduli = part.shape.values(body.material.shear_modulus / wear.fullness)
        rests = rest_deformations(state.memory, part.index)
        return self._fleshes[part.index].at_points(state.positions[part.rows], moduli, rests)


def _of_strands(strands: Strands, memory: Memory, index: int) -> tuple[np.ndarray, np.ndarray]:
    """Of the segment beside each point that has more, whether it is pulled or pushed."""
    rows, kept = np.flatnonzero(strands.whole_lengths(memory.get((index, BROKEN))) > 0), memory[index, KEPT]
    columns = np.array([rod_columns.EXTENSION, rod_columns.TENSION])
    extension, tension = np.abs(kept[strands.cells(rows, columns)]).T
    strain, stress = np.zeros((2, len(strands.bulk)))
    for ends in (strands.points[rows], strands.points[strands.ahead[rows]]):  # neither names a point twice
        strain[ends] = np.maximum(strain[ends], extension / strands.lengths[rows])
        stress[ends] = np.maximum(stress[ends], tension)
    return strain, stress
