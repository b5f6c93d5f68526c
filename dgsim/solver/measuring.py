"""The real strain and stress at each point of the bodies that ask for them. It only reads the solver."""

from __future__ import annotations

import numpy as np

from dgsim.solver.dents import rest_deformations
from dgsim.solver.elastic import Elasticity
from dgsim.solver.flesh import Flesh
from dgsim.solver.flesh_strain import FleshStrain
from dgsim.solver.flexure import Flexure
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.rod_strain import rod_strains
from dgsim.solver.sets import CREASES
from dgsim.solver.solid_inputs import Solid
from dgsim.solver.state import Memory, State
from dgsim.solver.strands import Strands
from dgsim.solver.wear import DAMAGE, STRAIN, STRESS, Wear

_LIMPEST = 1e-6  # N/m
_THINNEST = 1e-9  # m


class Measuring:
    def __init__(self, layout: Layout, elasticity: Elasticity) -> None:
        self._layout, self._elasticity = layout, elasticity
        self._fleshes: dict[int, FleshStrain] = {}
        self._flexures: dict[int, Flexure] = {}

    def remember(self, began: State, ended: State, inputs: Inputs) -> Memory:
        """For the frame that was just solved."""
        memory: dict[tuple[int, str], np.ndarray] = {}
        for part, structure in self._layout.solved:
            index, body = part.index, inputs.bodies[part.index]
            if not (wear := body.effect(Wear)):
                continue
            if isinstance(structure, Strands):
                strain, stress = rod_strains(part, body, ended.memory, wear.bending)
            elif isinstance(structure, Flesh):
                strain, stress = self._of_flesh(part, body, ended, wear)
            else:
                strain, stress = self._of_cloth(part, body, ended, wear)
            strain, none = strain.astype(np.float32), np.zeros(len(strain), np.float32)
            # A cloth's stretch is the mean over the frame already.
            first = strain if part.sheet else began.memory.get((index, STRAIN), none)
            damage = wear.after(began.memory.get((index, DAMAGE), none), first, strain, inputs.world.duration)
            memory |= {(index, STRAIN): strain, (index, STRESS): stress.astype(np.float32)}
            memory[index, DAMAGE] = damage.astype(np.float32)
        return memory

    def _of_cloth(self, part: Part, body: Body, state: State, wear: Wear) -> tuple[np.ndarray, np.ndarray]:
        """The strain is what the tension truly causes, since the solver's own error stretches it further."""
        fabric, values = body.fabric, part.shape.values
        warp, weft, whole = (
            self._elasticity.tensions(part, np.tile(scales, (len(part.shape.points), 1))).tensors
            for scales in ((1.0, 0.0), (0.0, 1.0), (1.0, 1.0))
        )
        strains = (whole - warp - weft) / (2 * np.maximum(values(fabric.shear), _LIMPEST))[:, None, None]
        for tensors, modulus in ((warp, fabric.stretch_warp), (weft, fabric.stretch_weft)):
            at_limit = np.einsum("nii->n", tensors) / np.maximum(values(fabric.stretch_limit), 1e-9)
            strains += tensors / np.maximum(np.maximum(values(modulus), at_limit), _LIMPEST)[:, None, None]
        if not wear.bending:
            return _greatest(strains), _greatest(whole)
        curvatures, thickness = self._curvatures(part, state), np.maximum(values(wear.thickness), _THINNEST)
        strain = _at_faces(strains, curvatures * (thickness / 2)[:, None, None])
        # Taken as a plate, slack pleats would outshine any tension. Their load is the force that folds them.
        per_modulus = (
            curvatures * (6 / thickness)[:, None, None] if wear.is_plate else curvatures @ curvatures
        )
        return strain, _at_faces(whole, per_modulus * values(fabric.bend)[:, None, None])

    def _curvatures(self, part: Part, state: State) -> np.ndarray:
        """Away from the rest shape, creases included."""
        assert part.whole.sheet
        if part.index not in self._flexures:
            self._flexures[part.index] = Flexure(part.whole)
        change = self._elasticity.easings[part.index].change
        rest = change[1].angles if change else part.whole.sheet.hinge_angles
        rest = rest + state.memory.get((part.index, CREASES[0]), 0.0)
        return self._flexures[part.index].curvatures(part, state.positions[part.rows], rest)

    def _of_flesh(self, part: Part, body: Body, state: State, wear: Wear) -> tuple[np.ndarray, np.ndarray]:
        assert isinstance(body.material, Solid) and isinstance(part.structure, Flesh)
        if part.index not in self._fleshes:
            self._fleshes[part.index] = FleshStrain(part.structure)
        moduli = body.material.shear_modulus, body.material.bulk_modulus
        shear, bulk = (part.shape.values(own / wear.fullness) for own in moduli)
        rests = rest_deformations(state.memory, part.index)
        return self._fleshes[part.index].at_points(state.positions[part.rows], shear, bulk, rests)


def _at_faces(middle: np.ndarray, bent: np.ndarray) -> np.ndarray:
    """The greatest principal value of either sign, on either face of a plate."""
    faces = middle + bent, middle - bent
    return np.max([_greatest(sign * face) for face in faces for sign in (1, -1)], axis=0)


def _greatest(tensors: np.ndarray) -> np.ndarray:
    """The larger principal value of tensors that lie in a plane, or 0 where that is no tension."""
    cells = tensors.reshape(-1, 9)
    trace, squares = cells[:, 0] + cells[:, 4] + cells[:, 8], np.einsum("ni,ni->n", cells, cells)
    return np.maximum(trace + np.sqrt(np.maximum(2 * squares - trace**2, 0)), 0) / 2
