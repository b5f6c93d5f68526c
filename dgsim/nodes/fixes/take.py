"""Takes: a cache's approved frames in place of a body's own, and whole caches beside them."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.strides import stride_at
from dgsim.graph import Bool, Context, Float, Graph, Plug, String, Time, is_on
from dgsim.nodes.fixes.base import Filter, for_each_point, shifted
from dgsim.nodes.matrices import transformed
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.playback import CachedMotion, TakeLink
from dgsim.nodes.transform import Transform

_SAME_FRAME = 1e-9
_JUST_AFTER = 1e-7  # frames
_ROUNDING = 4 * np.finfo(np.float32).eps


class Take(Filter, type_name="take"):
    """Shows a cache in place of a body up to a frame, from which the body's solver goes on."""

    default_name = "bodyTake"  # take1 is left for the group of a cache of that name

    enable = Bool("ena", True, section="Take", doc="While off, the body is simulated from its start.")
    resume = Bool(
        "rsm", True, section="Take", doc="While off, the cache plays throughout, and nothing is solved."
    )
    frame = Time(
        "frm", 1, section="Take", applies_if=is_on("resume"), doc="The last frame that is the cache's."
    )
    blend_frames = Float(
        "bfr",
        8,
        min=0,
        soft_max=24,
        unit="frames",
        section="Take",
        applies_if=is_on("resume"),
        doc="Fixes after the solver leave the cache's frames alone. What they would change at its last is "
        "eased in over this many.",
    )
    cached_mesh = MeshData("chm", storable=False, doc="The earlier take, in world space.")
    cache_start = Time("chs", -1e9, hidden=True, doc="The frame of the cache's first sample.")
    cache_end = Time("che", 1e9, hidden=True, doc="The frame of its last.")
    time = Time("tim", 1.0, follows_scene=True, doc="The scene's time.")

    out_take = TakeLink(
        "otk",
        affected_by=[enable, resume, frame, time],
        sampled=[cached_mesh, cache_start, cache_end],
        doc="For the body's take: the cache while it plays.",
    )
    output_geometry = MeshData(
        "og",
        affected_by=[Filter.input_geometry, enable, resume, frame, time],
        sampled=[cached_mesh, blend_frames, Filter.geom_matrix, Filter.world_space_input],
        doc="In world space, so that no transform costs the cache's frames a bit.",
    )
    world_space_output = Bool(
        "wsou", affected_by=[], hidden=True, doc="Always on, for the shape's worldSpaceInput."
    )

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._seam: tuple[int, np.ndarray] | None = None

    def release(self) -> None:
        self._seam = None

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is self.world_space_output:
            return True
        last = float(np.floor(context[self.frame] + _SAME_FRAME)) if context[self.resume] else np.inf
        since = context[self.time] - last
        is_on = context[self.enable] and self["cachedMesh"].source is not None
        is_cached = is_on and since <= _SAME_FRAME
        if plug.attribute is self.out_take:
            return self._motion(context, last, is_last=since >= -_SAME_FRAME) if is_cached else None
        mesh = context[self.input_geometry]
        if is_cached:
            return attrs.evolve(mesh, points=self._fitting(context[self.cached_mesh].points, mesh))
        mesh = self._in_world(mesh, context)
        if not (is_on and since < context[self.blend_frames]):
            return mesh
        share = 1 - since / context[self.blend_frames]
        gaps = self._fitting(self._gaps(context, last), mesh)
        return shifted(mesh, share * share * (3 - 2 * share) * gaps, self)

    def _motion(self, context: Context, last: float, *, is_last: bool) -> CachedMotion:
        mesh, span = context[self.cached_mesh], (context[self.cache_start], context[self.cache_end])
        if span[1] + 1e-6 < last < np.inf:
            raise DgsimError(
                f"{self}.frame is {last:g}, but the cache ends at {span[1]:g}; give no later one."
            )
        if not is_last:
            return CachedMotion(mesh, None)
        stride = stride_at(lambda at: context.at(at)[self.cached_mesh].points, last, span, mesh.sample_step)
        return CachedMotion(mesh, None, stride)

    def _gaps(self, context: Context, last: float) -> np.ndarray:
        """To the cache's last frame, from what the solver's first instant looks like after any fixes."""
        if not (self._seam and self._seam[0] == context.revision):
            cached, after = context.at(last)[self.cached_mesh].points, context.at(last + _JUST_AFTER)
            mesh = self._in_world(after[self.input_geometry], after)
            gaps = np.subtract(self._fitting(cached, mesh), mesh.points, dtype=np.float64)
            self._seam = context.revision, gaps * (np.abs(gaps) > _ROUNDING * np.abs(cached).max())
        return self._seam[1]

    def _fitting(self, rows: np.ndarray, mesh: Mesh) -> np.ndarray:
        return for_each_point(rows, mesh, self["cachedMesh"], "use a cache of this mesh, or removeTake")

    def _in_world(self, mesh: Mesh, context: Context) -> Mesh:
        points = transformed(mesh.points, self.to_world(context), self)
        return mesh if points is mesh.points else mesh.with_points(points)


class TakeGroup(Transform, type_name="takeGroup"):
    """Holds the meshes of a cache. Moving it sets them aside for comparing, but not as targets."""

    label = String("lbl", section="Take", doc="What the viewport calls it; at first its file's name.")
