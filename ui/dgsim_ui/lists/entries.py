"""The Lists' rows, read from the graph's connections. Nothing else is kept."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

import attrs

from dgsim.cmds.map_plugs import MapPlugs, maps_of
from dgsim.cmds.resolve import is_body
from dgsim.graph import Node, Plug, Shape
from dgsim.nodes.maya_constraints.component import NComponent
from dgsim.nodes.nucleus import Nucleus
from dgsim.nodes.nucleus.constraining import Constraining
from dgsim.nodes.nucleus.fabric_presets import PRESETS
from dgsim.nodes.nucleus.maps import PER_VERTEX
from dgsim_ui.outliner.kinds import BODY_KINDS, kind_of
from dgsim_ui.outliner.rows import Row
from dgsim_ui.session import Session

_SWITCHES = {"nucleus": ("enable",), **dict.fromkeys(BODY_KINDS, ("isDynamic",))}
_OTHER_SWITCHES = ("active", "enable")


@attrs.frozen(kw_only=True)
class Entry(Row):
    """A row with no `node` is a heading."""

    detail: str = ""
    owner: Node | None = None  # the body or the nucleus that it is listed under
    link: Plug | None = None  # the owner's plug, or the nucleus's, that it is connected to
    toggle: Plug | None = None
    map: MapPlugs | None = None

    @property
    def order(self) -> Plug | None:
        """The array in which it has its place."""
        return self.link.parent if self.link else None


def linked(array: Plug) -> list[tuple[Plug, Node]]:
    return [(plug, plug.source.node) for plug in array if plug.source]


def bodies_of(constraint: Node) -> list[Node]:
    sources = [plug.source for plug in constraint.incoming() if plug.source]
    sources += [it.node["objectId"].source or it for it in sources if isinstance(it.node, NComponent)]
    return list(dict.fromkeys(source.node for source in sources if is_body(source.node)))


def list_entries(session: Session) -> list[Entry]:
    return list(_Reader(session).entries())


class _Reader:
    def __init__(self, session: Session) -> None:
        self._session = session

    def entries(self) -> Iterator[Entry]:
        nodes, listed = self._session.graph.nodes, set[Node | None]()
        for nucleus in (node for node in nodes if isinstance(node, Nucleus)):
            for entry in self._nucleus(nucleus):
                listed.add(entry.node)
                yield entry
        kinds = (*BODY_KINDS, "force", "pin", "pyro", "source")
        loose = [node for node in nodes if kind_of(node) in kinds or isinstance(node, Constraining)]
        yield from self._section(
            "Not Connected", None, None, [(None, it) for it in loose if it not in listed]
        )

    def _nucleus(self, nucleus: Node) -> Iterator[Entry]:
        top = self._entry(nucleus, None, None, None)
        yield top
        bodies = linked(nucleus["inputActive"]) + linked(nucleus["inputPassive"])
        constraints = [(link, node, bodies_of(node)) for link, node in linked(nucleus["inputCurrent"])]
        for link, body in bodies:
            entry = self._entry(body, top.key, nucleus, link)
            yield entry
            if "fabric" in body and (fabric := body["fabric"].source):
                yield self._entry(fabric.node, entry.key, body, body["fabric"])
            for title, array in (("Pins", "pins"), ("Emitters", "emitters"), ("Forces", "forces")):
                yield from self._section(title, entry.key, body, linked(body[array]) if array in body else [])
            own = [(link, node) for link, node, held in constraints if body in held]
            yield from self._section("Constraints", entry.key, body, own)
            yield from self._maps(body, entry.key)
        if pyro := nucleus["pyro"].source:
            entry = self._entry(pyro.node, top.key, nucleus, nucleus["pyro"])
            yield entry
            sources = [own for _, own in linked(pyro.node["sources"])] if "sources" in pyro.node else []
            yield from (self._entry(own, entry.key, pyro.node, None) for own in dict.fromkeys(sources))
        yield from self._section("Forces on All", top.key, nucleus, linked(nucleus["forces"]))
        present = {body for _, body in bodies}
        astray = [(link, node) for link, node, held in constraints if not present.intersection(held)]
        yield from self._section("Constraints with No Body", top.key, nucleus, astray)

    def _section(
        self, title: str, above: Hashable, owner: Node | None, members: Sequence[tuple[Plug | None, Node]]
    ) -> Iterator[Entry]:
        if members:
            yield _heading(title, above, owner)
        for link, node in members:
            yield self._entry(node, (above, title), owner, link)

    def _entry(self, node: Node, above: Hashable, owner: Node | None, link: Plug | None) -> Entry:
        kind = kind_of(node)
        toggle = next((node[name] for name in _SWITCHES.get(kind, _OTHER_SWITCHES) if name in node), None)
        is_on = toggle is None or bool(self._session.read(toggle).value)
        named = _mesh_of(node) or node
        named = (named.parent or named) if isinstance(named, Shape) else named
        # One node may be wired twice into a list, so all but its first row there go by their plugs.
        twins = [it for it, other in linked(link.parent) if other is node] if link and link.parent else []
        return Entry(
            key=(above, node, link if twins[1:] and link is not twins[0] else None),
            above=above,
            node=node,
            text=named.name,
            icon=kind,
            tip=f"{node} ({node.type_name})",
            switch="" if toggle is None else "on" if is_on else "off",
            is_dim=not is_on,
            can_rename=named is node,
            detail=self._detail(node, kind),
            owner=owner,
            link=link,
            toggle=toggle,
        )

    def _detail(self, node: Node, kind: str) -> str:
        if kind in BODY_KINDS:
            return kind
        if kind == "fabric" and "outFabric" in node:
            values = self._session.read(node["outFabric"]).value or {}
            matching = (name for name, it in PRESETS.items() if it._asdict().items() <= values.items())
            return next(matching, "custom")
        if kind == "pin":
            groups = [
                name for name in (self._session.read(node["vertexGroups"]).value or {}).values() if name
            ]
            count = len(node["vertices"].stored_value)
            return _short(", ".join(groups)) if groups and not count else f"{count} vtx"
        if kind == "force" and len({end.node for _, end in node.outgoing() if is_body(end.node)}) > 1:
            return "shared"
        return ""

    def _maps(self, body: Node, above: Hashable) -> Iterator[Entry]:
        maps = [
            it for it in maps_of(body).values() if it.declared.driver(body) or len(it.per_vertex.stored_value)
        ]
        if maps:
            yield _heading("Maps", above, body)
        for plugs in maps:
            kind, source = self._session.read(plugs.kind).value, plugs.declared.driver(body)
            is_painted = len(plugs.per_vertex.stored_value) > 0 and (kind == PER_VERTEX or not source)
            is_on = kind == PER_VERTEX if is_painted else bool(kind) and kind != PER_VERTEX
            node = source.node if source and not is_painted else body
            yield Entry(
                key=(above, plugs.kind),
                above=(above, "Maps"),
                node=node,
                text=plugs.declared.stem,
                icon="map",
                tip=f"{plugs.per_vertex if is_painted else plugs.texture}\nDouble-click to paint.",
                switch="on" if is_on else "off",
                is_dim=not is_on,
                detail="painted" if is_painted else self._map_origin(node),
                owner=body,
                toggle=plugs.kind,
                map=plugs,
            )

    def _map_origin(self, node: Node) -> str:
        names = (node[it].stored_value for it in ("vertexGroup", "pointAttribute", "colorSet") if it in node)
        return _short(next(filter(None, names), node.type_name))


def _heading(title: str, above: Hashable, owner: Node | None) -> Entry:
    return Entry(key=(above, title), above=above, text=title, is_dim=True, owner=owner)


def _mesh_of(node: Node) -> Node | None:
    source = node["inputMesh"].source if is_body(node) else None
    return source.node if source and isinstance(source.node, Shape) else None


def _short(text: str) -> str:
    return text if len(text) <= 10 else f"{text[:9]}…"
