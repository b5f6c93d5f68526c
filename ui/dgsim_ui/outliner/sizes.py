"""How large a mesh is, in metres."""

from __future__ import annotations

import numpy as np

from dgsim.cmds.bodies import nucleus_of
from dgsim.cmds.resolve import find_geometry
from dgsim.graph import Node
from dgsim.nodes.nucleus import Nucleus
from dgsim_ui.session import Session


def scene_scale(session: Session) -> float:
    """The metres in a unit as the physics has them, or where nuclei disagree as the scene has."""
    nuclei = (node for node in session.graph.nodes if isinstance(node, Nucleus))
    scales = {session.read(node["spaceScale"]).value for node in nuclei}
    return (len(scales) == 1 and scales.pop()) or session.graph.settings.metres_per_unit


def size_texts(session: Session, shape: Node, usual_scale: float, *, is_wide: bool) -> tuple[str, str]:
    """For the row and its tooltip. A narrow row has room for the longest side alone."""
    geometry = find_geometry(shape)
    mesh = session.read_nearest(shape["worldMesh"][0]).value
    if mesh is None:
        mesh = session.read(geometry.input_shape["worldMesh"][0]).value
    if mesh is None or not len(mesh.points):
        return "", ""
    nucleus = geometry.body and nucleus_of(geometry.body)
    metres = (nucleus and session.read(nucleus["spaceScale"]).value) or usual_scale
    sides = np.ptp(np.ascontiguousarray(mesh.points.T), axis=1) * metres
    box = " × ".join(map(_number, sides)) + " m"
    parts, noun = (mesh.topology.cyclic, "curves") if mesh.is_curves else (mesh.topology.counts, "faces")
    tip = f"{box}\n{len(mesh.points):,} vertices, {len(parts):,} {noun}"
    tip = f"{box}\n{len(mesh.points):,} particles" if mesh.is_particles else tip
    return box if is_wide else f"{_number(sides.max())} m", tip


def _number(metres: float) -> str:
    if 1e-6 < metres < 0.01:
        return f"{metres:.2g}"
    return f"{metres:.2f}" if metres < 100 else f"{metres:.0f}"
