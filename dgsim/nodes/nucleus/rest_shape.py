"""The shape that a cloth relaxes to."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.surface import polygon_areas
from dgsim.graph import Bool, Float, is_on
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps
from dgsim.solver.material_inputs import Rest

_shape = sent_to(BODY_STATE, "Rest Shape", type="float")


class BodyRestShape:
    rest_length_scale = Float(
        "rlsc",
        1,
        min=0,
        soft_max=2,
        doc="Shrinks or grows a cloth: 0.9 makes every edge a tenth shorter.",
        **_shape,
    )


class ClothRestShape:
    rest_shape_mesh = MeshData(
        "rsmh",
        type="generic",
        affects=[BODY_STATE],
        section="Rest Shape",
        doc="The shape that the cloth relaxes to, instead of its input at the start. It may be animated and "
        "lie anywhere, and has the input's vertices and faces.",
    )
    rest_from_uvs = Bool(
        "rfuv",
        name="restFromUVs",
        doc="Takes the UVs as the flat pattern that the cloth was cut from: its lengths, its mass, and no "
        "folds. It is read at the cloth's start.",
        **sent_to(BODY_STATE, "Rest Shape", keyable=False),
    )
    pattern_scale = Float(
        "ptsc",
        0,
        min=0,
        soft_max=100,
        unit="scene units",
        applies_if=is_on("restFromUVs"),
        doc="The length of one unit of UV, for restFromUVs. 0 takes the median over the edges, as they are "
        "at the start.",
        **sent_to(BODY_STATE, "Rest Shape", keyable=False),
    )
    bend_angle_scale = Float(
        "basc",
        1,
        soft_min=0,
        soft_max=2,
        doc="Scales the angles at rest: 0 irons the cloth flat, and more than 1 deepens its folds.",
        **_shape,
    )
    wrinkle_map_scale = Float(
        "wms",
        1,
        soft_min=-1,
        soft_max=1,
        unit="scene units",
        doc="How far a wrinkle map of 1 moves the rest shape along its normals. With no map it does nothing.",
        **_shape,
    )
    length_maps = Maps(
        "restLengthScale", ("rlmp", "rlpv", "rlmt"), of=BodyRestShape.rest_length_scale, default=1.0
    )
    wrinkle_maps = Maps("wrinkle", ("wkmp", "wpv", "wmt"), of=wrinkle_map_scale, default=0.0)


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values = body.values
    wrinkle = body.mapped("wrinkle", values["wrinkleMapScale"]) if "wrinkle" in body.maps else 0.0
    rest = Rest(
        points=_points(body, setting),
        pattern_scale=_pattern_scale(setting),
        wrinkle=wrinkle * setting.space_scale,
        length_scale=body.mapped("restLengthScale", values["restLengthScale"]),
        angle_scale=values["bendAngleScale"],
    )
    if (
        rest.points is not None
        or rest.pattern_scale
        or np.any(wrinkle)
        or np.any(rest.length_scale != 1)
        or rest.angle_scale != 1
    ):
        yield rest


@functools.lru_cache(maxsize=16)
def _pattern_scale(setting: Setting) -> float | None:
    values, mesh = setting.start.values, setting.start.mesh
    if not values["restFromUVs"]:
        return None
    if setting.proxy and not setting.proxy.keeps_pattern:
        raise DgsimError(
            f"{setting.name}.restFromUVs is on, but its UVs are missing or in too many pieces for a reduced "
            "mesh; unfold them in whole panels, or set simulationResolution to full."
        )
    uvs, at = mesh.topology.uvs, mesh.topology.uv_indices
    if uvs is None or at is None or (at < 0).any():
        raise DgsimError(
            f"{setting.name}.restFromUVs is on, but its mesh has faces with no UVs; give every face its "
            f"place in the flat pattern, or turn it off."
        )
    flat = Mesh(np.pad(uvs, ((0, 0), (0, 1))), Topology(mesh.topology.counts, at))
    if np.median(polygon_areas(flat)) <= 0:
        raise DgsimError(
            f"{setting.name}.restFromUVs is on, but its UVs have no area; unfold them, or turn it off."
        )
    now, cut = (lengths_of(own.points, own.topology.sides) for own in (mesh, flat))
    scale = float(values["patternScale"] or np.median(now[cut > 0] / cut[cut > 0]))
    return max(scale * setting.space_scale, 1e-9)  # any less would leave the points no mass


def _points(cloth: BodyDescription, setting: Setting) -> np.ndarray | None:
    if not len(cloth.links["restShapeMesh"].points):
        return None
    return frozen_array(
        checked_rest_shape(cloth, setting.name).points.astype(float) * setting.space_scale, float
    )


def checked_rest_shape(cloth: BodyDescription, name: str) -> Mesh:
    rest, own = cloth.links["restShapeMesh"], cloth.mesh
    faces, own_faces = rest.topology, own.topology
    if (
        len(rest.points) != len(own.points)
        or not np.array_equal(faces.counts, own_faces.counts)
        or not np.array_equal(faces.indices, own_faces.indices)
    ):
        raise DgsimError(
            f"{name}.restShapeMesh has {len(rest.points):,} vertices and {len(faces.counts):,} "
            f"faces that are not the {len(own.points):,} and {len(own_faces.counts):,} of its input; "
            f"connect a reshaped copy of the input."
        )
    return rest
