"""Commands that save and load maps and vertex groups, and move them to another mesh."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.handles import create_node
from dgsim.cmds.map_plugs import MapPlugs, in_use, maps_of
from dgsim.cmds.resolve import Geometry, file_path, find_geometry
from dgsim.cmds.vertex_groups import store_groups
from dgsim.geometry.mesh import Mesh, VertexGroup
from dgsim.geometry.uv_samples import missing_uvs
from dgsim.graph import Plug
from dgsim.nodes.maps.deformable_map import Remapped
from dgsim.nodes.nucleus.maps import TEXTURE

if TYPE_CHECKING:
    from dgsim.formats.map_file import MapSet
    from dgsim.geometry.transfer import Carrier

_METHODS = ("index", "uv", "nearest")


@command(edits=False)
def saveMaps(mesh: Any, path: Any) -> str:
    """Write a mesh's vertex groups and its body's maps to a .dgmap file, and return `path`.

    A texture is saved as its values at the vertices now. The file holds the mesh too, for `loadMaps`.
    """
    from dgsim.formats.map_file import write_map_file

    write_map_file(file_path(path), _gather(find_geometry(mesh), skipped={}))
    return os.fspath(path)


@command(m="method")
def loadMaps(mesh: Any, path: Any, method: str | None = None) -> list[str]:
    """Put a file's groups on a mesh and its maps on the mesh's body, and return their names.

    `method` is "index", "uv" or "nearest". By default it is the first of those that the two meshes allow.
    """
    from dgsim.formats.map_file import read_map_file

    return _apply(read_map_file(file_path(path)), {}, find_geometry(mesh), method, str(path))


@command(m="method")
def transferMaps(source: Any, target: Any, method: str | None = None) -> list[str]:
    """Copy one mesh's groups and maps to another, as `loadMaps` would. Textures and curves are shared."""
    origin = find_geometry(source)
    shared = {
        stem: driver
        for stem, plugs in maps_of(origin.body).items()
        if (driver := plugs.declared.driver(plugs.body))
        and plugs.kind.get() == TEXTURE
        and _is_portable(plugs)
    }
    return _apply(_gather(origin, shared), shared, find_geometry(target), method, str(origin.transform))


def _is_portable(plugs: MapPlugs) -> bool:
    """Colour sets and point attributes stay on their mesh, so a map that reads one cannot be shared."""
    driver = plugs.texture.get()
    return not isinstance(driver, Remapped) or bool(driver.group)


def _placed_mesh(geometry: Geometry) -> Mesh:
    """In world space and metres, where a body has it at its start."""
    time = geometry.body["startFrame"].get() if geometry.body else None
    mesh = geometry.input_shape["worldMesh"].get(time)
    if not len(mesh.points):
        raise DgsimError(f"{geometry.input_shape} has no points; give a polygon mesh.")
    return mesh.with_points(mesh.points * scene().settings.metres_per_unit)


def _gather(geometry: Geometry, skipped: dict[str, Plug]) -> MapSet:
    from dgsim.formats.map_file import MapSet, Remap

    mesh = _placed_mesh(geometry)
    groups = {name: geometry.group(name) for name in mesh.topology.groups}
    scales, remaps = {}, {}
    for stem, plugs in maps_of(geometry.body).items():
        if not plugs.is_on:
            continue
        found = in_use(plugs)
        driver = plugs.texture.get() if found.replaces else None
        if driver is None:
            scales[stem] = found.values
        elif driver.group:
            groups[driver.group] = geometry.group(driver.group)
            remaps[stem] = Remap(driver.group, driver.black, float(driver))
        else:
            low, high, name = float(found.values.min()), float(found.values.max()), f"{stem}Map"
            groups[name] = VertexGroup.from_weights((found.values - low) / (high - low or 1))
            remaps[stem] = Remap(name, low, high)
    return MapSet(
        Mesh(mesh.points, attrs.evolve(mesh.topology, groups=groups)),
        {stem: values for stem, values in scales.items() if stem not in skipped},
        {stem: remap for stem, remap in remaps.items() if stem not in skipped},
    )


def _apply(
    maps: MapSet, shared: dict[str, Plug], target: Geometry, method: str | None, origin: str
) -> list[str]:
    try:
        carry = _carrier(maps.mesh, _placed_mesh(target), method)
    except DgsimError as error:
        raise type(error)(f"From {origin} to {target.transform}: {error}") from None
    groups = maps.mesh.topology.groups
    moved = {
        name: VertexGroup.from_weights(carry(group.dense()).clip(0, 1)) for name, group in groups.items()
    }
    if moved:
        store_groups(target, moved)
    known, stems = maps_of(target.body), sorted({*maps.scales, *maps.remaps, *shared})
    if left_out := [stem for stem in stems if stem not in known]:
        reason = f"{target.body} has no such maps" if target.body else "make it a body first"
        warn(f"{target.transform} does not get these maps of {origin}: {', '.join(left_out)}; {reason}.")
    stems = [stem for stem in stems if stem in known]
    for stem in stems:
        plugs = known[stem]
        if stem in maps.scales:
            plugs.set_values(carry(maps.scales[stem]))
        elif stem in shared:
            plugs.connect(shared[stem])
        else:
            group, black, white = maps.remaps[stem]
            plugs.connect(create_node("deformableMap", vertexGroup=group, black=black, white=white)["value"])
        plugs.read(plugs.body["startFrame"].get())
    return [*stems, *moved]


def _carrier(source: Mesh, target: Mesh, method: str | None) -> Carrier:
    from dgsim.geometry import transfer

    if method not in (None, *_METHODS):
        raise FlagError(f"the method cannot be '{method}'; give one of {', '.join(_METHODS)}.")
    ours, theirs = source.topology, target.topology
    is_as_many = len(source.points) == len(target.points)
    if method == "index" or (not method and is_as_many and np.array_equal(ours.indices, theirs.indices)):
        if not is_as_many:
            counts = f"{len(source.points)} and {len(target.points)}"
            raise DgsimError(f"they have {counts} vertices; use the method 'uv' or 'nearest'.")
        return lambda values: values
    if method == "nearest":
        return transfer.by_nearest_point(source, target)
    fault = missing_uvs(ours, "the source") or missing_uvs(theirs, "the target")
    if method is None:
        can_use_uvs = not fault and not transfer.uvs_overlap(source)
        return (transfer.by_uv if can_use_uvs else transfer.by_nearest_point)(source, target)
    if fault:
        raise DgsimError(f"{fault}; use the method 'nearest'.")
    if transfer.uvs_overlap(source):
        warn(
            "The source's UVs overlap, so some vertices take another part's values; try the method 'nearest'."
        )
    return transfer.by_uv(source, target)
