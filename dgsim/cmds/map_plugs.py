"""The three plugs of one map on one body, as commands read and change them."""

from __future__ import annotations

from typing import Any

import attrs

from dgsim.base.errors import DgsimError, MissingNameError, suggestion
from dgsim.cmds.current import scene
from dgsim.cmds.resolve import Geometry, find_body, find_geometry
from dgsim.cmds.shapes import delete_if_unused
from dgsim.graph import Node, Plug
from dgsim.nodes.nucleus.maps import PER_VERTEX, TEXTURE, MappedBody, Maps, VertexMap


@attrs.frozen
class MapPlugs:
    body: MappedBody
    declared: Maps

    def __str__(self) -> str:
        return str(self.texture)

    @property
    def geometry(self) -> Geometry:
        return find_geometry(self.body)

    @property
    def texture(self) -> Plug:
        return self.body[self.declared.texture.name]

    @property
    def per_vertex(self) -> Plug:
        return self.body[self.declared.per_vertex.name]

    @property
    def kind(self) -> Plug:
        return self.body[self.declared.kind.name]

    @property
    def base(self) -> Plug:
        return self.body[self.declared.of.name]

    @property
    def is_on(self) -> bool:
        kind = self.kind.get()
        return bool(
            len(self.per_vertex.get())
            if kind == PER_VERTEX
            else kind == TEXTURE and self.declared.driver(self.body)
        )

    def read(self, time: float | None = None) -> VertexMap | None:
        """This map alone, so that a fault in another does not stand in the way."""
        reader = scene() if time is None else scene().at(time)
        source = self.declared.source(self.body, lambda attribute: reader.value(self.body[attribute.name]))
        maps = self.body.read_maps(
            {self.declared.stem: source} if source else {}, reader.value(self.body["inputMesh"])
        )
        return maps.get(self.declared.stem)

    def set_values(self, values: Any) -> None:
        self.disconnect()
        self.per_vertex.set(values)
        self.kind.set(PER_VERTEX)

    def connect(self, source: Plug) -> None:
        self._stop_sharing()
        old = self.texture.source
        if old is not source:
            source.connect(self.texture, force=True)
            delete_if_unused(old)
        self.kind.set(TEXTURE)

    def disconnect(self) -> None:
        self._stop_sharing()
        if old := self.texture.source:
            self.texture.disconnect()
            self.texture.reset()
            delete_if_unused(old)

    def _stop_sharing(self) -> None:
        if (source := self.kind.source) and source.attribute is self.kind.attribute:
            self.kind.disconnect()


def maps_of(body: Node | None) -> dict[str, MapPlugs]:
    """By their stems."""
    if not isinstance(body, MappedBody):
        return {}
    return {it.stem: MapPlugs(body, it) for it in body.declarations if isinstance(it, Maps)}


def find_map(name: Any, attribute: str) -> MapPlugs:
    """By its stem, or by either name of the attribute that it scales or of one of its own three."""
    body = find_body(name)
    known = maps_of(body)
    for stem, plugs in known.items():
        parts = (plugs.declared.of, *plugs.declared.attributes)
        if attribute == stem or any(attribute in (part.name, part.short) for part in parts):
            return plugs
    hint = suggestion(attribute, known)
    raise MissingNameError(f"{body} has no map '{attribute}'; give one of {', '.join(sorted(known))}.{hint}")


def in_use(plugs: MapPlugs) -> VertexMap:
    found = plugs.read()
    if found is None:
        raise DgsimError(f"{plugs.body} has no {plugs.declared.stem} map in use; set one with setMap first.")
    return found
