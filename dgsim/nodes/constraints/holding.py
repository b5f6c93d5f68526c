"""What attach, stitch and sew share: one scale of firmness, and breaking."""

from __future__ import annotations

from typing import Any

from dgsim.graph import Bool, Float, Node, is_on
from dgsim.nodes.nucleus.constraining import Constraining
from dgsim.nodes.nucleus.descriptions import Values, sent_to
from dgsim.solver.inputs import Varying

FIRMEST = 1e4  # N/m for each metre of edge, just short of rigid
DAMPING_TIME = 0.02  # s: a soft hold's damping over its stiffness


def firmness(strength: Varying) -> Any:
    """The share of `FIRMEST`. It is a power, so that strengths and weights may be multiplied in any order."""
    return strength**3


class Holding(Constraining, Node, type_name="clothConstraint", abstract=True):
    """Holds some of a cloth's vertices to something else."""

    is_history = True

    active = Bool(
        "act",
        True,
        doc="Off lets go. Each time that it comes on, the links are made anew, where things are then.",
        **sent_to(Constraining.description, "Constraint"),
    )

    _breaking = sent_to(Constraining.description, "Breaking")
    breaking = Bool(
        "brk",
        doc="Lets each link break. Even at full strength it then gives, as at just under 1.",
        **_breaking,
    )
    break_distance = Float(
        "brds",
        0.02,
        min=0,
        soft_max=1,
        unit="scene units",
        applies_if=is_on("breaking"),
        doc="How far beyond its length at rest a link must be pulled to break. At full strength each "
        "centimetre takes 100 N for a metre of edge.",
        **_breaking,
    )
    break_delay = Float(
        "brdl",
        0,
        min=0,
        soft_max=2,
        unit="s",
        applies_if=is_on("breaking"),
        doc="How long it must stay that far open.",
        **_breaking,
    )


def breaking_fields(values: Values, space_scale: float) -> dict[str, Any]:
    """Of a `Tie`."""
    if not values["breaking"]:
        return {}
    return {"break_distance": values["breakDistance"] * space_scale, "break_delay": values["breakDelay"]}
