"""The wiring that our bodies need and Maya's do not."""

from __future__ import annotations

import re

from dgsim.graph import Node, Plug
from dgsim.nodes.maya_constraints.elements import EDGE
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus import NCloth
from dgsim.nodes.unknown import missing_history
from dgsim.scene.maya.draft import Draft, End, Record, root_of
from dgsim.scene.maya.kinds import own_type
from dgsim.scene.maya.report import Report

_FIELD_OUTPUT = re.compile(r"(?:of|outputForce)(\[\d+\])")
_FIELD_INPUT = re.compile(r"(?:ifc|inputForce)(\[\d+\])")


def rewire(draft: Draft) -> None:
    """Fields reach our bodies through plugs of other names, and a cache's folder is found by its file."""
    for link in [it for it in draft.links if it.destination.record.type == "nCloth"]:
        output, given = (
            _FIELD_OUTPUT.fullmatch(link.source.plug),
            _FIELD_INPUT.fullmatch(link.destination.plug),
        )
        field, body = link.source.record, link.destination.record
        if output and given and own_type(field.type):
            link.source, link.destination = End(field, f"outForce{output[1]}"), End(body, f"forces{given[1]}")
    for record in draft.records:
        if record.type == "dynamicConstraint":
            _drop_blank_ramps(record, draft.report)
        elif record.type == "cacheFile" and (name := "".join(record.strings("cn", "cacheName"))):
            written = "".join(record.strings("cp", "cachePath")) or "."
            if folder := draft.locator.locate(written, record.file.path, f"{name}.xml"):
                record.values["cachePath"] = str(folder)
            else:
                draft.report.note(
                    f"The cache {name}.xml of {record.name} is not in {written}, so its cloth is simulated; "
                    "give its folder with --remap OLD=NEW to play it."
                )
                record.values["enable"] = False


def _drop_blank_ramps(constraint: Record, report: Report) -> None:
    """A lone `0 0 0` is an element that nothing filled in, where a new constraint has `0 1 1`."""
    for short, name in (("cdnr", "connectionDensityRange"), ("sdp", "strengthDropoff")):
        given = [it for it in constraint.settings if root_of(it.plug) == short and it.values.strip()]
        if [(it.plug, it.values.split()) for it in given] == [(f".{short}[0]", ["0", "0", "0"])]:
            constraint.settings.remove(given[0])
            report.note(
                f"{constraint.name}.{name} is saved blank, which would hold nothing; it is taken as 1."
            )


def finish_bodies(nodes: dict[Record, Node], report: Report) -> None:
    records = {node: record for record, node in nodes.items()}
    for node in records:
        if "cacheUnit" in node:  # Maya caches centimetres, whatever unit it shows
            node["cacheUnit"] = 0.01 / node.graph.settings.metres_per_unit
        if isinstance(node, NCloth):
            _wire_output(node, report)
        elif node.type_name == "nComponent" and node["componentType"].stored_value == EDGE:
            _number_edges(node, records, report)


def input_shape(body: Node) -> Node | None:
    source = body["inputMesh"].source if "inputMesh" in body else None
    return source.node if source and isinstance(source.node, MeshShape) else None


def _join(source: Plug, destination: Plug) -> None:
    if not destination.source and not destination.locked:
        source.connect(destination)


def _wire_output(cloth: Node, report: Report) -> None:
    if (shape := input_shape(cloth)) is None:
        return
    _join(shape["worldMatrix"], cloth["localSpaceMatrix"])
    outputs: list[Node] = [
        end.node for end in cloth["outputMesh"].destinations if isinstance(end.node, MeshShape)
    ]
    if not outputs:
        outputs.append(_new_output(shape))
        cloth["outputMesh"].connect(outputs[0]["inMesh"])
        report.note(f"{cloth} had no output mesh, so {outputs[0]} is added to show it.")
    for output in outputs:
        _join(cloth["worldSpaceOutput"], output["worldSpaceInput"])


def _new_output(shape: Node) -> Node:
    """In the place of the input, and of any shape beside it that history leaves empty."""
    for other in shape.parent.children if shape.parent else [shape]:
        is_empty = isinstance(other, MeshShape) and missing_history(other["inMesh"])
        if (other is shape or is_empty) and other["intermediateObject"].settable:
            other["intermediateObject"] = True
    return shape.graph.create("mesh", "outputCloth#", shape.parent)


def _number_edges(component: Node, records: dict[Node, Record], report: Report) -> None:
    body = component["objectId"].source
    if not body or not component["componentIndices"].indices or not (shape := input_shape(body.node)):
        return
    seen = {shape}
    while source := shape["inMesh" if "inMesh" in shape else "inputGeometry"].source:
        if source.node in seen or source.node.type_name not in ("mesh", "polyTweak", "transformGeometry"):
            break
        seen.add(shape := source.node)
    if source is None and shape in records and (edges := records[shape].edges) is not None:
        component["edgeVertices"] = edges.ravel()
    elif not source or source.node.type_name != "polyPlane":
        report.note(f"{component} lists edges of a mesh that history makes, and may pick others than Maya.")
