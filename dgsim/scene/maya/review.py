"""What the user should know of a Maya scene, once it is a graph."""

from __future__ import annotations

from dgsim.base.errors import DgsimError
from dgsim.base.wording import some
from dgsim.graph import Node, Plug
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus import NCloth, Nucleus
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.unknown import FromMaya, StandIn, kept_value, missing_history
from dgsim.scene.maya.bodies import input_shape
from dgsim.scene.maya.draft import Record
from dgsim.scene.maya.report import Report

_FULL_SURFACE = 4


def review(nodes: dict[Record, Node], report: Report) -> None:
    made = list(nodes.values())
    for node in made:
        if isinstance(node, MeshShape) and (lack := missing_history(node["inMesh"])):
            if _is_stored(node):
                report.note(f"{node} is as the file stores it, without its history {lack}.")
            else:
                report.missing_meshes[str(node)] = lack
    bodies = [node for node in made if isinstance(node, NBase) and node["isDynamic"].stored_value]
    report.missing_meshes |= (needed := needed_meshes(made))
    report.needed_meshes = list(needed)
    for body in bodies:
        _check_count(body, report)
    for plug in _held_plugs([node for node in made if isinstance(node, Nucleus)]):
        assert plug.source
        driver = plug.source.node
        kind = driver.maya_type if isinstance(driver, StandIn) else f"its {plug.source.name}"
        report.note(f"{plug.node} is part of the simulation, but {driver} ({kind}) has no effect on it.")
    cloths = [body for body in bodies if isinstance(body, NCloth) and body["selfCollide"].stored_value]
    if names := [str(it) for it in cloths if it["selfCollisionFlag"].stored_value < _FULL_SURFACE]:
        report.note(f"{some(names)} may cross itself, as its selfCollisionFlag is below 4 (Full Surface).")


def needed_meshes(nodes: list[Node]) -> dict[str, str]:
    """By name, the empty inputs of the bodies that take part, and the history that would make each."""
    found = {}
    for body in nodes:
        if isinstance(body, NBase) and body["isDynamic"].stored_value and body["currentState"].destinations:
            shape, lack = input_shape(body), missing_history(body["inputMesh"])
            if lack and not (shape and _is_stored(shape)):
                found[str(shape or body)] = lack
    return found


def _is_stored(shape: Node) -> bool:
    return shape["inMesh"].is_set and len(shape["inMesh"].stored_value.points) > 0


def saved_vertex_count(body: Node) -> int | None:
    """What Maya counted when it saved the scene."""
    count = kept_value(body, "nid") or kept_value(body, "nextId")
    return int(count) if isinstance(count, float) else None


def _check_count(body: Node, report: Report) -> None:
    saved, shape = saved_vertex_count(body), input_shape(body)
    if not saved or shape is None or _follows_solver(shape):
        return
    try:
        count = len(shape["inMesh"].get().points)
    except DgsimError as error:
        report.note(str(error))
        return
    if count and count != saved:
        report.note(
            f"{shape} has {count:,} vertices, but {body} had {saved:,} in Maya, so its maps and constraints "
            "may not fit; supply the mesh with --replace."
        )


def _follows_solver(shape: Node) -> bool:
    """Then reading it would simulate."""
    return any(isinstance(node, NBase) for node in _upstream([shape], with_parents=False))


def _upstream(ends: list[Node], *, with_parents: bool) -> list[Node]:
    found, seen = list(ends), set(ends)
    for node in found:
        inputs = [plug.source for plug in node.incoming() if not isinstance(plug.attribute, FromMaya)]
        sources = [it.node for it in inputs if it and not isinstance(it.attribute, FromMaya)]
        for source in dict.fromkeys([*sources, node.parent] if with_parents else sources):
            if source and source not in seen:
                seen.add(source)
                found.append(source)
    return found


def _held_plugs(solvers: list[Node]) -> list[Plug]:
    """Inputs of a simulation that something unknown would drive. Meshes are reported apart."""
    return [
        plug
        for node in _upstream(solvers, with_parents=True)
        for plug in node.incoming()
        if plug.source and isinstance(plug.source.attribute, FromMaya)
        if not plug.attribute.inert
        and plug.attribute in node.attributes
        and plug.attribute.name not in ("visibility", "inMesh", "inputGeometry")
    ]
