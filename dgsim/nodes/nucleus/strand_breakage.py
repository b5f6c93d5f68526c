"""The breaking of strands."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.graph import Bool, Float, is_on
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.nodes.nucleus.maps import Maps, VertexMap
from dgsim.solver.rod_inputs import Breakage

if TYPE_CHECKING:
    from dgsim.geometry.strand_proxy import StrandProxy

VISIBLE_MAP = "visibleBreakStrain"  # among the links, where no proxy resamples it


class StrandBreakage:
    breakage = Bool(
        "brkg",
        doc="Lets the strands break. The output curves part there. Turning it off mends nothing.",
        **sent_to(BODY_STATE, "Breakage"),
    )
    _breakage = sent_to(BODY_STATE, "Breakage", applies_if=is_on("breakage"))
    break_strain = Float(
        "brst",
        0.1,
        min=0,
        soft_max=1,
        doc="The strain at which a strand breaks. It is judged by force: the strength in N is this times "
        "stretchStiffness, at any resolution and quality.",
        **_breakage,
    )
    break_delay = Float(
        "brdl",
        0,
        min=0,
        soft_max=1,
        unit="s",
        doc="How long a segment must stay beyond breakStrain. The count starts again when it falls below.",
        **_breakage,
    )
    break_strain_maps = Maps("breakStrain", ("bsmp", "bspv", "bsmt"), of=break_strain)


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    values, strain_map = body.values, body.links[VISIBLE_MAP]
    if values["breakage"]:
        strain = values["breakStrain"]
        yield Breakage(
            strain=_of_segments(strain_map, strain, setting) if strain_map else strain,
            delay=values["breakDelay"],
        )


@functools.lru_cache(maxsize=16)
def _of_segments(strain_map: VertexMap, strain: float, setting: Setting) -> np.ndarray:
    """A segment is as weak as its weakest visible point, so that no resolution hides a weak spot."""
    found = strain_map.applied_to(strain).astype(np.float64)
    first, second = (setting.visible or setting.start.mesh).topology.segments.T
    found[first] = np.minimum(found[first], found[second])
    if setting.proxy:
        found = cast("StrandProxy", setting.proxy).least_onwards(found)
    return frozen_array(found, np.float64)
