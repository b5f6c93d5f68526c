"""The real strain and stress at each point of the bodies that ask for them. It only reads the solver."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from dgsim.solver.dents import rest_deformations
from dgsim.solver.elastic import Elasticity
from dgsim.solver.flesh import Flesh
from dgsim.solver.flesh_strain import FleshStrain
from dgsim.solver.flexure import Flexure
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.multigrid.coarsening import corner_means, normalised
from dgsim.solver.rod_strain import rod_strains
from dgsim.solver.sets import CREASES, SETS
from dgsim.solver.sheet import yarn_strains
from dgsim.solver.solid_inputs import Solid
from dgsim.solver.state import Memory, State
from dgsim.solver.strands import Strands
from dgsim.solver.wear import DAMAGE, STRAIN, STRESS, Wear

_LIMPEST = 1e-6  # N/m
_THINNEST = 1e-9  # m
_FORCED = 0.01  # of stretch that the most substeps do not cure. From this to twice this, it comes to count.
_EVENINGS = 24  # the solver leaves a pattern in the stretch that is several edges wide
_SLACK = 1e-2  # of the tension that shows; a yarn that bears less has no sure direction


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
        warp, weft, whole = self._elasticity.tensions_by_yarn(part)
        if (share := min(state.pace.forced / _FORCED - 1, 1)) > 0:
            borne = np.einsum("ynii->ny", np.array([warp, weft]))
            missing = (share * self._shortfalls(part, body, state, borne)).T[..., None, None]
            added = warp * missing[0], weft * missing[1]
            warp, weft, whole = warp + added[0], weft + added[1], whole + added[0] + added[1]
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

    def _shortfalls(self, part: Part, body: Body, state: State, borne: np.ndarray) -> np.ndarray:
        """[points, warp and weft] what the stretch calls for beyond `borne`, as a share of that.

        Cords pull no harder than `HARDEST`, so stiff cloth that is forced far bears too little.
        """
        assert part.sheet
        sheet, layouts = part.sheet, self._elasticity.easings[part.index].layouts
        strains = yarn_strains(state.positions[part.rows], sheet.triangles, layouts)
        for yarn, name in zip(strains, SETS, strict=False):
            yarn -= state.memory.get((part.index, name), 0.0)
        to_triangles = corner_means(sheet.triangles, len(borne))
        to_points = normalised(csr_array(to_triangles.T * sheet.areas))
        moduli = np.array(
            [part.shape.values(own) for own in (body.fabric.stretch_warp, body.fabric.stretch_weft)]
        )
        both = np.hstack([to_points @ strains.T * moduli.T, borne])
        for _ in range(_EVENINGS):
            both = to_points @ (to_triangles @ both)
        shown, borne = np.hsplit(both, 2)
        is_short = (shown > borne) & (borne > _SLACK * np.abs(shown))
        return np.divide(shown - borne, borne, np.zeros(borne.shape), where=is_short)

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
