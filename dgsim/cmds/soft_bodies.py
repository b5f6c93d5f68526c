"""Commands that make soft bodies, and give them skeletons."""

from __future__ import annotations

from typing import Any

from dgsim.cmds.bodies import UNTANGLING, Recipe, make_bodies
from dgsim.cmds.flags import command

_SOFT_BODY = Recipe("nSoftBody", UNTANGLING, thickest=0.002, output_name="outputSoftBody#")


@command(n="name")
def nSoftBody(mesh: Any = None, name: str | None = None) -> Any:
    """Make a closed mesh a soft body on the active nucleus, and return its shape, such as `nSoftBodyShape1`.

    With no mesh, this acts on the selection. Several meshes give a list.
    """
    return make_bodies(_SOFT_BODY, mesh, name)
