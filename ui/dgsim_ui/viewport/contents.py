"""Reading what is on show from the scene."""

from __future__ import annotations

import contextlib
from collections.abc import Collection

import attrs
import numpy as np

from dgsim import DgsimError
from dgsim.cmds.resolve import find_geometry
from dgsim.cmds.volume_files import is_volume
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.volume import Volume
from dgsim.graph import Node, Plug
from dgsim.nodes.fixes import TakeGroup
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus import Deformable
from dgsim.nodes.transform import Transform
from dgsim_ui.session import Reading, Session
from dgsim_ui.viewport.drawn import Drawn, Structure, owners_of


@attrs.frozen(eq=False)
class Failure:
    node: Node
    text: str
    position: np.ndarray


@attrs.define(eq=False)
class Contents:
    drawn: list[Drawn] = attrs.Factory(list)
    volumes: dict[Node, Volume] = attrs.Factory(dict)  # by shape
    locators: list[tuple[Node, np.ndarray]] = attrs.Factory(list)
    failures: list[Failure] = attrs.Factory(list)
    lagging_frame: float | None = None  # what cloth shows while it catches up
    is_waiting: bool = False  # some cloth has no simulated frame to show yet
    is_preview: bool = False
    is_isolated: bool = False

    @property
    def is_final(self) -> bool:
        """Whether simulating more can change nothing in it."""
        return self.lagging_frame is None and not (self.is_waiting or self.is_preview or self.failures)


def read_contents(
    session: Session, isolated: Collection[Node] | None, before: Contents, painted: Node | None = None
) -> Contents:
    """What has not changed since `before` stays the same object, and so is not sent to OpenGL again.

    A `painted` shape keeps its pose while it is simulated again, or each stroke would pull it from the brush.
    """
    contents = Contents(is_isolated=isolated is not None)
    earlier = {drawn.shape: drawn for drawn in before.drawn}
    for node in session.graph.nodes:
        if isinstance(node, MeshShape):
            if _is_shown(session, node, isolated):
                _add_shape(contents, session, node, earlier.get(node), node is painted)
        elif is_volume(node):
            if _is_shown(session, node, isolated):
                _add_volume(contents, session, node)
        elif _has_locator(node) and _is_shown(session, node, isolated):
            contents.locators.append((node, position_of(session, node)))
    return contents


def position_of(session: Session, node: Node) -> np.ndarray:
    matrix = session.read_nearest(node["placement"]).value
    return np.zeros(3) if matrix is None else matrix[3, :3]


def body_of(shape: Node) -> Node | None:
    with contextlib.suppress(DgsimError):
        return find_geometry(shape).body
    return None


def is_among(node: Node, chosen: Collection[Node]) -> bool:
    """Whether a node, something above it, or the body that it shows is one of the chosen."""
    if not chosen:
        return False
    body = body_of(node) if isinstance(node, MeshShape) else None
    return not owners_of(node, body).isdisjoint(chosen)


def _has_locator(node: Node) -> bool:
    """A solver, a field or an empty transform; a group shows through what it holds."""
    return isinstance(node, Transform) and (type(node) not in (Transform, TakeGroup) or not node.children)


def _is_shown(session: Session, node: Node, isolated: Collection[Node] | None) -> bool:
    def switch(plug: Plug) -> object:
        return session.read(plug).value if plug.source else plug.stored_value

    return (isolated is None or is_among(node, isolated)) and not any(
        switch(above["intermediateObject"]) or switch(above["visibility"]) is False
        for above in node.lineage()
    )


def _read(contents: Contents, session: Session, plug: Plug) -> Reading:
    reading = session.read_nearest(plug)
    contents.is_preview |= reading.is_preview
    contents.is_waiting |= reading.is_pending and reading.value is None
    if reading.frame is not None:
        contents.lagging_frame = reading.frame
    return reading


def _add_volume(contents: Contents, session: Session, shape: Node) -> None:
    reading, position = _read(contents, session, shape["outputVolume"]), position_of(session, shape)
    contents.locators.append((shape.parent or shape, position))  # by which it is picked
    if reading.value:
        contents.volumes[shape] = reading.value
    if reading.error:
        contents.failures.append(Failure(shape, reading.error, position))


def _add_shape(
    contents: Contents, session: Session, shape: Node, earlier: Drawn | None, is_held: bool
) -> None:
    body = body_of(shape)
    reading = _read(contents, session, _shown_plug(session, shape, body))
    mesh = reading.value or _stand_in(session, shape, body).value
    if mesh is not None and len(mesh.points):
        frame = session.graph.time if reading.frame is None else reading.frame
        is_held = is_held and earlier is not None and frame < earlier.frame == session.graph.time
        is_same = earlier and earlier.mesh is mesh and (not body or earlier.frame == frame)
        if earlier and earlier.body is body and (is_same or (is_held and _is_of_one_input(earlier, mesh))):
            contents.drawn.append(earlier)
        else:
            structure = earlier.structure if earlier and earlier.structure.fits(mesh) else Structure(mesh)
            contents.drawn.append(Drawn(shape, mesh, structure, body, frame))
    if reading.error:
        has_points = mesh is not None and len(mesh.points)
        position = mesh.points.mean(axis=0) if has_points else position_of(session, shape)
        contents.failures.append(Failure(shape, reading.error, position))


def _shown_plug(session: Session, shape: Node, body: Node | None) -> Plug:
    """An output in local space is placed only by its shape."""
    if isinstance(body, Deformable) and session.read(body["display"]).value:
        is_input = body["inputMesh"].source is shape["worldMesh"].single
        if not (is_input or session.read(body["localSpaceOutput"]).value):
            return body["outputMesh"]
    return shape["worldMesh"].single


def _is_of_one_input(earlier: Drawn, mesh: Mesh) -> bool:
    """The same mesh, but for its tears."""
    return earlier.input_count == mesh.whole_count if earlier.is_opened else earlier.structure.fits(mesh)


def _stand_in(session: Session, shape: Node, body: Node | None) -> Reading:
    """Cloth with nothing simulated to show can still be seen and picked, as its input."""
    return session.read_nearest(body["inputMesh"]) if body else Reading()
