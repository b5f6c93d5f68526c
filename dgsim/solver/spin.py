"""The turn that a body's input makes between two frames, so that it can move along arcs instead of chords."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from dgsim.geometry.turns import least_best_turn

_SAMPLES = 128
_LEAST_ANGLE = 0.1  # radians; below it a chord is within 0.1 % of its arc
_MISFIT = 0.25  # of the turn's motion; beyond it the body deforms rather than turns


def find_spin(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """[2, 4] the axis and the angle, and the place about which it turns; all 0 if it does not."""
    spin = np.zeros((2, 4))
    before, after = (points[:: len(points) // _SAMPLES + 1] for points in (before, after))
    if len(before) < 2:
        return spin
    centre = before.mean(0)
    arms, turned = before - centre, after - after.mean(0)
    motion = np.square(turned - arms).sum()
    if motion <= 0.1 * _LEAST_ANGLE**2 * np.square(arms).sum():
        return spin
    rotation = least_best_turn(turned.T @ arms, 1e-6)
    vector = Rotation.from_matrix(rotation).as_rotvec()
    angle = np.linalg.norm(vector)
    if angle > _LEAST_ANGLE and np.square(arms @ rotation.T - turned).sum() < _MISFIT**2 * motion:
        axis, shift = vector / angle, after.mean(0) - centre
        # Any rigid motion is a screw about one line (Chasles). That is the hinge of a swinging limb or door,
        # but far away for a wheel that is thrown, whose centre then keeps to a straight path.
        hinge = (shift - (shift @ axis) * axis + np.cross(axis, shift) / np.tan(angle / 2)) / 2
        is_near = hinge @ hinge <= 4 * np.square(arms).sum(1).max()
        spin[0], spin[1, :3] = (*axis, angle), centre + hinge * is_near
    return spin
