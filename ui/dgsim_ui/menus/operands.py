"""From the selection to a command's arguments, by name. Each says what to select if it does not suit."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

import numpy as np

from dgsim import DgsimError
from dgsim.cmds.maya_constraints import selected_sides
from dgsim.cmds.resolve import Geometry, find_geometry
from dgsim.graph import Node, Selected
from dgsim.nodes.curves import CurvesShape
from dgsim.nodes.forces.base import Force
from dgsim.nodes.nucleus import Deformable, NCloth, Nucleus
from dgsim.nodes.particles import NParticle, PointEmitter
from dgsim_ui.menus.item import Operands
from dgsim_ui.session import Session


def need(condition: object, wanted: str) -> None:
    if not condition:
        raise DgsimError(f"Select {wanted}.")


def selected_nodes(session: Session, kind: type[Node] = Node) -> list[Node]:
    whole = (item.node for item in session.graph.selection if item.vertices is None)
    return [node for node in whole if isinstance(node, kind)]


def selected_geometry(session: Session) -> dict[Geometry, list[Selected]]:
    """Each mesh of which anything is selected, in the order of selecting."""
    found: dict[Geometry, list[Selected]] = {}
    for item in session.graph.selection:
        with contextlib.suppress(DgsimError):  # it has no mesh
            found.setdefault(find_geometry(item.node), []).append(item)
    return found


def components(owner: Node, vertices: Sequence[int] | np.ndarray) -> list[str]:
    indices = np.asarray(vertices)
    breaks = np.flatnonzero(np.diff(indices) != 1)
    runs = zip(indices[np.r_[0, breaks + 1]], indices[np.r_[breaks, -1]], strict=True)
    return [f"{owner}.vtx[{first}{f':{last}' if last > first else ''}]" for first, last in runs]


def _parts(geometry: Geometry, items: list[Selected]) -> list[str]:
    """The selected vertices, even if their object is selected too; or else the object."""
    chosen = [item.vertices for item in items if item.vertices]
    return components(geometry.transform, np.concatenate(chosen)) if chosen else [str(geometry.transform)]


def _one_or_list(found: Sequence[object]) -> object:
    return found[0] if len(found) == 1 else list(found)


def _cloth_geometry(session: Session, kind: type[Node] = Deformable) -> dict[Geometry, list[Selected]]:
    """Soft bodies and strands count as cloth, unless `kind` says otherwise."""
    return {g: items for g, items in selected_geometry(session).items() if isinstance(g.body, kind)}


def objects(session: Session) -> Operands:
    nodes = selected_nodes(session)
    need(nodes, "whole objects, not vertices" if session.graph.selection else "one or more objects")
    return tuple(nodes)


def object_list(session: Session) -> Operands:
    return (_one_or_list(objects(session)),)


def one_object(session: Session) -> Operands:
    need(len(nodes := selected_nodes(session)) == 1, "one object")
    return (nodes[0],)


def children_and_parent(session: Session) -> Operands:
    need(len(nodes := selected_nodes(session)) > 1, "the children, and then the parent")
    return tuple(nodes)


def nuclei(session: Session) -> Operands:
    return tuple(selected_nodes(session, Nucleus))


def meshes(session: Session) -> Operands:
    need(found := [geometry.transform for geometry in selected_geometry(session)], "one or more meshes")
    return (_one_or_list(found),)


def plain_meshes(session: Session) -> Operands:
    for geometry in selected_geometry(session):
        need(not geometry.body, f"meshes that are not simulated yet; {geometry.transform} is {geometry.body}")
    return meshes(session)


def plain_curves(session: Session) -> Operands:
    found = selected_geometry(session)
    need(
        found and all(isinstance(g.input_shape, CurvesShape) for g in found), "curves, as from Create > Rope"
    )
    return plain_meshes(session)


def character_and_garments(session: Session) -> Operands:
    """Whichever is not selected is left to the command to find."""
    found = selected_geometry(session)
    garments = [geometry.transform for geometry in _cloth_geometry(session)]
    body = [geometry.transform for geometry in found if geometry.transform not in garments]
    return (body or None, garments) if garments else (body,) if body else ()


def scalp(session: Session) -> Operands:
    need(len(found := list(selected_geometry(session).items())) == 1, "one mesh, or some of its vertices")
    return (_one_or_list(_parts(*found[0])),)


def one_mesh(session: Session) -> Operands:
    need(len(found := list(selected_geometry(session))) == 1, "one mesh")
    return (found[0].transform,)


def source_and_target(session: Session) -> Operands:
    need(len(found := list(selected_geometry(session))) == 2, "the source mesh, and then the target")
    return tuple(geometry.transform for geometry in found)


def followers_and_driver(session: Session) -> Operands:
    found = [geometry.transform for geometry in selected_geometry(session)]
    need(len(found) > 1, "the meshes that are to follow, and then their driver")
    return _one_or_list(found[:-1]), found[-1]


def bodies(session: Session) -> Operands:
    need(found := [g.transform for g in selected_geometry(session) if g.body], "a cloth or a collider")
    return (_one_or_list(found),)


def one_body(session: Session) -> Operands:
    found = [geometry.transform for geometry in selected_geometry(session) if geometry.body]
    need(len(found) == 1, "one cloth or collider")
    return (found[0],)


def cloths(session: Session) -> Operands:
    need(found := [g.transform for g in _cloth_geometry(session, NCloth)], "one or more cloths")
    return (_one_or_list(found),)


def deformables(session: Session) -> Operands:
    need(found := [g.body for g in _cloth_geometry(session)], "one or more cloths, soft bodies or strands")
    return (_one_or_list(found),)


def pyro(session: Session) -> Operands:
    """The selected one, or that of the selected source, or else the only one."""
    chosen = [below for node in selected_nodes(session) for below in (node, *node.children)]
    chosen += [end.node for node in chosen if node.type_name == "pyroSource" for _, end in node.outgoing()]
    for nodes in (chosen, session.graph.nodes):
        if found := {node for node in nodes if node.type_name == "pyro"}:
            break
    need(len(found) == 1, "one pyro, as from Smoke > Create Pyro")
    return tuple(found)


def meeting_smoke(session: Session) -> Operands:
    found = [g.body for g in selected_geometry(session) if g.body and "pyroInteraction" in g.body]
    need(found, "one or more cloths, soft bodies, strands or colliders")
    return (_one_or_list(found),)


def any_deformables(session: Session) -> Operands:
    found = [geometry.transform for geometry in _cloth_geometry(session)]
    return (_one_or_list(found),) if found else ()


def body_and_target(session: Session) -> Operands:
    found = list(selected_geometry(session))
    need(len(found) == 2 and isinstance(found[0].body, Deformable), "a cloth, and then another take of it")
    return tuple(geometry.transform for geometry in found)


def emitter(session: Session) -> Operands:
    waiting = [n for n in selected_nodes(session) if any("triggerEvent" in own for own in (n, *n.children))]
    need(len(waiting) == 1, "one emitter")
    return (waiting[0],)


def targets_and_base(session: Session) -> Operands:
    need(len(found := list(selected_geometry(session))) > 1, "the targets, and then the mesh to change")
    return tuple(geometry.transform for geometry in found)


def mesh_and_obstacles(session: Session) -> Operands:
    found = [geometry.transform for geometry in selected_geometry(session)]
    need(found, "a mesh, and then what to push it out of, if not all colliders")
    return (found[0], _one_or_list(found[1:])) if found[1:] else (found[0],)


def surface_bodies(session: Session) -> Operands:
    found = [g.body for g in selected_geometry(session) if g.body and "simulationResolution" in g.body]
    need(found, "one or more cloths or soft bodies")
    return (_one_or_list(found),)


def body_and_proxy(session: Session) -> Operands:
    found = list(selected_geometry(session))
    need(len(found) == 2 and found[0].body, "a cloth or a soft body, and then the coarse mesh")
    return tuple(geometry.transform for geometry in found)


def flesh_and_bones(session: Session) -> Operands:
    found = list(selected_geometry(session))
    need(len(found) > 1 and found[0].body, "a soft body, and then the curves or meshes inside it")
    return found[0].transform, _one_or_list([geometry.transform for geometry in found[1:]])


def cloths_or_nuclei(session: Session) -> Operands:
    found = [*nuclei(session), *(geometry.transform for geometry in _cloth_geometry(session))]
    need(found, "one or more cloths, or a nucleus")
    return (_one_or_list(found),)


def any_cloth_parts(session: Session) -> list[str]:
    return [name for found in _cloth_geometry(session).items() for name in _parts(*found)]


def cloth_parts(session: Session) -> Operands:
    need(names := any_cloth_parts(session), "a cloth, or some of its vertices")
    return (_one_or_list(names),)


def cloth_parts_or_nucleus(session: Session) -> Operands:
    return nuclei(session)[-1:] or cloth_parts(session)


def cloth_vertices(session: Session) -> Operands:
    found = [(g, items) for g, items in _cloth_geometry(session).items() if any(i.vertices for i in items)]
    need(len(found) == 1, "some vertices of one cloth")
    return found[0][0].transform, _parts(*found[0])


def mesh_vertices(session: Session) -> Operands:
    found = [(g, items) for g, items in selected_geometry(session).items() if any(i.vertices for i in items)]
    need(len(found) == 1, "some vertices of one mesh")
    return found[0][0].transform, _parts(*found[0])


def any_particles(session: Session) -> list[str]:
    return [str(g.transform) for g in selected_geometry(session) if isinstance(g.visible_shape, NParticle)]


def emitting_mesh(session: Session) -> Operands:
    found = [g.transform for g in selected_geometry(session) if not isinstance(g.visible_shape, NParticle)]
    need(len(found) == 1, "one mesh")
    return (found[0],)


def emitters_and_particles(session: Session) -> Operands:
    emitters, names = selected_nodes(session, PointEmitter), any_particles(session)
    need(emitters and names, "an emitter, and the particles")
    return emitters, names


def forces_and_cloth(session: Session) -> Operands:
    forces, names = selected_nodes(session, Force), any_cloth_parts(session) + any_particles(session)
    need(forces and names, "a force or a field, and the cloth or its vertices")
    return forces, names


def one_of(type_name: str, noun: str, session: Session) -> Operands:
    """The selected node of a type, or else the only one in the scene."""
    for nodes in (selected_nodes(session), session.graph.nodes):
        if found := [node for node in nodes if node.type_name == type_name]:
            break
    need(len(found) == 1, f"one {noun}")
    return (found[0],)


def one_of_and_cloth(type_name: str, noun: str, session: Session) -> Operands:
    return *one_of(type_name, noun, session), *cloth_parts(session)


def maya_sides(kind: str, session: Session) -> Operands:
    need(selected_geometry(session), "a cloth or its vertices, and then anything to constrain it to")
    second = selected_sides(kind)[1]
    names = [
        name
        for item in session.graph.selection
        if not isinstance(item.node, Nucleus)
        for name in (components(item.node, item.vertices) if item.vertices else [str(item.node)])
    ]
    first = _one_or_list([name for name in names if name not in second])
    return (first, *second)


def two_sides(session: Session) -> Operands:
    """Those of two meshes, or two runs of vertices on one."""
    found = selected_geometry(session)
    sides = [_parts(geometry, items) for geometry, items in found.items()]
    if len(found) == 1:
        sides = _runs(session, *next(iter(found.items())))
    need(len(sides) == 2, "two sides: a cloth's vertices and then the other mesh's, or two separate runs")
    return tuple(map(_one_or_list, sides))


def _runs(session: Session, geometry: Geometry, items: list[Selected]) -> list[list[str]]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    reading = session.read_nearest(geometry.input_shape["inMesh"])
    if not reading.has_value:
        return []
    count = len(reading.value.points)
    is_chosen = np.isin(np.arange(count), np.concatenate([item.vertices or () for item in items]))
    sides = reading.value.topology.lines
    starts, ends = sides[is_chosen[sides].all(1)].T
    labels = connected_components(coo_array((np.ones(len(starts)), (starts, ends)), (count, count)))[1]
    runs = np.unique(labels[is_chosen])[:3]
    return [components(geometry.transform, np.flatnonzero(labels == run)) for run in runs]
