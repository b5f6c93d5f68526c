"""The damping of a soft body that its substeps cannot carry, taken once a frame from the body as a whole.

All motion that is not rigid is slowed alike (Müller et al. 2007), by as much as takes the power that the
missing viscosity would. That is right for a body that vibrates in one mode, at under half the frame rate.
"""

from __future__ import annotations

import numpy as np

from dgsim.solver.flesh import Flesh

_SAMPLES = 3000  # tetrahedra whose rate of strain is measured
_PIN_WEIGHT = 1e6  # so that the rigid motion is the pins', as far as they fix it


class Calming:
    """`viscosities` is what each tetrahedron misses, as `Moduli.missing_damping` gives it."""

    def __init__(self, flesh: Flesh, masses: np.ndarray, viscosities: np.ndarray) -> None:
        damped = np.flatnonzero(viscosities)
        chosen = np.sort(np.random.default_rng(0).permutation(damped)[:_SAMPLES])
        self._tets, self._gradients, self._masses = flesh.tets[chosen], flesh.gradients[chosen], masses
        self._weights = flesh.volumes[chosen] * viscosities[chosen] * len(damped) / len(chosen)

    def kicks(
        self, places: np.ndarray, velocities: np.ndarray, pinned: np.ndarray, time: float
    ) -> np.ndarray:
        """[m, 3] the change of each point's velocity over this time."""
        loose = _beyond_rigid(places, velocities, self._masses * np.where(pinned, _PIN_WEIGHT, 1))
        shape, rate = (values[self._tets].transpose(0, 2, 1) @ self._gradients for values in (places, loose))
        half = shape.transpose(0, 2, 1) @ rate
        power = (self._weights * np.square(half + half.transpose(0, 2, 1)).sum((1, 2))).sum() / 4
        loose[pinned] = 0
        return loose * np.expm1(-time * power / max((self._masses * np.square(loose).sum(1)).sum(), 1e-30))


def _beyond_rigid(places: np.ndarray, velocities: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """What is left without the rigid motion that has the same momenta."""
    shares = masses / masses.sum()
    arms, loose = (values - np.einsum("p,pc->c", shares, values) for values in (places, velocities))
    spread = np.einsum("pi,pj->ij", arms * shares[:, None], arms)
    momentum = np.einsum("p,pc->c", shares, np.cross(arms, loose))
    spin = np.linalg.lstsq(np.trace(spread) * np.eye(3) - spread, momentum, rcond=None)[0]
    return loose - np.cross(spin, arms)
