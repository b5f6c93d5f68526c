"""What strands are made of, and its conversion to SI. docs/strands.md lists it."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, cast

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Topology
from dgsim.geometry.widths import radius_factors, with_widths
from dgsim.graph import Enum, Float
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import LEAST_SHARE, Maps, VertexMap
from dgsim.nodes.nucleus.strand_presets import STRAND_PRESETS
from dgsim.solver.rod_inputs import Rod

if TYPE_CHECKING:
    from dgsim.geometry.strand_proxy import StrandProxy

_ROPE = STRAND_PRESETS["Rope"]
_THINNEST = math.sqrt(LEAST_SHARE)  # of the greatest radius: a tip that tapers to nothing needs some mass


class StrandMaterial:
    _material = sent_to(BODY_STATE, "Material")
    radius = Float(
        "rad",
        _ROPE.radius,
        min=1e-9,
        max=1e9,
        soft_max=0.05,
        unit="scene units",
        doc="Times the curves' own radius at each point, this gives the mass, the distance kept in "
        "collisions and the width that is shown.",
        **_material,
    )
    density = Float(
        "dens",
        _ROPE.density,
        min=1e-3,
        soft_max=8000,
        unit="kg/m^3",
        doc="A metre of strand weighs this times the area of its cross-section.",
        **_material,
    )
    stretch_stiffness = Float(
        "sstf",
        _ROPE.stretchStiffness,
        min=1e-6,
        soft_max=1e5,
        unit="N",
        doc="EA: a pull of a hundredth of this makes a strand 1 % longer.",
        **_material,
    )
    bending_stiffness = Float(
        "bdst",
        _ROPE.bendingStiffness,
        min=0,
        soft_max=0.05,
        unit="N m^2",
        doc="EI: the moment that bends a strand by one radian for each metre.",
        **_material,
    )
    twist_stiffness = Float(
        "twst",
        _ROPE.twistStiffness,
        min=0,
        soft_max=0.05,
        unit="N m^2",
        doc="GJ: the moment that twists a strand by one radian for each metre. Curls and coils need it to "
        "keep their shape.",
        **_material,
    )
    damping = Float(
        "dmpg",
        _ROPE.damping,
        min=0,
        soft_max=0.2,
        unit="s",
        doc="Calms stretching, bending and twisting, and leaves a strand free to fall and swing as a whole. "
        "A vibration of f Hz has the damping ratio 3.14 f times this.",
        **_material,
    )
    radius_maps = Maps("radius", ("ramp", "rapv", "ramt"), of=radius)
    density_maps = Maps("density", ("demp", "depv", "demt"), of=density)
    stretch_maps = Maps("stretch", ("stmp", "stpv", "stmt"), of=stretch_stiffness)
    bending_maps = Maps("bending", ("bemp", "bepv", "bemt"), of=bending_stiffness)
    twist_maps = Maps("twist", ("twmp", "twpv", "twmt"), of=twist_stiffness)
    damping_maps = Maps("damping", ("dgmp", "dgpv", "dgmt"), of=damping)

    rest_shape = Enum(
        "rshp",
        labels=("As Drawn", "Straight"),
        doc="Whether a strand keeps the bends that it has at its start, or loses them. It takes a second to "
        "change between the two, also from the start.",
        **sent_to(BODY_STATE, "Rest Shape"),
    )
    loop_twist = Float(
        "lptw",
        0,
        soft_min=-1800,
        soft_max=1800,
        unit="degrees",
        doc="How far each closed curve was twisted before its ends were joined. It is read at the start.",
        **sent_to(BODY_STATE, "Rest Shape", keyable=False),
    )


def sections(body: BodyDescription, name: object) -> tuple[VertexMap, VertexMap]:
    """At each point the radius that collides, and the mass of a metre over the scene's unit squared."""
    values, maps = body.values, body.maps
    found = _sections(
        body.mesh.topology, values["radius"], maps.get("radius"), values["density"], maps.get("density")
    )
    if not found[0].values.any():
        raise DgsimError(
            f"{name}.radius is 0 at every point, times the curves' own radius and its map; raise those."
        )
    return found


@functools.lru_cache(maxsize=16)
def _sections(
    topology: Topology, radius: float, radius_map: VertexMap | None, density: float, by: VertexMap | None
) -> tuple[VertexMap, VertexMap]:
    radii = _radii(topology, radius, radius_map)
    radii = np.maximum(radii, _THINNEST * radii.max())
    masses = (by.applied_to(density) if by else density) * math.pi * radii**2
    return VertexMap(frozen_array(radii, np.float64), True), VertexMap(frozen_array(masses, np.float64), True)


def _radii(topology: Topology, radius: float, radius_map: VertexMap | None) -> np.ndarray:
    rows = slice(None) if topology.sources is None else topology.sources
    return (radius_map.applied_to(radius)[rows] if radius_map else radius) * radius_factors(topology).clip(0)


@functools.lru_cache(maxsize=16)
def shown_topology(topology: Topology, radius: float, radius_map: VertexMap | None) -> Topology:
    """With the strands' widths. It is the same object for as long as they are the same."""
    return with_widths(topology, 2 * _radii(topology, radius, radius_map))


def material(body: BodyDescription, setting: Setting) -> Rod:
    values, start = body.values, setting.start.values
    return Rod(
        density=_per_metre(body.links["lineDensity"], setting),
        stretch=body.mapped("stretch", values["stretchStiffness"]),
        bend=body.mapped("bending", values["bendingStiffness"]),
        twist=body.mapped("twist", values["twistStiffness"]),
        damping=body.mapped("damping", values["damping"]),
        is_straight=bool(values["restShape"]),
        clamps_ends=values["clampEnds"],
        loop_twist=math.radians(start["loopTwist"]),
    )


@functools.lru_cache(maxsize=16)
def _per_metre(masses: VertexMap, setting: Setting) -> float | np.ndarray:
    found = masses.values * setting.space_scale**2
    if setting.proxy:
        found = cast("StrandProxy", setting.proxy).per_length(found)
    return frozen_array(found, np.float64) if np.ptp(found) else float(found[0])
