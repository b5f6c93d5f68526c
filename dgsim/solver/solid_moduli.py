"""A soft body's material in each tetrahedron, and how much of it a substep can carry.

Stress is a force, so the substep must resolve the quickest vibration: w^2 dt (dt + 2 damping) < 4. A
tetrahedron that is too quick for the substep is given less damping and then less stiffness, so that too few
substeps are soft and not unstable.
"""

from __future__ import annotations

import numpy as np

from dgsim.gpu.tetrahedra import PATCH_SHARE
from dgsim.solver.flesh import Flesh
from dgsim.solver.inputs import Body, Varying
from dgsim.solver.layout import Part
from dgsim.solver.quickness import quickness
from dgsim.solver.solid_inputs import Solid

# Of that 4.
_USUAL, _MOST = 1.4, 3.1  # for stiffness, at normal quality and at any
_WITH_DAMPING = 3.6
_WITH_STIFFENING = 3.2  # of the volume, as the shape changes
_CRUSHING, _PRESSING = 1.0, 1.2  # more, where a tetrahedron is crushed or under great pressure
_LEAST_DAMPING = 0.5  # substeps, which quiets the vibrations that are too fine for the lattice
_DAMPED_STEP = 1 / 1920  # s, the shortest that damping asks for, since its cost grows with the square
_QUICK = 98  # the percentile of tetrahedra that sets the step, so that a few slivers do not
_LIMP = 1e-6  # Pa
_UNLIMITED = 1e20


class Moduli:
    """Arrays are over the tetrahedra."""

    def __init__(self, part: Part, flesh: Flesh, body: Body) -> None:
        assert isinstance(body.material, Solid)
        self._flesh, material = flesh, body.material

        def mean(varying: Varying) -> np.ndarray:
            if not isinstance(varying, np.ndarray):
                return np.full(len(flesh.tets), float(varying))
            return part.shape.values(varying)[flesh.tets].mean(1)

        self._shear = 2 * np.maximum(mean(material.shear_modulus), _LIMP)
        lame = mean(material.bulk_modulus) - self._shear / 3
        self._own = np.minimum(lame, self._shear / 4)
        self._averaged = lame - self._own
        self._damping = mean(material.damping)
        self.most_damping = float(self._damping.max())

        # Each is a w^2: first for a pascal, then for the material.
        bound = quickness(flesh.tets, flesh.volumes, flesh.gradients, part.masses(body))
        self._per_shear, self._per_own, per_averaged = flesh.tightness[:, None] * bound
        self._of_shape = self._per_shear * self._shear
        self._of_damped = self._of_shape + self._per_own * np.maximum(self._own, 0)
        self._of_all = self._of_damped + per_averaged * self._averaged

    def step(self) -> float:
        """In seconds, at normal quality."""
        viscous = self._of_damped * self._damping
        damped = _WITH_DAMPING / (viscous + np.sqrt(viscous**2 + _WITH_DAMPING * self._of_all))
        steps = np.minimum(np.sqrt(_USUAL / self._of_all), np.maximum(damped, _DAMPED_STEP))
        return float(np.percentile(steps, 100 - _QUICK))

    def softening(self, dt: float) -> float:
        """The share of its stiffness that the body loses in substeps of this length."""
        return 1 - float(np.percentile(self._kept(dt), 100 - _QUICK))

    def columns(self, dt: float) -> np.ndarray:
        """[t, 17] as `dgsim.gpu.tetrahedra` reads them."""
        scale = self._kept(dt) * dt**2
        of_shape, of_volume = scale * self._of_shape, scale * (self._of_all - self._of_shape)
        return np.column_stack(
            [
                *self._elastic(scale),
                np.minimum((self._shear * 4 + self._averaged) * scale, _CRUSHING / self._per_own),
                self._carried(dt),
                (_WITH_STIFFENING - of_shape) / np.maximum(of_volume, 1e-9),
                _PRESSING / self._per_shear,
            ]
        )

    def patch_stiffness(self, dt: float) -> np.ndarray:
        """[m] as `dgsim.gpu.patches` reads it. A harmonic mean, so that a stiff part holds no soft one."""
        return self._patches(self._kept(dt) * dt**2)

    def whole(self, dt: float) -> tuple[np.ndarray, np.ndarray]:
        """Those two for an implicit step, which carries all of the stiffness and damps by itself."""
        limits = np.broadcast_to([0, _UNLIMITED, _UNLIMITED], (len(self._shear), 3))
        crushing = (self._shear * 4 + self._averaged) * dt**2
        return np.column_stack([*self._elastic(dt**2), crushing, limits]), self._patches(dt**2)

    def viscous(self, dt: float, damped: float) -> np.ndarray:
        """[t, 14] as `dgsim.gpu.viscosity` reads them: dt^2 of the stiffness, and `damped` of the damping."""
        stiffness, damping = self._linear()
        crushing, gradients = self._shear * 4 + self._averaged, self._flesh.gradients[:, 1:].reshape(-1, 9)
        moduli = *(dt**2 * stiffness + damped * damping), dt**2 * crushing, dt**2 * self._shear
        return np.column_stack([self._flesh.volumes, gradients, *moduli])

    def linear(self) -> np.ndarray:
        """[2, 2, t] of the stiffness and of the damping: 2 mu and lambda, times the volume."""
        return self._linear() * self._flesh.volumes

    def missing_damping(self, dt: float) -> np.ndarray:
        """In Pa s: twice the viscosity that substeps of this length cannot carry."""
        return self._shear * np.maximum(self._damping / dt - self._carried(dt), 0) * dt

    def _linear(self) -> np.ndarray:
        own = np.maximum(self._own, 0)
        return np.array([[self._shear, own + self._averaged], np.array([self._shear, own]) * self._damping])

    def _elastic(self, scale: Varying) -> list[np.ndarray]:
        flesh, averaged = self._flesh, np.sqrt(self._averaged * scale)
        gradients = flesh.gradients[:, 1:].reshape(-1, 9)
        return [flesh.volumes, averaged, gradients, self._shear * scale, self._own * scale]

    def _patches(self, scale: Varying) -> np.ndarray:
        flesh, shear = self._flesh, self._shear * scale
        give = np.bincount(flesh.tets.ravel(), (flesh.volumes / shear).repeat(4), len(flesh.bulk)) / 4
        return PATCH_SHARE * flesh.bulk**2 / np.where(give > 0, give, np.inf)

    def _carried(self, dt: float) -> np.ndarray:
        """The damping, in substeps."""
        scale = self._kept(dt) * dt**2
        room = (_WITH_DAMPING - scale * self._of_all) / (2 * scale * self._of_damped)
        return np.minimum(np.maximum(self._damping / dt, _LEAST_DAMPING), room)

    def _kept(self, dt: float) -> np.ndarray:
        return np.minimum(_MOST / (self._of_all * dt**2), 1)
