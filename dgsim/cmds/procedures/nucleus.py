"""Maya's procedures that set up nCloth. They act on the selection."""

from __future__ import annotations

from dgsim.base.errors import DgsimError, FlagError, suggestion
from dgsim.cmds import cloth
from dgsim.cmds.bodies import geometries_of, join, nucleus_of
from dgsim.cmds.constraint_wiring import join_nucleus
from dgsim.cmds.constraints import constrain
from dgsim.cmds.current import document, scene
from dgsim.cmds.flags import command
from dgsim.cmds.map_plugs import find_map
from dgsim.cmds.maya_bodies import make_cloths, make_collider, make_colliders, maya_nucleus, new_nucleus
from dgsim.cmds.maya_components import find_parts, selected_names
from dgsim.cmds.maya_constraints import MAYA_MAKERS, MENU_NAMES
from dgsim.cmds.object_sets import sets
from dgsim.cmds.resolve import find_body, find_geometry, find_node
from dgsim.graph import Node
from dgsim.nodes.nucleus import Deformable, Nucleus
from dgsim.nodes.nucleus.maps import PER_VERTEX


@command()
def createNCloth(worldSpace: int = 0) -> list[str]:
    """Make the selected meshes cloth, and return the nCloth shapes.

    The result is a shape beside the input, or with `worldSpace` under a transform of its own.
    """
    return make_cloths("createNCloth", in_world=bool(worldSpace))


@command()
def doCreateNCloth(worldSpace: int = 0) -> list[str]:
    """The same as createNCloth."""
    return make_cloths("doCreateNCloth", in_world=bool(worldSpace))


@command()
def makeCollideNCloth() -> list[str]:
    """Make the selected meshes colliders, and return the nRigid shapes."""
    return make_colliders("makeCollideNCloth")


@command()
def createNConstraint(type: str, createSet: int = 0) -> list[str]:
    """Constrain the selection. Returns the nRigid shapes that had to be made, and last the constraint's."""
    if type not in MAYA_MAKERS:
        hint = suggestion(type, MAYA_MAKERS) or f" It makes: {', '.join(MAYA_MAKERS)}."
        raise DgsimError(f"createNConstraint: there is no type '{type}'.{hint}")
    kind, colliders = MENU_NAMES.get(type, type), []
    if kind not in ("transform", "tearableSurface"):
        shapes = dict.fromkeys(part.geometry.input_shape for part in find_parts(selected_names()))
        geometries = list(map(find_geometry, shapes))
        nuclei = [nucleus for it in geometries if it.body and (nucleus := nucleus_of(it.body))]
        colliders = [make_collider(it, nuclei[0]) for it in geometries if nuclei and not it.body]
    for collider in colliders if kind == "match" else ():
        collider["collide"] = False  # cloth could never reach a shape that it collides with
    if createSet:
        sets([item for item in scene().selection if item.vertices], name="nConstraintSet#")
    return [*map(str, colliders), constrain(kind)]


@command()
def setNClothMapType(attribute: str, mesh: str = "", mapType: int = PER_VERTEX) -> None:
    """Choose 0 for no map, 1 for values by vertex or 2 for a texture, on a mesh or the selected ones."""
    if mapType not in (0, 1, 2):
        raise FlagError(f"setNClothMapType: the type cannot be {mapType!r}; give 0, 1 or 2.")
    for geometry in geometries_of(mesh or _selected_nodes(), "setNClothMapType"):
        plugs = find_map(geometry.input_shape, attribute)
        plugs.kind.set(mapType)
        if mapType == PER_VERTEX and not len(plugs.per_vertex.get()):
            plugs.per_vertex.set([1.0] * geometry.point_count)


@command()
def removeNCloth(name: str = "selected") -> None:
    """Delete the body of a mesh, of the "selected" meshes or of "allNCloth", and show the input again."""
    kinds = {"allNCloth": "nCloth", "allNRigid": "nRigid"}
    everywhere = [node for node in scene().nodes if node.type_name == kinds.get(name)]
    names = everywhere if name in kinds else _selected_nodes() if name == "selected" else name
    for geometry in geometries_of(names, "removeNCloth") if names or name not in kinds else ():
        above = geometry.visible_shape.parent
        cloth.removeNCloth(geometry.input_shape)
        if above and not above.children:
            scene().delete([above])


@command()
def createNSystem() -> str:
    """Make a nucleus, which new bodies then join."""
    document().nucleus = nucleus = new_nucleus()
    return str(nucleus)


@command(edits=False)
def setActiveNucleusNode(nucleus: str) -> None:
    """Choose the nucleus that new bodies join while none is selected. "" takes the choice back."""
    node = find_node(nucleus) if nucleus else None
    if node and not isinstance(node, Nucleus):
        raise DgsimError(f"setActiveNucleusNode: {node} is no nucleus; give one of ls(type='nucleus').")
    document().nucleus = node


@command()
def getActiveNucleusNode(selectExisting: bool = False, createNew: bool = False) -> str:
    """The nucleus that new bodies join, which is the selected one, or else the chosen one or the last.

    With none in the scene it is "", unless `createNew` makes one.
    """
    return str(maya_nucleus()) if createNew or any(isinstance(it, Nucleus) for it in scene().nodes) else ""


@command()
def assignNSolver(nucleus: str = "") -> None:
    """Move the selected bodies to a nucleus, or with "" to a new one. Their constraints go with them."""
    bodies = [find_body(it.input_shape) for it in geometries_of(_selected_nodes(), "assignNSolver")]
    solver = find_node(nucleus) if nucleus else new_nucleus()
    if not isinstance(solver, Nucleus):
        raise DgsimError(f"assignNSolver: {solver} is no nucleus; give one of ls(type='nucleus').")
    for body in (body for body in bodies if nucleus_of(body) is not solver):
        for near, far in body.outgoing():
            if near.attribute.name in ("currentState", "startState") and isinstance(far.node, Nucleus):
                far.disconnect()
        solver["startFrame"].connect(body["startFrame"], force=True)
        index = join(body, solver, "inputActive" if isinstance(body, Deformable) else "inputPassive")
        if isinstance(body, Deformable):
            solver["outputObjects"][index].connect(body["nextState"], force=True)
    for constraint in dict.fromkeys(it for body in bodies for it in _constraints_of(body)):
        for _, far in constraint.outgoing():
            if isinstance(far.node, Nucleus):
                far.disconnect()
        join_nucleus(constraint, [it for it in bodies if constraint in _constraints_of(it)])


def _constraints_of(body: Node) -> list[Node]:
    components = [plug.node for plug in body["nucleusId"].destinations if "outComponent" in plug.node]
    return [plug.node for component in components for plug in component["outComponent"].destinations]


def _selected_nodes() -> list[Node]:
    return [item.node for item in scene().selection]
