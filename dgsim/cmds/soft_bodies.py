"""Commands that make soft bodies, and give them skeletons."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.bodies import UNTANGLING, WITH_ZONES, Recipe, geometries_of, make_bodies
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_nodes
from dgsim.graph import Node
from dgsim.nodes.nucleus import NSoftBody, soft_skeleton
from dgsim.nodes.nucleus.soft_body import planned_lumps, suited_resolution
from dgsim.nodes.nucleus.soft_material import lattice_of

_THICKNESS_PER_CELL = 0.15
_SOFT_BODY = Recipe(
    "nSoftBody", UNTANGLING, thickest=0.002, lengths=WITH_ZONES, output_name="outputSoftBody#"
)


@command(n="name", vr="volumeResolution")
def nSoftBody(mesh: Any = None, name: str | None = None, volumeResolution: int | None = None) -> Any:
    """Make a closed mesh a soft body on the active nucleus, and return its shape, such as `nSoftBodyShape1`.

    `volumeResolution` is 10 unless it is given, or up to 24 for a slender shape that is no box. With no mesh,
    this acts on the selection. Several meshes give a list.
    """
    made = make_bodies(_SOFT_BODY, mesh, name)
    for body in find_nodes([made]):
        if volumeResolution is not None:
            body["volumeResolution"] = volumeResolution
        lumps = planned_lumps(body["startState"].get(), str(body))
        if volumeResolution is None:
            body["volumeResolution"] = suited_resolution(lumps)
        _thicken(body, max(lump.size.max() for lump in lumps) / body["volumeResolution"].get())
    return made


def _thicken(body: Node, cell: float) -> None:
    """It is the lattice that collides, so a finely modelled surface is no reason to be thin."""
    (nucleus,) = (plug.node for plug in body["startState"].destinations)
    thickness = min(_THICKNESS_PER_CELL * cell, _SOFT_BODY.thickest / nucleus["spaceScale"].get())
    if thickness > body["thickness"].get():
        for attribute, times in _SOFT_BODY.lengths.items():
            body[attribute] = times * thickness


@command(s="strength", r="radius")
def addSkeleton(
    body: Any = None, bones: Any = None, strength: float | None = None, radius: float | None = None
) -> None:
    """Let curves or meshes that are inside a soft body at its start carry its flesh as they are animated.

    `strength` and `radius` set the body's skeletonStrength and skeletonRadius. With no arguments, select the
    body and then the bones.
    """
    if body is None and bones is not None:
        raise FlagError("addSkeleton: `bones` are given but no body; give the soft body first.")
    first, *others = geometries_of(body, "addSkeleton")
    others += [] if bones is None else geometries_of(bones, "addSkeleton")
    if not isinstance(node := first.body, NSoftBody):
        raise DgsimError(f"addSkeleton: {first.transform} is not a soft body; call nSoftBody on it first.")
    if not others:
        raise DgsimError("addSkeleton: no bones are given; give or select curves or a mesh after the body.")
    connected = [element.source for element in node["skeleton"]]
    for geometry in others:
        # A collider is its input, but what is solved cannot also lead.
        if geometry.visible_shape is not geometry.input_shape:
            raise DgsimError(
                f"addSkeleton: {geometry.transform} is simulated itself, as {geometry.body}; give animated "
                "curves or a plain mesh."
            )
        if (source := geometry.input_shape["worldMesh"]) not in connected:
            source.connect(node["skeleton"].next_element())
    for attribute, value in (("skeletonStrength", strength), ("skeletonRadius", radius)):
        if value is not None:
            node[attribute] = value
    start = node["startState"].get()
    soft_skeleton.bound(lattice_of(NSoftBody.proxy(start, str(node))), start, str(node))  # to fail here
