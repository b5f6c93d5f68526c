"""The strain and the stress at a soft body's points, from where they are."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array, diags_array

from dgsim.solver.flesh import Flesh

# Of the change of volume, as the solver smooths it. What is finer than that bears no pressure.
_SMOOTHINGS = 3


class FleshStrain:
    def __init__(self, flesh: Flesh) -> None:
        self._flesh, count = flesh, len(flesh.bulk)
        firsts = 4 * np.arange(len(flesh.tets) + 1)
        sums = csr_array((flesh.volumes.repeat(4), flesh.tets.ravel(), firsts), (len(flesh.tets), count)).T
        self._means = (diags_array(1 / np.maximum(sums.sum(1), 1e-300)) @ sums).tocsr()

    def at_points(
        self,
        positions: np.ndarray,
        shear_moduli: np.ndarray,
        bulk_moduli: np.ndarray,
        rests: np.ndarray | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The greatest principal strain of either sign, and the greater of von Mises stress and pressure.

        Tensors are averaged over each point's tetrahedra first, so that the lattice's own noise cancels.
        `rests` holds the deformation that each has kept, which is left out.
        """
        flesh = self._flesh
        gradients = positions[flesh.tets].transpose(0, 2, 1) @ flesh.gradients
        if rests is not None:
            gradients = gradients @ np.linalg.inv(rests)
        changes = (gradients @ gradients.transpose(0, 2, 1) - np.eye(3)).reshape(-1, 9)
        stretches = np.sqrt(np.maximum(1 + np.linalg.eigvalsh((self._means @ changes).reshape(-1, 3, 3)), 0))
        # Cauchy's stress of the fixed corotated material, less its pressure.
        stresses = 2 * stretches * (stretches - 1) / np.maximum(stretches.prod(1, keepdims=True), 0.1)
        swelling = self._means @ (np.linalg.det(gradients) - 1)
        for _ in range(_SMOOTHINGS):
            swelling = self._means @ swelling[flesh.tets].mean(1)
        pressures = bulk_moduli * np.abs(swelling)
        return np.abs(stretches - 1).max(1), np.maximum(
            shear_moduli * np.sqrt(4.5 * stresses.var(1)), pressures
        )
