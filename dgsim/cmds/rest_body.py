"""Finding each mesh of a character in a rest body, which is a file or objects in the scene."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.current import scene
from dgsim.cmds.exchange import importGeometry
from dgsim.cmds.resolve import find_geometry, find_nodes
from dgsim.cmds.shapes import animator_of
from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.graph import Node, Plug

_MOST_DISTORTION = 0.25  # no pose changes the length of every other edge by more, beyond a common scale


@attrs.frozen(eq=False)
class RestShape:
    name: str
    points: np.ndarray
    source: Plug | None = None  # if it is in the scene, and so may still be edited


def rest_shapes(rest_body: Any, frame: float, units: str | None, up_axis: str | None) -> list[RestShape]:
    if not _is_file(rest_body):
        shapes = [find_geometry(node).input_shape for node in find_nodes([rest_body])]
        plugs = [shape["worldMesh"].single for shape in shapes]
        return [RestShape(_name(plug.node), plug.get(frame).points, plug) for plug in plugs]
    graph = scene()
    known, selection = set(graph.nodes), list(graph.selection)
    shapes = [find_geometry(name).input_shape for name in importGeometry(rest_body, None, units, up_axis)]
    found = [RestShape(_name(shape), _unposed(shape)) for shape in shapes]
    graph.delete([node for node in graph.nodes if node not in known])
    graph.selection = selection
    return found


def _is_file(name: Any) -> bool:
    """No object's name has a dot or a slash."""
    return isinstance(name, os.PathLike) or (isinstance(name, str) and not set(name).isdisjoint("./\\"))


def _name(shape: Node) -> str:
    """Without the number that a second import adds."""
    return (shape.parent or shape).name.rstrip("0123456789")


def _unposed(shape: Node) -> np.ndarray:
    """The bind pose, or else the first sample."""
    from dgsim.geometry.joint_blend import has_bind_pose  # loads scipy

    animator = animator_of(shape)
    if animator is None:
        return shape["inMesh"].get().points
    clip = animator["clip"].get()
    return clip.skin.points if has_bind_pose(clip.skin) else clip.samples[0]


def matched(rests: Sequence[RestShape], shapes: Sequence[Node], frame: float) -> dict[Node, RestShape]:
    """By the number of vertices and the lengths of edges, and among equals by name and then by order.

    One rest shape may also hold all the shapes' vertices, end to end.
    """
    meshes: dict[Node, Mesh] = {shape: shape["worldMesh"].get(frame) for shape in shapes}
    counts = [len(mesh.points) for mesh in meshes.values()]
    if len(rests) == 1 and len(shapes) > 1 and len(rests[0].points) == sum(counts):
        rests = [RestShape("", points) for points in np.split(rests[0].points, np.cumsum(counts[:-1]))]
    free, found = list(rests), {}
    for needs_name in (True, False):
        for shape, mesh in meshes.items():
            named = (rest for rest in free if rest.name == _name(shape) or not needs_name)
            if shape not in found and (rest := next((r for r in named if _is_pose(r.points, mesh)), None)):
                found[shape] = rest
                free.remove(rest)
    return found


def _is_pose(points: np.ndarray, mesh: Mesh) -> bool:
    if len(points) != len(mesh.points):
        return False
    before, after = (lengths_of(own.astype(float), mesh.topology.lines) for own in (points, mesh.points))
    changes = np.log((after / np.where(before > 0, before, np.nan))[(before > 0) & (after > 0)])
    return len(changes) > 0 and np.median(np.abs(changes - np.median(changes))) < _MOST_DISTORTION


def no_match(rest_body: Any, rests: Sequence[RestShape], body: Node) -> DgsimError:
    source = Path(rest_body) if _is_file(rest_body) else "preRoll: restBody"
    count, held = len(body["inMesh"].get().points), [len(rest.points) for rest in rests]
    fault = (
        "its vertices are not in the order of those"
        if count in held
        else f"it has {' + '.join(f'{each:,}' for each in held)} vertices, not the {count:,}"
    )
    return DgsimError(f"{source}: {fault} of {body.parent or body}; give the same mesh in its rest pose.")


def give_rest(plug: Plug, rest: RestShape) -> None:
    if plug.source:
        plug.disconnect()
    if rest.source:
        rest.source.connect(plug)
    else:
        plug.set(Mesh(rest.points, Topology((), ())))
