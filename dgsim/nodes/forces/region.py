"""The volume to which one of Maya's fields is confined."""

from __future__ import annotations

import math
from typing import Any, get_args

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.graph import Bool, Enum, Float, Float3, is_among
from dgsim.nodes.forces.base import OUT_FORCE
from dgsim.nodes.forces.quantities import LARGEST, vector
from dgsim.nodes.nucleus.descriptions import Units, sent_to
from dgsim.nodes.nucleus.forces import ForceDescription
from dgsim.solver.force_inputs import Region, RegionShape

_SHAPES = [shape.title() for shape in get_args(RegionShape)]


def _for(*shapes: str) -> dict[str, Any]:
    return sent_to(OUT_FORCE, "Volume", applies_if=is_among("volumeShape", *shapes))


class FieldVolume:
    volume_shape = Enum(
        "vol",
        labels=("None", *_SHAPES),
        doc="The field acts only within this shape, which its transform moves, turns and scales. Each has "
        "the radius 1 about Y and reaches from -1 to 1, but the cone, which stands on 0.",
        **sent_to(OUT_FORCE, "Volume"),
    )
    volume_exclusion = Bool("vex", doc="It acts only outside the shape instead.", **_for(*_SHAPES))
    volume_offset = Float3(
        "vfo",
        child_shorts=("vox", "voy", "voz"),
        doc="Moves the shape along the field's own axes. The field's centre stays.",
        **_for(*_SHAPES),
    )
    volume_sweep = Float(
        "vsw",
        360,
        type="doubleAngle",
        min=0,
        max=360,
        unit="degrees",
        doc="How much of a round shape there is, from X anticlockwise about Y.",
        **_for(*_SHAPES[1:]),
    )
    section_radius = Float(
        "tsr", 0.5, min=0, max=LARGEST, soft_max=1, doc="The radius of the torus's tube.", **_for("Torus")
    )


def region_of(force: ForceDescription, units: Units) -> Region | None:
    values = force.values
    if not values["volumeShape"]:
        return None
    axes = values["placement"][:3, :3] * units.space_scale
    if np.abs(axes).max() < math.inf and np.linalg.svd(axes, compute_uv=False)[-1] > 1 / LARGEST:
        to_shape = np.vstack([np.linalg.inv(axes), np.negative(vector(force, "volumeOffset", 1))])
    else:
        to_shape = np.vstack([np.eye(3) / LARGEST, np.full(3, 2 * LARGEST)])  # flat, so all is outside it
    return Region(
        shape=get_args(RegionShape)[values["volumeShape"] - 1],
        to_shape=frozen_array(to_shape + 0.0, np.float64),
        is_excluded=values["volumeExclusion"],
        sweep=math.radians(values["volumeSweep"]),
        section=values["sectionRadius"],
    )
