"""The command that leads a character and its garments into a shot."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds import rest_body
from dgsim.cmds.current import scene
from dgsim.cmds.exchange import animation_range
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_geometry, find_nodes, is_body
from dgsim.cmds.shapes import animator_of, hand_over, history_of, pre_roll_mesh_of, unfixed
from dgsim.graph import Node, Plug
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus import Deformable, Nucleus
from dgsim.nodes.nucleus.places import ACTIVE, PASSIVE
from dgsim.nodes.pre_roll import PreRoll
from dgsim.nodes.wrap import Wrap

_SHARED_TIMING = ("firstFrame", "blendFrames", "settleFrames")


@command(f="frames", s="settle", rb="restBody", ff="firstFrame", n="name", rm="remove")
def preRoll(
    body: Any = None,
    garments: Any = None,
    *,
    frames: float | None = None,
    settle: float | None = None,
    restBody: Any = None,
    firstFrame: float | None = None,
    units: str | None = None,
    upAxis: str | None = None,
    name: str | None = None,
    remove: bool = False,
) -> Any:
    """Start the simulation before the shot, from the character's rest pose, and return the preRoll node.

    The character starts at the shot's place, blends to its first pose in `frames` (20), lets the cloth
    `settle` (10), and reaches `firstFrame` moving. The rest pose is the bind pose, or `restBody`: a file,
    with its `units` and `upAxis`, or objects. By default the `body` is every collider that moves, and the
    `garments` are all that are modelled on it. A second call changes the pre-roll, and `remove` takes it off.
    """
    named = _shapes(body)
    nucleus = _nucleus_of([*named, *_shapes(garments)])
    node = _existing(named, nucleus)
    if remove:
        if node is None:
            raise DgsimError(f"preRoll: {named[0].parent if named else nucleus} has no pre-roll to remove.")
        return _remove(node)
    is_new = node is None
    colliders = _inputs(nucleus, PASSIVE)
    node = node or _create(nucleus, named or _with_drivers(colliders), name)
    for attribute, value in zip(_SHARED_TIMING, (firstFrame, frames, settle), strict=True):
        if value is not None:
            (node[attribute].source or node[attribute]).set(value)
    if node["startFrame"].get() == node["firstFrame"].get():
        raise FlagError("preRoll: `frames` and `settle` are both 0; give some, or use `remove`.")
    worn = _shapes(garments) if garments is not None else _inputs(nucleus, ACTIVE)
    if is_new or named or restBody is not None:
        rests = _add_bodies(node, named or _with_drivers(colliders) or worn, restBody, units, upAxis)
    else:
        rests = []
    if garments is None:
        worn += [shape for shape in colliders if _wraps(shape)]
    worn = [shape for shape in _with_targets(worn) if not pre_roll_mesh_of(shape)]
    worn = [shape for shape in worn if not any(shape["worldMesh"].single is rest.source for rest in rests)]
    if is_new or restBody is not None:
        _choose_start(node, worn, prefers_rest=restBody is not None or node["blendFrames"].get() > 0)
    _add_garments(node, worn, rests, are_named=garments is not None)
    if node["approach"].get().jumps:
        warn(
            f"{node}: the character jumps just after frame {node['firstFrame'].get():g}, and would come into "
            "the shot at that speed; start the shot after the jump."
        )
    return str(node)


def _shapes(names: Any) -> list[Node]:
    return list(dict.fromkeys(find_geometry(node).input_shape for node in find_nodes([names])))


def _nucleus_of(shapes: Sequence[Node]) -> Node:
    """That of the first which is simulated, or else the selected one, or else the last in the scene."""
    bodies = [body for shape in shapes if (body := find_geometry(shape).body)]
    own = [plug.node for body in bodies for plug in body["currentState"].destinations]
    for node in (*own, *(item.node for item in scene().selection), *reversed(list(scene().nodes))):
        if isinstance(node, Nucleus):
            return node
    raise DgsimError("preRoll: nothing is simulated yet; make the cloth and the colliders first.")


def _inputs(nucleus: Node, array: str) -> list[Node]:
    bodies = (plug.source.node for plug in nucleus[array] if plug.source)
    return [find_geometry(body).input_shape for body in bodies if is_body(body)]


def _leading(nucleus: Node) -> Node | None:
    source = nucleus["startFrame"].source
    return source.node if source and isinstance(source.node, PreRoll) else None


def _existing(bodies: Sequence[Node], nucleus: Node) -> Node | None:
    if not bodies:
        return _leading(nucleus)
    routes = (mesh["route"].source for shape in bodies if (mesh := pre_roll_mesh_of(shape)))
    return next((route.node for route in routes if route), None)


def _create(nucleus: Node, bodies: Sequence[Node], name: str | None) -> Node:
    """A second character on a nucleus keeps time with the first."""
    node, start = scene().create("preRoll", name), nucleus["startFrame"]
    if leading := _leading(nucleus):
        for attribute in _SHARED_TIMING:
            leading[attribute].connect(node[attribute])
    else:
        node["firstFrame"] = _shot_start(nucleus, bodies)
        node["startFrame"].connect(start, force=True)
    return node


def _shot_start(nucleus: Node, bodies: Sequence[Node]) -> float:
    """A range that ends before the animation starts has not been set yet."""
    settings = scene().settings
    moves = min((span[0] for span in map(animation_range, bodies) if span), default=settings.min_time)
    return max(nucleus["startFrame"].get(), moves if moves > settings.max_time else settings.min_time)


def _remove(node: Node) -> None:
    first, starts = node["firstFrame"].get(), list(node["startFrame"].destinations)
    meshes = [plug.source.node for plug in node["parts"] if plug.source]
    for plug in starts:
        plug.disconnect()
        plug.set(first)
    for mesh in meshes:
        for reader in list(mesh["outputGeometry"].destinations):
            hand_over(mesh["inputGeometry"], reader)
    heirs = [plug.node for plug in node["firstFrame"].destinations if isinstance(plug.node, PreRoll)]
    scene().delete([node, *meshes])
    for plug in starts if heirs else ():
        if isinstance(plug.node, Nucleus):
            heirs[0]["startFrame"].connect(plug)


def _wraps(shape: Node) -> list[Node]:
    return [node for node in history_of(shape) if isinstance(node, Wrap)]


def _with_drivers(shapes: Iterable[Node]) -> list[Node]:
    found = list(dict.fromkeys(shapes))
    for shape in found:  # which grows
        drivers = (plug.source.node for wrap in _wraps(shape) for plug in wrap["baseMesh"] if plug.source)
        found += [driver for driver in drivers if isinstance(driver, MeshShape) and driver not in found]
    return found


def _with_targets(shapes: Sequence[Node]) -> list[Node]:
    """And the plain meshes that their bodies read, such as a custom proxy or a skeleton."""
    nodes, found = [body for shape in shapes if (body := find_geometry(shape).body)], list(shapes)
    for node in nodes:  # which grows
        for plug in node.incoming():
            assert plug.source
            source = plug.source.node
            if isinstance(source, MeshShape):
                if plug.attribute.name != "restShapeMesh" and not find_geometry(source).body:
                    found.append(source)
            elif not (isinstance(source, Nucleus) or is_body(source) or source in nodes):
                nodes.append(source)
    return _with_drivers(found)


def _moves(shape: Node, first: float) -> bool:
    frames = first, first + 1, scene().settings.max_time
    matrices = np.array([shape["worldMatrix"].get(frame) for frame in frames])
    return animator_of(shape) is not None or bool(np.ptp(matrices, axis=0).any())


def _add_bodies(
    node: Node, shapes: Sequence[Node], given: Any, units: str | None, up_axis: str | None
) -> list[rest_body.RestShape]:
    """Those that neither move nor have a rest shape are the set. Returns the rest shapes that are left."""
    first = node["firstFrame"].get()
    shapes = [shape for shape in shapes if not (_wraps(shape) or shape["inMesh"].get().is_curves)]
    shapes = [shape for shape in shapes if _existing([shape], node) in (None, node)]
    if not shapes:
        raise DgsimError("preRoll: there is no character; make its mesh a collider, or give it as `body`.")
    moving = [shape for shape in shapes if _moves(shape, first)]
    rests = [] if given is None else rest_body.rest_shapes(given, first, units, up_axis)
    matches = rest_body.matched(rests, shapes, first)
    if given is not None and not matches:
        raise rest_body.no_match(
            given, rests, max(moving or shapes, key=lambda s: len(s["inMesh"].get().points))
        )
    for shape in list(dict.fromkeys([*matches, *moving])) or shapes:
        mesh = pre_roll_mesh_of(shape) or _insert(node, shape, "body")
        if shape in matches:
            rest_body.give_rest(mesh["restMesh"], matches[shape])
    return rests


def _insert(node: Node, shape: Node, role: str) -> Node:
    """Late in the shape's history, but before fixes and any wrap, which must be bound to what is carried."""
    mesh, wraps, animator = scene().create("preRollMesh"), _wraps(shape), animator_of(shape)
    end: Plug = wraps[-1]["inputGeometry"] if wraps else unfixed(shape)
    hand_over(end, mesh["inputGeometry"])
    mesh["outputGeometry"].connect(end, force=True)
    mesh["role"] = role
    if animator:
        animator["clip"].connect(mesh["clip"])
    if not shape["worldSpaceInput"].get():
        shape["worldMatrix"].connect(mesh["geomMatrix"])
    node["firstFrame"].connect(mesh["firstFrame"])
    part = node["parts"].next_element()
    mesh["outPart"].connect(part)
    assert part.index is not None
    node["routes"][part.index].connect(mesh["route"])
    for wrap in wraps if role == "carried" else ():
        node["startFrame"].connect(wrap["bindFrame"], force=True)
    return mesh


def _modelled(shape: Node, frame: float) -> np.ndarray:
    """Its points in the world, before any wrap."""
    wraps = _wraps(shape)
    if not wraps:
        return shape["worldMesh"].get(frame).points
    matrix = wraps[-1]["geomMatrix"].get(frame)
    return wraps[-1]["inputGeometry"].get(frame).points @ matrix[:3, :3] + matrix[3, :3]


def _is_cloth(shape: Node) -> bool:
    """Or a soft body or strands."""
    return isinstance(find_geometry(shape).body, Deformable)


def _choose_start(node: Node, worn: Sequence[Node], *, prefers_rest: bool) -> None:
    """Sets startPose and restMatrix by where the garments are."""
    from dgsim.geometry.wearing import Wearer  # loads scipy

    first = node["firstFrame"].get()
    node["startPose"] = "rest pose"
    node["restMatrix"].reset()
    approach, body = node["approach"].get(), node["parts"][node["parts"].indices[0]].source
    assert body
    garments = [_modelled(s, first) for s in worn if not animator_of(s) and _is_cloth(s)]
    if not approach.has_rest:
        node["startPose"] = "first frame"
        if prefers_rest:
            warn(
                f"{node}: the character has no bind pose and no rest body is given, so the garments must fit "
                f"it at frame {first:g}. It only waits there and gathers speed."
            )
        return
    # A character may have been bound at the shot's place, or in another unit, or be moved by its transform.
    spaces = [np.eye(4), *approach.other_spaces()]
    spaces += [space @ body.node["geomMatrix"].get(first) for space in spaces]
    wearer = Wearer(approach.rest, approach.triangles)
    fits = [wearer.fit(garments, space) for space in spaces]
    node["restMatrix"] = spaces[fits.index(max(fits))]
    fits_first = Wearer(approach.first, approach.triangles).fit(garments)
    if fits_first > max(fits) or (fits_first == max(fits) > 0 and not prefers_rest):
        node["startPose"] = "first frame"
        if prefers_rest:
            warn(
                f"{node}: the garments fit the character at frame {first:g} and not its rest pose, so that "
                "is not used. It only waits there and gathers speed."
            )


def _add_garments(
    node: Node, worn: Sequence[Node], rests: Sequence[rest_body.RestShape], *, are_named: bool
) -> None:
    from dgsim.geometry.wearing import Wearer  # loads scipy

    first, approach = node["firstFrame"].get(), node["approach"].get()
    at_rest, posed = (Wearer(points, approach.triangles) for points in (approach.rest, approach.first))
    matches = rest_body.matched(rests, list(filter(animator_of, worn)), first)
    for shape in worn:
        points, body, is_still = _modelled(shape, first), find_geometry(shape).body, not animator_of(shape)
        if is_still and at_rest.wears(points):
            _insert(node, shape, "carried")
            _check_carried(shape, body)
        elif posed.wears(points):
            if not _wraps(shape):  # which follows already
                mesh = _insert(node, shape, "follower")
                if shape in matches:
                    rest_body.give_rest(mesh["restMesh"], matches[shape])
        elif are_named and body:
            _insert(node, shape, "carried" if is_still else "follower")
            warn(f"{shape.parent} is far from the character's rest pose; model it on that.")
        elif isinstance(body, Deformable):
            warn(f"{shape.parent} is on neither the character's rest pose nor its first, and is left alone.")


def _check_carried(shape: Node, body: Node | None) -> None:
    if isinstance(body, Deformable) and len(body["startPositions"].get()):
        warn(f"{body} has an initial state, which a pre-roll does not carry; use clearInitialState.")
