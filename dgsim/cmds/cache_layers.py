"""Finding each body's layer in a cache, and playing it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.units import frame_rate
from dgsim.base.wording import counted, some
from dgsim.cmds.current import scene
from dgsim.cmds.exchange import conversion_of, load_player
from dgsim.cmds.file_names import export_path
from dgsim.cmds.ncache_wiring import bare_name
from dgsim.cmds.resolve import Geometry, file_path, find_geometry
from dgsim.geometry.lengths import median_edge
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node
from dgsim.nodes.matrices import transformed
from dgsim.nodes.nucleus import Deformable
from dgsim.nodes.point_cache import read_shared, to_scene_matrix

_MOST_MISFIT = 4  # times the length of the edges, beyond which a cache is in other units or of another mesh


def all_deformables() -> list[Geometry]:
    """In the order in which `dgsim run` writes them."""
    return [find_geometry(node) for node in scene().nodes if isinstance(node, Deformable)]


@attrs.frozen(eq=False)
class Layer:
    path: tuple[str, ...]  # its groups' names, and then its own
    points: np.ndarray  # the first sample, in the file's units and axes
    choice: dict[str, int] | None  # the attributes of the pointCache that plays it; None if it stands still


class CacheFile:
    """`units`, `up_axis` and `fps` are as in `importGeometry`. It plays `offset` frames later."""

    def __init__(self, path: Any, units: str | None, up_axis: str | None, fps: Any, offset: float) -> None:
        from dgsim import formats

        self.path: Path = file_path(path)
        self.has_meshes = not formats.holds_only_points(self.path)
        self._is_ncache = formats.is_ncache(self.path)
        self._rate = scene().settings.frame_rate if fps is None else frame_rate(fps)
        self._contents = read_shared(str(self.path), as_geometry=self.has_meshes, fps=self._rate)
        declared = self._contents if self.has_meshes else formats.GeometryFile([])
        self._conversion, self._offset = conversion_of(self.path, declared, units, up_axis, fps), offset
        if self.has_meshes and not any(item.cache for item in self._contents.meshes):
            raise DgsimError(f"{self.path}: nothing moves in it; give a cache of several frames.")

    def layers(self, geometries: Sequence[Geometry], *, are_all_needed: bool) -> dict[Geometry, Layer]:
        if self.has_meshes:
            found = self._by_name(geometries)
        else:
            found = self._by_channel(geometries)
            if not found or (are_all_needed and len(found) < len(geometries)):
                found = self._by_order(geometries)
        missing = [geometry for geometry in geometries if geometry not in found]
        if missing and (are_all_needed or not found):
            held = [f"{item.name} ({len(item.mesh.points)})" for item in self._contents.meshes]
            raise DgsimError(
                f"{self.path}: no mesh in it is {missing[0].transform} with its {missing[0].point_count} "
                f"vertices; it has {some(held)}. Give a cache of this body, or name the two alike."
            )
        return {geometry: found[geometry] for geometry in geometries if geometry in found}

    def _by_name(self, geometries: Sequence[Geometry]) -> dict[Geometry, Layer]:
        """Or else by the count of vertices, where that leaves no doubt."""
        free = [
            Layer((*item.parents, item.name), item.mesh.points, {"meshIndex": index} if item.cache else None)
            for index, item in enumerate(self._contents.meshes)
        ]
        found: dict[Geometry, Layer] = {}
        everyone = list(dict.fromkeys([*all_deformables(), *geometries]))
        paths = {geometry: export_path(geometry.transform) for geometry in everyone}
        # Two characters may each have a skirt, so the names of groups count first.
        for depth in range(max(map(len, paths.values())), 0, -1):
            for geometry in (it for it in everyone if it not in found and len(paths[it]) >= depth):
                fitting = (own for own in free if len(own.points) == geometry.point_count)
                wanted = _plain(paths[geometry][-depth:])
                if layer := next((own for own in fitting if _plain(own.path[-depth:]) == wanted), None):
                    found[geometry] = layer
                    free.remove(layer)
        unnamed = [geometry for geometry in geometries if geometry not in found]
        for geometry in unnamed:
            fitting_layers = [own for own in free if len(own.points) == geometry.point_count]
            rivals = [other for other in unnamed if other.point_count == geometry.point_count]
            if len(fitting_layers) == len(rivals) == 1:
                found[geometry] = fitting_layers[0]
        return {geometry: found[geometry] for geometry in geometries if geometry in found}

    def _by_channel(self, geometries: Sequence[Geometry]) -> dict[Geometry, Layer]:
        """An nCache names each body's run of points."""
        first, start, layers = self._contents.samples[0], 0, {}
        for name, count in self._contents.parts:
            run = {"firstPoint": start, "pointCount": count}
            layers[name, count] = layers[bare_name(name), count] = Layer((), first[start:][:count], run)
            start += count
        keys = (
            (it, (name, it.point_count))
            for it in geometries
            for name in (bare_name(str(it.body)), str(it.body))
        )
        return {geometry: layers[key] for geometry, key in keys if key in layers}

    def _by_order(self, geometries: Sequence[Geometry]) -> dict[Geometry, Layer]:
        """It joins the bodies that are given, or else all those in the scene."""
        first = self._contents.samples[0]
        for order in (geometries, all_deformables()):
            ends = [0, *itertools.accumulate(geometry.point_count for geometry in order)]
            if ends[-1] == len(first) and set(geometries) <= set(order):
                return {
                    geometry: Layer((), first[a:b], {"firstPoint": a, "pointCount": b - a})
                    for geometry, (a, b) in zip(order, itertools.pairwise(ends), strict=True)
                }
        names = some([str(geometry.transform) for geometry in geometries])
        needed = counted(sum(geometry.point_count for geometry in geometries), "point")
        raise DgsimError(
            f"{self.path}: each frame has {len(first):,} points, but there are {needed} in {names}; "
            "name the bodies that it was written from, in that order."
        )

    def first_mesh(self, layer: Layer, geometry: Geometry) -> Mesh:
        """In the scene's units and axes, with the body's own topology."""
        own = geometry.mesh
        matrix = to_scene_matrix(self._conversion.unit_scale, self._conversion.up_axis)
        if body := self._spaced_by(geometry):
            matrix = matrix @ to_scene_matrix(body["cacheUnit"].get(), "y")
            matrix = matrix @ body["localSpaceMatrix"].get() if body["localSpaceOutput"].get() else matrix
        mesh = Mesh(transformed(layer.points, matrix, self.path), own.topology)
        size, usual = median_edge(mesh), median_edge(own)
        if usual and not 1 / _MOST_MISFIT <= size / usual <= _MOST_MISFIT:
            raise DgsimError(
                f"{self.path}: its edges are {size / usual:.3g} times as long as those of "
                f"{geometry.transform}; give its `units`, or a cache of this body."
            )
        return mesh

    def player(self, layer: Layer, geometry: Geometry) -> Node:
        """A pointCache node that gives the layer in world space."""
        player = scene().create("pointCache")
        player["inputGeometry"] = self.first_mesh(layer, geometry)
        if layer.choice is not None:
            timing = {"frameRate": self._rate, "frameOffset": self._offset}
            load_player(player, self.path, self._conversion, **layer.choice, **timing)
            if body := self._spaced_by(geometry):
                player["unitScale"] = self._conversion.unit_scale * body["cacheUnit"].get()
                if body["localSpaceOutput"].get():
                    body["localSpaceMatrix"].connect(player["outputMatrix"])
        return player

    def _spaced_by(self, geometry: Geometry) -> Node | None:
        """The body in whose space and unit an nCache is."""
        return geometry.body if self._is_ncache else None


def _plain(names: Sequence[str]) -> list[str]:
    """Formats differ in which characters a name may have."""
    return [re.sub(r"\W", "_", name).strip("_") for name in names]
