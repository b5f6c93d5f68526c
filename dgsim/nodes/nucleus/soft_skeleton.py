"""Animated curves or meshes within a soft body, which carry its flesh."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, same_polygons
from dgsim.graph import Float
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.soft_material import lattice_of
from dgsim.solver.inputs import Pin

if TYPE_CHECKING:
    from dgsim.geometry.lattice import Lattice
    from dgsim.geometry.skeleton import Skeleton


class SoftSkeleton:
    skeleton = MeshData(
        "skel",
        type="generic",
        array=True,
        storable=False,
        affects=[BODY_STATE],
        section="Skeleton",
        doc="Curves or meshes that are inside the body at its start, each from a worldMesh. The flesh along "
        "and within them follows them.",
    )
    skeleton_strength = Float(
        "skst",
        1,
        min=0,
        max=1,
        doc="1 holds the flesh at the skeleton exactly, less holds it softly, and 0 lets it go.",
        **sent_to(BODY_STATE, "Skeleton"),
    )
    skeleton_radius = Float(
        "skra",
        0,
        min=0,
        soft_max=0.2,
        unit="scene units",
        doc="Flesh this near to the skeleton is held too, so more leaves less to jiggle. It is read at the "
        "start.",
        **sent_to(BODY_STATE, "Skeleton", keyable=False),
    )


def bound(lattice: Lattice, start: BodyDescription, name: str) -> Skeleton | None:
    if not (parts := _parts(start)):
        return None
    from dgsim.geometry.skeleton import Skeleton  # loads scipy

    try:
        return Skeleton(lattice, parts, start.values["skeletonRadius"])
    except DgsimError as error:
        raise DgsimError(f"{name}.skeleton holds no flesh: {error}") from None


def led(body: BodyDescription, setting: Setting) -> BodyDescription:
    """The lattice's description, with pins that lead to where the skeleton is."""
    if not (skeleton := _bound(setting)):
        return body
    parts, first = _parts(body), _parts(setting.start)
    if len(parts) != len(first) or not all(map(same_polygons, parts, first)):
        raise DgsimError(
            f"{setting.name}.skeleton has other points, faces or curves than at the start; give it geometry "
            "whose topology stays the same."
        )
    points = body.mesh.points.astype(np.float64)
    points[skeleton.held] = skeleton.targets(parts, points)
    pin = _pin(skeleton, body.values["skeletonStrength"])
    return attrs.evolve(body, mesh=body.mesh.with_points(points), pins=(*body.pins, pin))


def _parts(body: BodyDescription) -> list[Mesh]:
    return [part for part in body.links["skeleton"].values() if len(part.points)]


@functools.lru_cache(maxsize=16)
def _bound(setting: Setting) -> Skeleton | None:
    return bound(lattice_of(setting.proxy), setting.start, setting.name)


@functools.lru_cache(maxsize=16)
def _pin(skeleton: Skeleton, strength: float) -> Pin:
    return Pin(frozen_array(skeleton.held, np.int32), frozen_array(strength * skeleton.grips, np.float64))
