"""The demo's mannequin and its dance. Metres, Y up, facing +Z, with its feet on y = 0."""

from __future__ import annotations

import functools
import itertools

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.geometry.isosurface import surface_net
from dgsim.geometry.mesh import Mesh, Topology

__all__ = ["FPS", "dance", "mannequin", "trunk_distance"]

FPS = 24.0
_FRAME_COUNT = 72
_CELL = 0.019

# Limbs on the +X side, as chains of x, y, z and radius.
_ARM = [
    (0.166, 1.372, -0.010, 0.041),
    (0.255, 1.315, -0.016, 0.038),
    (0.372, 1.222, -0.024, 0.029),
    (0.432, 1.182, -0.004, 0.032),
    (0.562, 1.100, 0.044, 0.020),
]
_LEG = [
    (0.078, 0.900, -0.004, 0.076),
    (0.086, 0.810, 0.000, 0.076),
    (0.090, 0.700, 0.004, 0.067),
    (0.086, 0.500, 0.008, 0.044),
    (0.088, 0.365, -0.014, 0.051),
    (0.084, 0.200, -0.018, 0.032),
    (0.082, 0.085, -0.020, 0.026),
]
_FOOT = [(0.082, 0.030, -0.030, 0.032), (0.088, 0.034, 0.030, 0.036), (0.102, 0.020, 0.118, 0.025)]


def mannequin() -> Mesh:
    """A closed quad mesh, about 1.7 m tall."""
    points, quads = surface_net(_body_distance, (-35.5 * _CELL, -0.03, -0.16), (0.68, 1.75, 0.18), _CELL)
    points[:, 1] -= points[:, 1].min()
    return Mesh(points, Topology(np.full(len(quads), 4), quads.ravel()))


def dance(body: Mesh) -> np.ndarray:
    """The mannequin's points, [72, n, 3]: still to frame 5, a hip sway, a full twirl, still from frame 62."""
    rest = body.points.astype(float)
    height, side = rest[:, 1], np.sign(rest[:, 0])
    frame = np.arange(1, _FRAME_COUNT + 1)[:, None]

    arm_weight = _ease(trunk_distance(rest) - _arm_distance(rest), -0.03, 0.07)
    lift = 0.38 * _ease(frame, 22, 38) * (1 - _ease(frame, 48, 62))
    shoulders = np.column_stack([side * _ARM[0][0], np.full((len(rest), 2), _ARM[0][1:3])])
    points = _turned(rest - shoulders, side * arm_weight * lift, axis=2) + shoulders

    # The hips swing over planted feet, while the chest and the arms ride nearly level.
    sway = np.sin(2 * np.pi * (frame - 5) / 22) * _ease(frame, 5, 11) * (1 - _ease(frame, 25, 34))
    upper = np.maximum(_ease(height, 0.95, 1.35), arm_weight)
    hips = _ease(height, 0.05, 0.95) * (1 - upper)
    waist = np.array([0, 1.05, 0])
    points = (
        _turned(points - waist, sway * (0.06 * hips * _ease(height, 0.5, 0.9) + 0.05 * upper), axis=2) + waist
    )
    points[..., 0] += sway * (0.065 * hips + 0.025 * upper)

    # The shoulders lead the twirl by a frame.
    twirl = 2 * np.pi * _ease(frame + upper, 29, 60)
    return frozen_array(_turned(points, twirl + 0.12 * sway * hips, axis=1), np.float32)


def trunk_distance(points: np.ndarray) -> np.ndarray:
    """Roughly the signed distance to the mannequin without its arms: what a dress has to fit."""
    half = _mirrored(points)
    torso = _blend(
        0.06,
        _ellipsoid(half, (0, 0.925, -0.012), (0.146, 0.145, 0.098)),
        _ellipsoid(half, (0, 1.080, 0.002), (0.100, 0.140, 0.074)),
        _ellipsoid(half, (0, 1.265, -0.004), (0.128, 0.165, 0.090)),
    )
    torso = _blend(0.04, torso, _ellipsoid(half, (0.044, 1.262, 0.046), (0.070, 0.066, 0.054)))
    torso = _blend(0.05, torso, _chain(half, [(0.02, 1.398, -0.016, 0.040), (0.140, 1.374, -0.010, 0.040)]))
    neck = _chain(half, [(0, 1.42, -0.016, 0.044), (0, 1.55, -0.002, 0.038)])
    skull = _ellipsoid(half, (0, 1.618, 0.004), (0.072, 0.084, 0.088))
    jaw = _ellipsoid(half, (0, 1.560, 0.030), (0.050, 0.066, 0.056))
    leg = _blend(0.03, _chain(half, _LEG), _chain(half, _FOOT))
    return _blend(0.025, _blend(0.03, torso, neck, leg), _blend(0.03, skull, jaw))


def _arm_distance(points: np.ndarray) -> np.ndarray:
    half = _mirrored(points)
    hand = _chain(half, [(0.592, 1.086, 0.056, 0.025), (0.652, 1.066, 0.078, 0.017)])
    return _blend(0.015, _chain(half, _ARM), hand)


def _body_distance(points: np.ndarray) -> np.ndarray:
    return _blend(0.015, trunk_distance(points), _arm_distance(points))


def _mirrored(points: np.ndarray) -> np.ndarray:
    """[3, ...] on the +X side. The fold is rounded, so that it leaves no crease down the middle."""
    return np.array([np.hypot(points[..., 0], 0.008), points[..., 1], points[..., 2]], np.float32)


def _ellipsoid(half: np.ndarray, centre: tuple[float, ...], radii: tuple[float, ...]) -> np.ndarray:
    scaled = [(half[axis] - centre[axis]) / radii[axis] for axis in range(3)]
    size = np.sqrt(sum(part**2 for part in scaled))
    slope = np.sqrt(sum((part / radius) ** 2 for part, radius in zip(scaled, radii, strict=True)))
    return (size - 1) * (size + 1e-9) / (slope + 1e-7)


def _chain(half: np.ndarray, joints: list[tuple[float, float, float, float]]) -> np.ndarray:
    distances = []
    for first, second in itertools.pairwise(joints):
        offsets = [half[axis] - first[axis] for axis in range(3)]
        pairs = [(offsets[axis], second[axis] - first[axis]) for axis in range(3)]
        along = np.clip(
            sum(offset * span for offset, span in pairs) / sum(span**2 for _, span in pairs), 0, 1
        )
        away = np.sqrt(sum((offset - along * span) ** 2 for offset, span in pairs))
        distances.append(away - first[3] - along * (second[3] - first[3]))
    return functools.reduce(np.minimum, distances)


def _blend(reach: float, *distances: np.ndarray) -> np.ndarray:
    """A union with a fillet where shapes come within `reach` of each other."""

    def smooth_minimum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.minimum(a, b) - np.maximum(reach - np.abs(a - b), 0) ** 2 / (4 * reach)

    return functools.reduce(smooth_minimum, distances)


def _ease(value: np.ndarray, low: float, high: float) -> np.ndarray:
    share = np.clip((value - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def _turned(points: np.ndarray, angles: np.ndarray, *, axis: int) -> np.ndarray:
    """[frames, n, 3]: each point turned about a world axis by its own angle, given as [frames, n]."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    a, b, cosine, sine = points[..., first], points[..., second], np.cos(angles), np.sin(angles)
    turned = np.broadcast_to(points, (*angles.shape, 3)).copy()
    turned[..., first], turned[..., second] = a * cosine - b * sine, a * sine + b * cosine
    return turned
