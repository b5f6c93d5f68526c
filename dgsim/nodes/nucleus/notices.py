"""What a user should hear about the start of a simulation."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node
from dgsim.nodes.nucleus.places import Place, Slot

SMALLEST_CLOTH, LARGEST_CLOTH = 0.02, 30.0  # m
_VERTICES_NAMED = 3  # of each body


def odd_sizes(nucleus: Node, cloths: Mapping[Slot, Mesh], space_scale: float) -> Iterator[str]:
    """Cloth of a size that is more likely a mistake of units than meant."""
    for slot, mesh in cloths.items():
        size = float(np.ptp(mesh.points.astype(np.float64), axis=0).max()) * space_scale
        if size > LARGEST_CLOTH or 0 < size < SMALLEST_CLOTH:
            yield (
                f"{slot.body_name(nucleus)} is {size:.3g} m across, as {nucleus}.spaceScale is "
                f"{space_scale:g}, and will move like something "
                f"{'huge' if size > LARGEST_CLOTH else 'tiny'}. If that is not meant, set spaceScale to the "
                "metres in one unit (0.01 for centimetres) and check each body's thickness, or give the unit "
                "before making the cloth (currentUnit, or --units)."
            )


def crossings(nucleus: Node, count: int, places: Sequence[Place], frame: float, late: Sequence[Slot]) -> str:
    """`late` are the bodies that come in at this frame, if it is not the first."""
    edges = "1 edge passes" if count == 1 else f"{count} edges pass"
    where = "; ".join(_briefly(place, nucleus) for place in places)
    whose = f" of {', '.join(slot.body_name(nucleus) for slot in late)}" if late else ""
    return (
        f"{nucleus}: {edges} through a face at the start frame{whose}, {frame:g}, {where}. The simulation "
        "goes on, but cloth may stay caught there; move the meshes apart at that frame for a clean result. "
        "cmds.crossings and --json list every vertex."
    )


def _briefly(place: Place, nucleus: Node) -> str:
    """A few vertices from all over the list, since its first few would be neighbours."""
    shown = place.vertices[:: math.ceil(len(place.vertices) / _VERTICES_NAMED)]
    named = ", ".join(Place(place.slot, shown).components(nucleus))
    rest = len(place.vertices) - len(shown)
    return f"on {place.slot.body_name(nucleus)} at {named}" + (f" and {rest} more" if rest else "")
