"""A soft body's material in each tetrahedron, and how much of it a substep can carry.

Stress is a force, so the substep must resolve the quickest vibration: w^2 dt (dt + 2 damping) < 4. Each
point's mass is shared among its tetrahedra, which bounds w in each of them. One that is too quick for the
substep is given less damping and then less stiffness, so that too few substeps are soft and not unstable.
"""

from __future__ import annotations

import numpy as np

from dgsim.solver.flesh import Flesh
from dgsim.solver.inputs import Body, Varying
from dgsim.solver.layout import Part
from dgsim.solver.solid_inputs import Solid

# Of the 4 that (w dt)^2 must stay under.
_USUAL, _MOST = 1.0, 2.8  # for stiffness, at normal quality and at any
_WITH_DAMPING = 3.6
_WITH_STIFFENING = 3.0  # of the volume, as the shape changes
_LEAST_DAMPING = 0.5  # substeps, which quiets the vibrations that are too fine for the lattice
_DAMPING_COST = 3.0  # the most substeps that damping asks for, over those that stiffness does
_QUICK = 98  # the percentile of tetrahedra that sets the step, so that a few slivers do not
_LIMP = 1e-6  # Pa


class Moduli:
    """Arrays are over the tetrahedra."""

    def __init__(self, part: Part, flesh: Flesh, body: Body) -> None:
        assert isinstance(body.material, Solid)
        self._flesh, material = flesh, body.material

        def mean(varying: Varying) -> np.ndarray:
            return part.shape.values(varying)[flesh.tets].mean(1)

        self._shear = 2 * np.maximum(mean(material.shear_modulus), _LIMP)
        lame = mean(material.bulk_modulus) - self._shear / 3
        self._own = np.minimum(lame, self._shear / 2)
        self._averaged = lame - self._own
        self._damped = self._shear + np.maximum(self._own, 0)
        self._whole = self._damped + self._averaged
        self._damping = mean(material.damping)

        squares = np.square(flesh.gradients).sum(2)
        claims = flesh.volumes * self._whole * squares.sum(1)
        per_share = (flesh.summed(claims) / part.masses(body))[flesh.tets] / claims[:, None]
        self._quickness = flesh.volumes * (per_share * squares).sum(1)  # the most w^2 for each pascal

    def step(self) -> float:
        """In seconds, at normal quality."""
        stiff, viscous = self._quickness * self._whole, self._quickness * self._damped * self._damping
        elastic = np.sqrt(_USUAL / stiff)
        damped = _WITH_DAMPING / (viscous + np.sqrt(viscous**2 + _WITH_DAMPING * stiff))
        return float(np.percentile(np.clip(damped, elastic / _DAMPING_COST, elastic), 100 - _QUICK))

    def softening(self, dt: float) -> float:
        """The share of its stiffness that the body loses in substeps of this length."""
        return 1 - float(np.percentile(self._kept(dt), 100 - _QUICK))

    def columns(self, dt: float) -> np.ndarray:
        """[t, 16] as `dgsim.gpu.tetrahedra` reads them."""
        flesh, scale = self._flesh, self._kept(dt) * dt**2
        load = self._quickness * scale  # (w dt)^2 for each pascal
        room = (_WITH_DAMPING - load * self._whole) / (2 * load * self._damped)
        return np.column_stack(
            [
                flesh.volumes,
                np.sqrt(self._averaged * scale),
                flesh.gradients[:, 1:].reshape(-1, 9),
                self._shear * scale,
                self._own * scale,
                self._whole * scale,
                np.minimum(np.maximum(self._damping / dt, _LEAST_DAMPING), room),
                _WITH_STIFFENING / (load * self._whole),
            ]
        )

    def _kept(self, dt: float) -> np.ndarray:
        return np.minimum(_MOST / (self._quickness * self._whole * dt**2), 1)
