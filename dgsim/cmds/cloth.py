"""Commands that make cloth and colliders, and give cloth its fabric and pins."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.bodies import (
    UNTANGLING,
    WITH_ZONES,
    Recipe,
    deformable_of,
    geometries_of,
    make_bodies,
    names_of,
)
from dgsim.cmds.components import find_vertices, is_component, split_groups
from dgsim.cmds.current import scene
from dgsim.cmds.flags import attribute_flags, command, set_all
from dgsim.cmds.resolve import Geometry, find_body, find_geometry
from dgsim.graph import Node
from dgsim.nodes.nucleus import Fabric, NCloth
from dgsim.nodes.nucleus.fabric_presets import preset_values

_CLOTH = Recipe("nCloth", UNTANGLING, lengths=WITH_ZONES)
_COLLIDER = Recipe(
    "nRigid",
    {"active": False, "selfCollide": False, "trappedCheck": True, "crossoverPush": 1},
    thickest=0.002,
    lengths=WITH_ZONES,
)


@command(n="name")
def nCloth(mesh: Any = None, name: str | None = None) -> Any:
    """Make a mesh cloth on the active nucleus, and return the body's shape, such as `nClothShape1`.

    The mesh's shape is hidden and stays as the input; a new one beside it shows the result. With no mesh,
    this acts on the selection. Several meshes give a list.
    """
    return make_bodies(_CLOTH, mesh, name)


@command(n="name")
def nRigid(mesh: Any = None, name: str | None = None) -> Any:
    """Make a mesh a collider on the active nucleus, and return the body's shape, such as `nRigidShape1`.

    With no mesh, this acts on the selection. Several meshes give a list.
    """
    return make_bodies(_COLLIDER, mesh, name)


@command(p="preset")
def fabric(cloth: Any = None, preset: str | None = None, **attributes: Any) -> Any:
    """Give a cloth a material in real units, or edit the one that it has, and return the fabric node.

    A `preset` such as "silk", "cotton" or "denim" sets every attribute, and `attributes` then set some:
    density [kg/m^2], stretchWarp, stretchWeft and shear [N/m], bend [N m] and stretchLimit. With no cloth,
    this acts on the selection. Several cloths each get their own, and give a list.
    """
    values = {} if preset is None else preset_values(preset)
    values |= attribute_flags("fabric", attributes, Fabric, others=["preset"])
    fabrics = [_own_fabric(cloth_of(geometry)) for geometry in geometries_of(cloth, "fabric")]
    for node in fabrics:
        set_all(node, values)
    return names_of(fabrics)


@command(s="strength", n="name")
def pin(body: Any = None, vertices: Any = None, strength: float = 1, name: str | None = None) -> str:
    """Make vertices follow the input mesh, exactly at `strength` 1 and softly below. Returns the pin node.

    `vertices` are indices, a mask, components or vertex groups, whose weights scale `strength`. Components
    may also come alone, as in `pin("flag.vtx[0:9]")`, and with neither argument the selection is pinned.
    """
    if vertices is None:
        body, vertices = _vertices_meant(body)
    geometries = geometries_of(body, "pin")
    if len(geometries) > 1:
        raise DgsimError("pin: several meshes are named or selected; pin one at a time.")
    cloth, (groups, others) = deformable_of(geometries[0]), split_groups(vertices, geometries[0])
    indices = find_vertices(others, geometries[0])
    if not (len(indices) or any(len(geometries[0].group(group).vertices) for group in groups)):
        raise DgsimError(f"pin: no vertices of {geometries[0].transform} are given; give at least one.")
    node = scene().create("pin", name)
    node["vertices"], node["strength"] = indices, strength
    for index, group in enumerate(groups):
        node["vertexGroups"][index] = group
    node["outPin"].connect(cloth["pins"].next_element())
    return str(node)


@command()
def removeNCloth(mesh: Any = None) -> None:
    """Delete a cloth's or a collider's body, with its fabric and pins, and show the input mesh again.

    With no mesh, this acts on the selection. `delete` on the body instead keeps the shape that it has now.
    """
    for geometry in geometries_of(mesh, "removeNCloth"):
        body = find_body(geometry.visible_shape)
        doomed = [body.parent if body.parent and len(body.parent.children) == 1 else body]
        if geometry.visible_shape is not geometry.input_shape:
            doomed.append(geometry.visible_shape)
            geometry.input_shape["intermediateObject"] = False
        scene().delete(doomed)


def cloth_of(geometry: Geometry) -> Node:
    if geometry.body is None:
        raise DgsimError(f"{geometry.transform} is not cloth; call nCloth on it first.")
    if not isinstance(geometry.body, NCloth):
        raise DgsimError(f"{geometry.transform} is not cloth but {geometry.body}; give a cloth.")
    return geometry.body


def _own_fabric(cloth: Node) -> Node:
    """A fabric that other cloth shares is copied, so that an edit changes only this one."""
    source = cloth["fabric"].source
    if source and isinstance(source.node, Fabric) and len(source.destinations) == 1:
        return source.node
    node = scene().create("fabric")
    set_all(node, cloth["fabric"].get() or {})
    node["outFabric"].connect(cloth["fabric"], force=True)
    return node


def _vertices_meant(given: Any) -> tuple[Any, Any]:
    """The mesh and the vertices, from components alone or from the selection."""
    listed = given if isinstance(given, list | tuple) else [given]
    if listed and all(map(is_component, listed)):
        return listed[0].partition(".")[0], listed
    items = [item for item in scene().selection if item.vertices is not None]
    if given is not None:
        wanted = find_geometry(given).input_shape
        items = [item for item in items if find_geometry(item.node).input_shape is wanted]
    if not items:
        raise DgsimError("pin: no vertices are given or selected; give some, as in pin('flag', [0, 1]).")
    return [item.node for item in items], np.concatenate([item.vertices or () for item in items])
