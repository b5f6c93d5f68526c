"""From a draft to nodes, values and connections. What does not fit is kept and reported, not refused."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.maya_ascii import SetAttr, lock_and_keyable
from dgsim.graph import DagNode, Graph, Node, Plug, Shape, changes
from dgsim.graph.numbers import Number
from dgsim.graph.schema import node_type
from dgsim.nodes.anim_curve import UnitlessCurve
from dgsim.nodes.unknown import FromMaya, StandIn
from dgsim.scene.maya.added import add_attributes
from dgsim.scene.maya.bodies import finish_bodies, rewire
from dgsim.scene.maya.conversion import Conversion, has_unit_in_maya
from dgsim.scene.maya.draft import Draft, Record, root_of
from dgsim.scene.maya.history import History
from dgsim.scene.maya.keeping import kept_values
from dgsim.scene.maya.kinds import own_type, stand_in_type
from dgsim.scene.maya.linking import Linker
from dgsim.scene.maya.review import review
from dgsim.scene.maya.sets import fill_components, join_sets
from dgsim.scene.maya.values import Setter


def build(graph: Graph, draft: Draft) -> list[Node]:
    """Returns the new nodes."""
    before = set(graph.nodes)
    with graph.edit(), np.errstate(all="ignore"):
        History(draft, graph.settings).adapt()
        rewire(draft)
        fill_components(draft)
        join_sets(draft)
        draft.drop_shared(lambda name: bool(graph.find(name)))
        nodes = _Builder(graph, draft).build()
        finish_bodies(nodes, draft.report)
        review(nodes, draft.report)
        for record, node in nodes.items():
            if record.is_locked and record.type != "reference":  # Maya's lock guards a link that we drop
                node.lock()
    return [node for node in graph.nodes if node not in before]


class _Builder:
    def __init__(self, graph: Graph, draft: Draft) -> None:
        self._graph, self._draft, self._report = graph, draft, draft.report
        self._conversions = {file: Conversion.between(it, graph.settings) for file, it in draft.units.items()}
        self._setters = {file: Setter(draft, it) for file, it in self._conversions.items()}
        self._nodes: dict[Record, Node] = {}
        self._kept: dict[Record, dict[str, Any]] = collections.defaultdict(dict)
        self._locks: list[tuple[Plug, bool]] = []

    def build(self) -> dict[Record, Node]:
        _each(self._create, self._draft.records)
        _each(self._fill, self._draft.records)
        Linker(self._draft, self._nodes, self._kept).connect()
        for record, node in self._nodes.items():
            if node.type_name == "unitConversion":
                self._convert_factor(record, node)
            elif isinstance(node, UnitlessCurve) and self._conversions[record.file].centimetre != 1:
                self._convert_keys(record, node)
        for plug, is_locked in self._locks:
            changes.initialise_flags(plug, locked=is_locked)
        return self._nodes

    def _create(self, record: Record) -> None:
        """With its parents, which an edit may have taken from later in the file."""
        if record.parent and record.parent not in self._nodes:
            _each(self._create, record.parent.lineage()[::-1])
        if record not in self._nodes:
            self._nodes[record] = self._new_node(record)

    def _new_node(self, record: Record) -> Node:
        kind = own_type(record.type)
        has_parent, has_children = record.parent is not None, bool(record.children)
        if kind and kind.singleton:
            return next(node for node in self._graph.find("time1") if isinstance(node, kind))
        if kind and (has_parent or has_children) and not issubclass(kind, DagNode):
            kind = None
        if kind and has_children and issubclass(kind, Shape):
            kind = None
        parent = self._nodes[record.parent] if record.parent else None
        if kind:
            return self._graph.create(kind.type_name, record.name, parent)
        type_name = stand_in_type(record.type, has_parent=has_parent, has_children=has_children)
        node = self._graph.create(type_name, record.name, parent)
        assert isinstance(node, StandIn)
        node.maya_type = record.type
        self._report.unknown_nodes[record.type].append(node.name)
        if record.type in ("script", "expression"):
            self._report.scripts.append(node.name)
        return node

    def _fill(self, record: Record) -> None:
        node, conversion = self._nodes[record], self._conversions[record.file]
        if record.added and not node.singleton:
            add_attributes(node, record.added)
        if conversion.centimetre != 1:
            _convert_defaults(node, conversion)
        unknown = []
        for setting in record.settings:
            plugs = self._setters[setting.file].set(node, setting) if root_of(setting.plug) in node else []
            if plugs and setting.flags and not node.singleton:
                self._flag(plugs, setting)
            elif not plugs and setting.values and not setting.values.isspace():
                unknown.append(setting)
        for name, value in record.values.items():
            if root_of(name) in node:
                node[name] = value
        if unknown or record.kept:
            self._kept[record] = kept_values(unknown) | record.kept
        if unknown and not isinstance(node, StandIn):
            self._report.unknown_attributes[record.type].update(map(root_of, self._kept[record]))

    def _flag(self, plugs: list[Plug], setting: SetAttr) -> None:
        is_locked, is_keyable = lock_and_keyable(setting.flags)
        for plug in plugs:
            if is_locked is not None:
                self._locks.append((plug, is_locked))
            changes.initialise_flags(plug, keyable=is_keyable)

    def _convert_factor(self, record: Record, node: Node) -> None:
        """Maya's factor is between values as it holds them, and ours between values as they are shown."""
        conversion, factor = self._conversions[record.file], node["conversionFactor"]
        source, ends = node["input"].source, node["output"].destinations
        if source and ends and not factor.source:
            into, out_of = (conversion.held(it.node.type_name, it.attribute) for it in (source, ends[0]))
            factor.set(factor.get() * out_of / into)

    def _convert_keys(self, record: Record, curve: Node) -> None:
        """A curve with no unit that drives a length, such as thickness, is in centimetres too."""
        ends = [end for end in curve["output"].destinations if not isinstance(end.attribute, FromMaya)]
        if not ends or has_unit_in_maya(ends[0].node.type_name, ends[0].attribute):
            return
        factor = self._conversions[record.file].held(ends[0].node.type_name, ends[0].attribute)
        if factor == 1:
            return
        values = [key["keyValue"] for key in curve["keyTimeValue"]]
        for plug in [*values, *curve["keyTanInY"], *curve["keyTanOutY"]]:
            if not plug.source:
                plug.set(plug.get() * factor)


@functools.cache
def _scaled_defaults(type_name: str) -> list[Number]:
    inputs = [
        it for it in node_type(type_name).schema.roots if isinstance(it, Number) and it.default and it.input
    ]
    return [it for it in inputs if it.unit == "scene units" or it.name == "spaceScale"]


def _convert_defaults(node: Node, conversion: Conversion) -> None:
    """Maya leaves out a length that is at its default, which is so many centimetres."""
    for attribute in _scaled_defaults(node.type_name):
        value = attribute.default * conversion.held(node.type_name, attribute)
        node[attribute.name] = attribute.received(value, attribute.name)


def _each(step: Callable[[Record], None], records: list[Record]) -> None:
    """An error gets the line of its record."""
    for record in records:
        try:
            step(record)
        except DgsimError as error:
            if str(error).startswith(str(record.file.path)):
                raise
            raise DgsimError(f"{record.file.place(record.offset)}: {error}") from None
