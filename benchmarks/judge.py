"""Whether a run is good enough for its time to count.

Crossings are found by ipctk, whose exact test shares no code with any of the simulators.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import ipctk
import numpy as np

from benchmarks.scenes import FPS, Scene

MOST_STRETCH = 0.02  # the 95th percentile over the quads' edges, in the worst frame
MOST_TWIST_STRETCH = 0.05
MOST_SHRINKING = 0.1
MOST_SHEAR, MOST_TWIST_SHEAR = 0.15, 0.3  # as the strain of the quads' diagonals
MOST_PIN_ERROR = MOST_SINKING = 1e-4  # m
MOST_FLOATING = 0.01  # m: how far above its support the cloth may end


@dataclass(frozen=True)
class Verdict:
    stretch: float
    crossed_frames: int
    faults: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join(self.faults) or "passes"


_UNSOUND = Verdict(math.nan, 0, ("not finite, or not whole",))


def judge(name: str, scene: Scene, frames: np.ndarray) -> Verdict:
    """`frames` is [frames + 1, n, 3], of the scene of this name."""
    return judge_so_far(name, scene, frames) if len(frames) == scene.frames + 1 else _UNSOUND


def judge_so_far(name: str, scene: Scene, frames: np.ndarray) -> Verdict:
    """The faults that no later frame could undo."""
    if not np.isfinite(frames).all():
        return _UNSOUND
    along = _strains(scene, frames, scene.edges)
    across = _strains(scene, frames, np.concatenate([scene.quads[:, [0, 2]], scene.quads[:, [1, 3]]]))
    stretch, is_wrung = worst_stretch(scene, frames), name == "twist"
    shear = np.percentile(np.abs(across), 95, axis=1).max()
    crossed = _frames_with_crossings(scene, frames) if scene.self_collide else 0
    path_of_pins = scene.pin_path or (lambda _: scene.points[scene.pins])
    goals = np.array([path_of_pins(frame / FPS) for frame in range(len(frames))])
    faults = {
        "stretches": stretch > (MOST_TWIST_STRETCH if is_wrung else MOST_STRETCH),
        "shrinks": np.percentile(along, 5, axis=1).min() < -MOST_SHRINKING,
        "shears": shear > (MOST_TWIST_SHEAR if is_wrung else MOST_SHEAR),
        "crosses": crossed,
        "goes through the ground": scene.ground and frames[..., 1].min() < -MOST_SINKING,
        "leaves its pins": np.abs(frames[:, scene.pins] - goals).max(initial=0) > MOST_PIN_ERROR,
        "moves wrongly": len(frames) > scene.frames and not _moved_as_it_should(name, frames),
    }
    return Verdict(stretch, crossed, tuple(fault for fault, found in faults.items() if found))


def worst_stretch(scene: Scene, frames: np.ndarray) -> float:
    return float(np.percentile(_strains(scene, frames, scene.edges), 95, axis=1).max())


def _strains(scene: Scene, frames: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    a, b = pairs.T
    rest = np.linalg.norm(scene.points[a] - scene.points[b], axis=1)
    return np.linalg.norm(frames[:, a] - frames[:, b], axis=2) / rest - 1


def _frames_with_crossings(scene: Scene, frames: np.ndarray) -> int:
    extra, triangles = np.zeros((0, 3)), scene.triangles
    if scene.collider:
        extra = scene.collider[0]
        triangles = np.concatenate([triangles, scene.collider[1] + len(scene.points)])
    mesh = ipctk.CollisionMesh(np.concatenate([scene.points, extra]), ipctk.edges(triangles), triangles)
    return sum(ipctk.has_intersections(mesh, np.concatenate([points, extra])) for points in frames)


def _moved_as_it_should(name: str, frames: np.ndarray) -> bool:
    """Rules out cloth that passes by standing still, creeping, sliding off or being damped."""
    height = frames[..., 1]
    if not 0.028 < np.median(height[0] - height[2]) < 0.044:  # free fall is 0.034 m
        return False
    if name == "hang":  # the free edge falls 0.545 m in 8 frames, and the sheet swings back up
        return height[8].min() < 1.5 - 0.48 and height.min() < 0.6 and height[16:].mean(1).max() > 1.3
    if name in ("drape", "statue"):
        return 0.5 <= height[-1].max() < 0.55 and height[-1].min() < MOST_FLOATING
    if name == "pile":  # the top edge falls freely at first
        return height[8].max() < 1.1 - 0.45 and height[-1].max() < 0.15
    waist = frames[-1, np.abs(frames[0, :, 0]) < 0.1, 1:]
    return np.linalg.norm(waist - waist.mean(0), axis=1).max() < 0.14
