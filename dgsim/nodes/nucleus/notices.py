"""What a user should hear about the start of a simulation."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node
from dgsim.nodes.nucleus.places import Place, Slot

SMALLEST_CLOTH, LARGEST_CLOTH = 0.02, 30.0  # m
ODD_SIZE_RATIO = 30  # between cloth and the body that wears it
SIZE_REMEDY = (
    "If that is not meant, set spaceScale to the metres in one unit (0.01 for centimetres) and check each "
    "body's thickness, or give the unit before making the cloth (currentUnit, or --units)."
)
_VERTICES_NAMED = 3  # of each body


def odd_sizes(nucleus: Node, cloths: Mapping[Slot, Mesh], space_scale: float) -> Iterator[str]:
    for slot, mesh in cloths.items():
        if fault := odd_size(nucleus, slot, mesh, space_scale):
            yield f"{fault} {SIZE_REMEDY}"


def odd_size(nucleus: Node, slot: Slot, mesh: Mesh, space_scale: float) -> str:
    """Empty unless a cloth has a size that is more likely a mistake of units than meant."""
    size = float(np.ptp(mesh.points.astype(np.float64), axis=0).max()) * space_scale
    if not (size > LARGEST_CLOTH or 0 < size < SMALLEST_CLOTH):
        return ""
    return (
        f"{slot.body_name(nucleus)} is {size:.3g} m across, as {nucleus}.spaceScale is {space_scale:g}, "
        f"and will move like something {'huge' if size > LARGEST_CLOTH else 'tiny'}."
    )


def crossings(nucleus: Node, count: int, places: Sequence[Place], frame: float, late: Sequence[Slot]) -> str:
    return (
        f"{nucleus}: {crossing_fault(nucleus, count, places, frame, late)} The simulation goes on, but cloth "
        "may stay caught there; move the meshes apart at that frame for a clean result. cmds.crossings and "
        "--json list every vertex."
    )


def crossing_fault(
    nucleus: Node, count: int, places: Sequence[Place], frame: float, late: Sequence[Slot]
) -> str:
    """`late` are the bodies that come in at this frame, if it is not the first."""
    edges = "1 edge passes" if count == 1 else f"{count} edges pass"
    where = "; ".join(_briefly(place, nucleus) for place in places)
    whose = f" of {', '.join(slot.body_name(nucleus) for slot in late)}" if late else ""
    return f"{edges} through a face at the start frame{whose}, {frame:g}, {where}."


def _briefly(place: Place, nucleus: Node) -> str:
    """A few vertices from all over the list, since its first few would be neighbours."""
    shown = place.vertices[:: math.ceil(len(place.vertices) / _VERTICES_NAMED)]
    named = ", ".join(Place(place.slot, shown).components(nucleus))
    rest = len(place.vertices) - len(shown)
    return f"on {place.slot.body_name(nucleus)} at {named}" + (f" and {rest} more" if rest else "")
