"""The reduced meshes of a nucleus's colliders and the proxies of its other bodies, which outlive edits."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from dgsim.base.content import content_key
from dgsim.geometry.mesh import Mesh, same_polygons
from dgsim.nodes.nucleus.descriptions import BodyDescription

if TYPE_CHECKING:
    from dgsim.geometry.proxy import Proxy
    from dgsim.geometry.reduce import Reduction

SHARES = {"full": 1.0, "50%": 0.5, "25%": 0.25, "10%": 0.1}  # of the triangles, by colliderResolution
_PROXIES_KEPT = 3  # of each body, so that an undo makes none again


class Reductions:
    """Keeps the latest for each place at which a body is connected."""

    def __init__(self) -> None:
        self._latest: dict[Hashable, tuple[bytes, Reduction]] = {}
        self._proxies: dict[Hashable, dict[bytes, Proxy | None]] = {}  # the last used comes last

    def proxy_of(self, place: Hashable, start: BodyDescription, name: str) -> Proxy | None:
        if not (kind := start.kind):
            return None
        given = {**start.values, **start.links}
        key = content_key(
            kind.type_name, start.mesh, start.surroundings, [given[read] for read in kind.proxy_attributes]
        )
        kept = self._proxies.setdefault(place, {})
        kept[key] = kept.pop(key) if key in kept else kind.proxy(start, name)
        for old in list(kept)[:-_PROXIES_KEPT]:
            del kept[old]
        return kept[key]

    def proxy_behind(self, place: Hashable, solved: Mesh) -> Proxy | None:
        """The latest with this mesh's topology, for showing a state that an edit has outdated."""
        kept = reversed(self._proxies.get(place, {}).values())
        return next((proxy for proxy in kept if proxy and same_polygons(proxy.mesh, solved)), None)

    def of(self, place: Hashable, start: BodyDescription) -> Reduction | None:
        """None for a body that collides as it is."""
        share = list(SHARES.values())[start.values.get("colliderResolution", 0)]
        if share == 1:
            return None
        mesh = start.mesh
        key = content_key(mesh.points, mesh.topology.counts, mesh.topology.indices, share)
        if place not in self._latest or self._latest[place][0] != key:
            from dgsim.geometry.reduce import reduce_mesh  # loads scipy

            self._latest[place] = key, reduce_mesh(mesh, share)
        return self._latest[place][1]
