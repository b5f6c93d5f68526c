"""What keeps a garment of `drape` on its body: pins, and attraction to a moving input."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim import cmds
from dgsim.base.errors import DgsimError
from dgsim.base.wording import some
from dgsim.cli.terminal import tell
from dgsim.cmds.resolve import find_body, find_geometry
from dgsim.cmds.shapes import animator_of
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.painted import CHANNELS, color_channel, group_names

_ATTRACTION = 0.4  # holds a garment on through quick moves, and still lets a hem swing
_NEVER_AFTER_CONTACT = 100  # a collideLastThreshold above any attraction
_TOP, _TOP_SHARE = "top", 0.05  # of the garment's height


def pin_garments(cloths: Sequence[str], names: Sequence[str]) -> list[str]:
    """Each name pins every garment that has it. Returns those that are pinned."""
    meshes, pinned = {cloth: find_geometry(cloth).mesh for cloth in cloths}, []
    for name in names:
        having = [cloth for cloth, mesh in meshes.items() if _makes_group(cloth, mesh, name)]
        if not having:
            known = [it for mesh in meshes.values() for it in (*group_names(mesh), *mesh.topology.color_sets)]
            choices = some([f"'{it}'" for it in dict.fromkeys([_TOP, *known])], 20)
            raise DgsimError(f"--pin: no garment has a vertex group or colour set '{name}'; use {choices}.")
        for cloth in having:
            cmds.pin(cloth, name)
        pinned += having
    return pinned


def _makes_group(cloth: str, mesh: Mesh, name: str) -> bool:
    if name in group_names(mesh):
        return True
    color_set, _, channel = (name, ".", "R") if name in mesh.topology.color_sets else name.rpartition(".")
    if color_set in mesh.topology.color_sets and channel.upper() in CHANNELS:
        weights = color_channel(mesh, color_set, CHANNELS.index(channel.upper())).clip(0, 1)
    elif name == _TOP:
        heights = mesh.points[:, 1]
        weights = 1.0 * (heights >= heights.max() - _TOP_SHARE * np.ptp(heights))
    else:
        return False
    cmds.setVertexGroup(cloth, name, weights=weights)
    return True


def hold(cloth: str, colliders: list[str], *, is_pinned: bool, follows: bool) -> None:
    """A garment with no motion of its own, as from skinning, takes the body's."""
    has_motion = animator_of(find_geometry(cloth).input_shape) is not None
    if has_motion and not (is_pinned or follows):
        tell(f"{cloth} is animated in its file, which moves it only with --pin or --follow.")
    if not has_motion and (is_pinned or follows):
        cmds.wrap(cloth, colliders, smoothness=2, rigidSize=0)
    if follows:
        body = find_body(cloth)
        body["inputMeshAttract"] = body["inputMeshAttract"].get() or _ATTRACTION
        body["collideLastThreshold"] = _NEVER_AFTER_CONTACT
