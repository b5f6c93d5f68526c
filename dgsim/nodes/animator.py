"""History that replaces a mesh's points by samples in time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.skin import Skin
from dgsim.graph import Context, Generic, Node, Plug, Time
from dgsim.nodes.mesh_data import MeshData, PointFrames

_SAME_SAMPLE = 1e-6


@attrs.frozen(eq=False)
class Clip:
    """Evenly spaced samples. One that is in use stays the same array, so its content key is found once."""

    samples: Sequence[np.ndarray]  # read-only float32 [points, 3]
    start: float
    step: float = 1.0
    origin: object = None  # whatever must live as long as the clip
    skin: Skin | None = None  # what makes the samples, in their units and axes, if joints do

    @property
    def end(self) -> float:
        return self.start + self.step * max(len(self.samples) - 1, 0)

    def points(self, time: float) -> np.ndarray:
        """Linear between samples, and held beyond the ends."""
        position = min(max((time - self.start) / self.step, 0), len(self.samples) - 1)
        if abs(position - round(position)) < _SAME_SAMPLE:
            return self.samples[round(position)]
        index = math.floor(position)
        before, after = self.samples[index], self.samples[index + 1]
        return before + (after - before) * np.float32(position - index)


class Animator(Node, type_name="pointAnimator", abstract=True):
    """Moves every point of a mesh. A subclass computes `clip`."""

    is_history = True

    input_geometry = MeshData("ig", doc="The mesh whose polygons, UVs and attributes are kept.")
    time = Time("tim", 1.0, follows_scene=True, doc="The time to read; the scene's, unless it is connected.")
    clip = Generic("clp", affected_by=[], hidden=True, doc="The samples, ready to read.")
    first_frame = Time("ff", affected_by=[clip], doc="The time of the first sample.")
    last_frame = Time("lf", affected_by=[clip], doc="The time of the last sample.")
    output_geometry = MeshData("og", affected_by=[input_geometry, time, clip], doc="The moving mesh.")

    def read_clip(self, context: Context) -> Clip:
        raise NotImplementedError

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is self.clip:
            return self.read_clip(context)
        clip: Clip = context[self.clip]
        if plug.attribute is not self.output_geometry:
            return clip.start if plug.attribute is self.first_frame else clip.end
        mesh = context[self.input_geometry]
        if not clip.samples:
            return mesh
        points = clip.points(context[self.time])
        if len(points) != len(mesh.points):
            raise DgsimError(
                f"{self}: each frame has {len(points)} points, but its mesh has "
                f"{len(mesh.points)}; use animation that was made from this mesh."
            )
        return attrs.evolve(mesh, points=points, sample_step=clip.step)


class PointAnimation(Animator, type_name="pointAnimation"):
    """Plays an array of points that is saved with the scene."""

    frames = PointFrames("frs", affects=[Animator.clip], doc="The points in object space, a sample a frame.")
    start_frame = Time(
        "stf", 1.0, affects=[Animator.clip], section="Timing", doc="The frame of the first sample."
    )

    def read_clip(self, context: Context) -> Clip:
        return Clip(list(context[self.frames]), context[self.start_frame])
