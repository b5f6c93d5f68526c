"""Commands that make, animate and read meshes and curves as arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_geometry
from dgsim.cmds.shapes import create_mesh_shape, insert_animator, select_transform
from dgsim.geometry.build import build_curves, build_mesh, checked_frames


@command(n="name")
def createMesh(
    points: Any,
    faces: Any,
    uvs: Any = None,
    name: str | None = None,
    attributes: Any = None,
    colorSets: Any = None,
) -> str:
    """Make a transform with a mesh, and return the transform.

    `points` is [n, 3], and `faces` has rows of 3 or more indices. `uvs` has a row for each point or for
    each corner. `attributes` and `colorSets` map names to per-point arrays.
    """
    source = f"createMesh of {name}" if name else "createMesh"
    mesh = build_mesh(points, faces, uvs, attributes, colorSets, source=source)
    return select_transform(create_mesh_shape(mesh, name))


@command(n="name")
def createCurves(
    curves: Any,
    cyclic: Any = False,
    name: str | None = None,
    radius: Any = None,
    attributes: Any = None,
    width: Any = None,
) -> str:
    """Make a transform with curves, and return the transform.

    `curves` is a list of [n, 3] polylines, or a [curves, n, 3] array; their points are numbered straight
    through. `cyclic` is one flag, or one for each curve. `radius` multiplies the radius of strands made from
    them; `width` instead gives their diameter in scene units. Each is one number, one for each curve or one
    for each point. `attributes` maps names to per-point arrays.
    """
    source = f"createCurves of {name}" if name else "createCurves"
    built = build_curves(curves, cyclic, radius, width, attributes, source=source)
    return select_transform(create_mesh_shape(built, name))


@command()
def animatePoints(geometry: Any, frames: Any, start: float = 1) -> str:
    """Animate the input points from [frames, n, 3] in object space, and return the animator.

    The first sample is at frame `start`. This replaces earlier animation of the points.
    """
    target = find_geometry(geometry)
    samples = checked_frames(frames, target.point_count, source=f"animatePoints of {target.transform}")
    animator = insert_animator(target.input_shape, "pointAnimation")
    animator["frames"], animator["startFrame"] = samples, start
    return str(animator)


@command(edits=False)
def points(node: Any, tensor: bool = False) -> Any:
    """A copy of the visible world-space points now, float32 [n, 3]; with `tensor`, on the device."""
    copy = find_geometry(node).visible_shape["worldMesh"].get().points.copy()
    if not tensor:
        return copy
    import torch

    from dgsim.gpu.device import torch_device

    return torch.from_numpy(copy).to(torch_device())


@command(edits=False)
def faces(node: Any) -> list[list[int]]:
    """The visible polygons, as lists of point indices."""
    topology = find_geometry(node).visible_shape["inMesh"].get().topology
    counts, starts = topology.counts, topology.face_starts
    if len(np.unique(counts)) == 1:
        return topology.indices.reshape(len(counts), -1).tolist()
    corners = topology.indices.tolist()
    return list(map(corners.__getitem__, map(slice, starts.tolist(), (starts + counts).tolist())))
