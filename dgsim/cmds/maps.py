"""Commands for maps and vertex groups."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.components import find_values
from dgsim.cmds.current import scene_time
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.handles import create_node
from dgsim.cmds.map_plugs import MapPlugs, find_map, in_use, maps_of
from dgsim.cmds.resolve import file_path, find_body, find_node, find_plug, is_plug_name
from dgsim.geometry.uv_samples import missing_uvs, uv_samples
from dgsim.graph import Plug
from dgsim.nodes.maps.deformable_map import SOURCES, DeformableMap
from dgsim.nodes.maps.file import FRAME_MARK
from dgsim.nodes.nucleus.maps import PER_VERTEX

# What a map acts on in a fabric: the first of these that is not 0.
_FABRIC_VALUES = {
    "mass": ("volumeDensity", "density"),
    "stretch": ("modulus", "stretchWarp"),
    "shear": ("shearModulus", "shear"),
    "bend": ("bendModulus", "bend"),
}
_LARGEST_IMAGE = 8192
_FAITHFUL = 0.01  # of a map's range: a texture that is further off at some vertex draws a warning


@command(f="file", t="texture", vg="vertexGroup", pa="pointAttribute", cs="colorSet", ch="channel")
def setMap(
    body: Any,
    attribute: str,
    values: Any = None,
    *,
    vertices: Any = None,
    texture: Any = None,
    file: Any = None,
    vertexGroup: str | None = None,
    pointAttribute: str | None = None,
    colorSet: str | None = None,
    channel: Any = None,
    black: float | None = None,
    white: float | None = None,
) -> str | None:
    """Vary an attribute, such as "bend" or "friction", over a body. Returns the map's node, if it has one.

    These multiply the attribute: `values`, for every vertex or painted over the present map at `vertices`;
    `texture`, a node or its output; and `file`, an image, or a sequence with #### in its name. These replace
    it, from `black` (0) to `white` (the attribute now): `vertexGroup`, `pointAttribute` and `colorSet`.
    """
    plugs = find_map(body, attribute)
    given = {"values": values, "texture": texture, "file": file}
    given |= dict(zip(SOURCES, (vertexGroup, pointAttribute, colorSet), strict=True))
    kind = one_flag("setMap", **{flag: value is not None for flag, value in given.items()})
    if vertices is not None and kind != "values":
        raise FlagError(f"setMap: 'vertices' goes with 'values', not with '{kind}'; leave it out.")
    remap = {"channel": channel, "black": black, "white": white}
    remap = {flag: value for flag, value in remap.items() if value is not None}
    if remap and kind not in SOURCES:
        raise FlagError(
            f"setMap: '{min(remap)}' goes with {', '.join(SOURCES)}, not with '{kind}'; leave it out."
        )
    source = None
    if kind == "values":
        geometry = plugs.geometry
        before = np.ones(geometry.point_count) if vertices is None else as_multipliers(plugs)
        plugs.set_values(find_values(values, vertices, geometry, before, str(plugs.per_vertex)))
    else:
        if kind in SOURCES:
            settings = {kind: given[kind], "white": _base_value(plugs), **remap}
            source = create_node("deformableMap", **settings)["value"]
        else:
            source = _output_of(texture) if kind == "texture" else _file_texture(file)
        plugs.connect(source)
    # A sequence need only exist in the frames that are simulated.
    plugs.read(plugs.body["startFrame"].get())
    return str(source.node) if source else None


@command(edits=False, t="time")
def getMap(body: Any, attribute: str, time: float | None = None) -> np.ndarray | None:
    """A map's value at each vertex, now or at `time`, or None if there is no map.

    These are multipliers, except that a deformableMap gives the attribute's own values.
    """
    found = find_map(body, attribute).read(time)
    return None if found is None else found.values.copy()


@command(edits=False)
def listMaps(body: Any, all: bool = False) -> list[str]:
    """The maps that a body has in use, or `all` that it can have."""
    return sorted(stem for stem, plugs in maps_of(find_body(body)).items() if all or plugs.is_on)


@command()
def removeMap(body: Any, attribute: str) -> None:
    """Take a map away, with the nodes that nothing else reads. To switch one off, set its type to None."""
    plugs = find_map(body, attribute)
    plugs.disconnect()
    plugs.per_vertex.reset()
    plugs.kind.reset()


@command(f="file", s="size")
def convertMap(body: Any, attribute: str, file: Any = None, size: float = 1024) -> str | None:
    """Make a map per-vertex, as it is now; or with `file`, write it as an image and use that instead.

    The image is a PNG, TIFF or EXR of `size` pixels a side, and its file node is returned. Whatever drove
    the map stays connected when it becomes per-vertex, so setting the type to Texture goes back.
    """
    plugs = find_map(body, attribute)
    in_use(plugs)
    values = as_multipliers(plugs)
    if file is None:
        plugs.per_vertex.set(values)
        plugs.kind.set(PER_VERTEX)
        return None
    if not (float(size).is_integer() and 2 <= size <= _LARGEST_IMAGE):
        raise DgsimError(f"convertMap: the size cannot be {size:g}; give 2 to {_LARGEST_IMAGE} pixels.")
    source = _to_texture(plugs, values, file, int(size))
    errors = np.abs(in_use(plugs).values - values)[plugs.geometry.mesh.topology.indices]
    if errors.max() > _FAITHFUL * (np.ptp(values) or 1):
        warn(
            f"{plugs}: {file} is off by up to {errors.max():.3g} at the vertices. Give a larger size, or UVs "
            f"that do not overlap; or set {plugs.kind} back to Per-vertex."
        )
    return str(source.node)


def _to_texture(plugs: MapPlugs, values: np.ndarray, file: Any, size: int) -> Plug:
    from dgsim.formats import image
    from dgsim.geometry.uv_raster import rasterize

    path, mesh = file_path(file), plugs.geometry.mesh
    image.check_image_path(path)
    if fault := missing_uvs(mesh.topology):
        raise DgsimError(f"{plugs}: {fault}; give every face UVs, or keep the map per-vertex.")
    assert mesh.topology.uvs is not None
    # UVs beyond the unit square, as on a sewing pattern, are shrunk into it by a placement.
    used = uv_samples(mesh.topology).uvs
    corner, side = np.zeros(2), 1.0
    if used.min() < 0 or used.max() > 1:
        corner, side = used.min(0), np.ptp(used, axis=0).max() or 1.0
    low, high = (0.0, 1.0) if image.holds_any_number(path) else (min(values.min(), 0), max(values.max(), 1))
    node = create_node("file", fileTextureName=path, alphaGain=high - low, alphaOffset=low)
    placement = create_node("place2dTexture", repeatUV=(1 / side,) * 2, offset=0 - corner / side)
    placement["outUV"].connect(node["uvCoord"])
    plugs.per_vertex.set(values)
    plugs.connect(node["outAlpha"])
    # Last, since it is the one thing that an error could not take back.
    image.write_image(
        path, rasterize(mesh, (mesh.topology.uvs - corner) / side, (values - low) / (high - low), size)
    )
    return node["outAlpha"]


def _base_value(plugs: MapPlugs) -> float:
    """What the map acts on: the attribute, or the fabric's value that stands in for it."""
    fabric = plugs.body["fabric"].get() if "fabric" in plugs.body else None
    names = _FABRIC_VALUES.get(plugs.declared.stem)
    return (
        next((fabric[name] for name in names if fabric[name]), 0.0) if fabric and names else plugs.base.get()
    )


def as_multipliers(plugs: MapPlugs) -> np.ndarray:
    found = plugs.read()
    if found is None:
        return np.ones(plugs.geometry.point_count)
    if not found.replaces:
        return found.values
    if base := _base_value(plugs):
        return found.values / base
    raise DgsimError(f"{plugs.base} is 0, so no multipliers can stand for its deformableMap; set it above 0.")


def _output_of(texture: Any) -> Plug:
    if is_plug_name(texture):
        return find_plug(texture)
    node = find_node(texture)
    if not (isinstance(node, DeformableMap) or "outAlpha" in node):
        raise DgsimError(f"setMap: {node} is no texture; give one, or name an output, as in '{node}.output'.")
    return node["value" if isinstance(node, DeformableMap) else "outAlpha"]


def _file_texture(file: Any) -> Plug:
    path = file_path(file)
    node = create_node("file", fileTextureName=path, alphaIsLuminance=True)
    create_node("place2dTexture")["outUV"].connect(node["uvCoord"])
    if FRAME_MARK.search(path.stem) and not path.exists():
        node["useFrameExtension"] = True
        scene_time().connect(node["frameExtension"])
    return node["outAlpha"]
