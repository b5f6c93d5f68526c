"""Solving a surface on a coarser mesh than the one that is seen. docs/proxies.md explains it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, VertexGroup
from dgsim.geometry.painted import find_group, group_names
from dgsim.graph import Context, Enum, Generic, Graph, Plug, is_among
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.descriptions import BodyDescription, Values, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE, Section, own

if TYPE_CHECKING:
    from dgsim.geometry.proxy import Proxy

SHARES = {"full": 1.0, "50%": 0.5, "33%": 1 / 3, "25%": 0.25}  # of the triangles
CUSTOM = len(SHARES)
PROXY_ATTRIBUTES = ("simulationResolution", "customMesh")  # that `surface_proxy` reads


class SimulationResolution(Section):
    """Its node's `proxy` calls `surface_proxy`."""

    simulation_resolution = Enum(
        "smrs",
        labels=(*SHARES, "custom"),
        doc="The share of the input's triangles that is solved, as an even mesh which the input's detail "
        "follows. custom solves simulationMesh instead. It is read at the start.",
        **sent_to(BODY_STATE, "Resolution", keyable=False),
    )
    simulation_mesh = MeshData(
        "smsh",
        storable=False,
        section="Resolution",
        applies_if=is_among("simulationResolution", "custom"),
        doc="A coarse mesh that lies on the input at the start, from its worldMesh. While it is moved from "
        "there, pins follow it and not the input. Its vertex groups count before the input's.",
    )
    custom_mesh = Generic(
        "cstm",
        affected_by=[simulation_resolution],
        sampled=[simulation_mesh],
        affects=[BODY_STATE],
        connectable=False,
        hidden=True,
        doc="simulationMesh, while it is in use.",
    )
    custom_groups = Generic(
        "cstg",
        affected_by=[],
        sampled=[custom_mesh, own("inputMesh"), own("startFrame")],
        affects=[BODY_STATE],
        connectable=False,
        hidden=True,
        doc="Its vertex groups, at the input's vertices.",
    )

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._last_groups: tuple[bytes, dict[str, VertexGroup]] | None = None

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "customMesh":
                return (
                    context[self.simulation_mesh] if context[self.simulation_resolution] == CUSTOM else None
                )
            case "customGroups":
                custom = context[self.custom_mesh]
                return (
                    self._read_groups(context.at(context["startFrame"]))
                    if custom and group_names(custom)
                    else None
                )
        return super().compute(plug, context)

    def described_mesh(self, context: Context) -> Mesh:
        mesh = super().described_mesh(context)  # type: ignore[misc]
        if not (groups := context[self.custom_groups]):
            return mesh
        return Mesh(mesh.points, attrs.evolve(mesh.topology, groups={**mesh.topology.groups, **groups}))

    def _read_groups(self, start: Context) -> dict[str, VertexGroup] | None:
        visible, custom = start["inputMesh"], start[self.custom_mesh]
        if not (custom and len(visible.points)):
            return None
        key = content_key(visible, custom, custom.topology.groups)
        if not self._last_groups or self._last_groups[0] != key:
            stand_ins = custom_proxy(visible, custom, str(self)).stand_ins
            weights = {name: find_group(custom, name).dense()[stand_ins] for name in group_names(custom)}
            self._last_groups = key, {name: VertexGroup.from_weights(own) for name, own in weights.items()}
        return self._last_groups[1]


def is_reduced(values: Values) -> bool:
    return 0 < values.get("simulationResolution", 0) < CUSTOM


def surface_proxy(start: BodyDescription, name: str) -> Proxy | None:
    """None for a surface that is solved as it is."""
    if (choice := start.values["simulationResolution"]) == CUSTOM:
        return custom_proxy(start.mesh, start.links["customMesh"], name)
    if not choice:
        return None
    from dgsim.geometry.reduced_proxy import reduced_proxy  # loads scipy

    around = start.surroundings
    return reduced_proxy(start.mesh, list(SHARES.values())[choice], around.apart, around.obstacles)


def custom_proxy(visible: Mesh, custom: Mesh, name: str) -> Proxy:
    from dgsim.geometry.custom_proxy import CustomProxy  # loads scipy

    if not len(custom.points):
        raise DgsimError(
            f"{name}.simulationResolution is custom, but {name}.simulationMesh has no mesh; connect one with "
            "setSimulationMesh, or choose another resolution."
        )
    try:
        return CustomProxy(visible, custom)
    except DgsimError as error:
        raise DgsimError(f"{name}.simulationMesh cannot stand for the input: {error}") from None
