"""The command that makes dynamic colliders."""

from __future__ import annotations

from typing import Any

from dgsim.cmds.bodies import Recipe, make_bodies
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_nodes
from dgsim.nodes.nucleus.dynamic_collider import measured

_THICKNESS_PER_SIZE = 0.05  # of the side of a cube with its volume
_SETTINGS = {"trappedCheck": True, "crossoverPush": 1, "friction": 0.5}
_RECIPE = Recipe("nDynamicCollider", _SETTINGS, thickest=0.002, output_name="outputCollider#")


@command(n="name", m="mass", d="density")
def nDynamicCollider(
    mesh: Any = None, name: str | None = None, mass: float | None = None, density: float | None = None
) -> Any:
    """Make a closed mesh a rigid body on the active nucleus, and return its shape.

    `mass` is in kg, and replaces `density`, which is 500 kg/m^3 unless it is given. With no mesh, this acts
    on the selection. Several meshes give a list.
    """
    made = make_bodies(_RECIPE, mesh, name)
    for body in find_nodes([made]):
        size = measured(body["startState"].get().mesh, str(body)).volume ** (1 / 3)
        (nucleus,) = (plug.node for plug in body["startState"].destinations)
        # However finely it is modelled, a thin skin would only ask for more substeps.
        thickness = min(_THICKNESS_PER_SIZE * size, _RECIPE.thickest / nucleus["spaceScale"].get())
        lengths = {attribute: times * thickness for attribute, times in _RECIPE.lengths.items()}
        for attribute, value in {**lengths, "mass": mass, "density": density}.items():
            if value is not None:
                body[attribute] = value
    return made
