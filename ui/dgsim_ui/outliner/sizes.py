"""How large a mesh is, in metres."""

from __future__ import annotations

import numpy as np

from dgsim.cmds.bodies import nucleus_of
from dgsim.cmds.resolve import find_geometry
from dgsim.graph import Node
from dgsim_ui.session import Session


def size_texts(session: Session, shape: Node, *, is_wide: bool) -> tuple[str, str]:
    """For the row and its tooltip. A narrow row has room for the longest side alone."""
    geometry = find_geometry(shape)
    mesh = session.read_nearest(shape["worldMesh"][0]).value
    if mesh is None:
        mesh = session.read(geometry.input_shape["worldMesh"][0]).value
    if mesh is None or not len(mesh.points):
        return "", ""
    # What counts for a body is the size that the physics sees.
    nucleus = geometry.body and nucleus_of(geometry.body)
    scale = session.read(nucleus["spaceScale"]).value if nucleus else None
    metres = scale or session.graph.settings.metres_per_unit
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
