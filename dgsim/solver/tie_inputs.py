"""Ties: the links of every kind of constraint, seam and spring, in SI. Nothing here loads torch."""

from __future__ import annotations

import math
from typing import Literal

import attrs
import numpy as np

from dgsim.geometry.mesh import Topology
from dgsim.solver.inputs import Identity, Varying

# How links are made. Each joins a vertex of the first side to a place on the second, except as said.
Pairing = Literal[
    "listed",  # the k-th of each side, or all of one side to the other's only vertex
    "within",  # every two that are within `max_distance`
    "nearest",  # each vertex of either side to the nearest vertex of the other
    "seam",  # each vertex of either side to the nearest place on the edges between the other's vertices
    "surface",  # to the nearest place on the faces whose corners are all the second side's vertices
    "carried",  # to its own place in a frame: an anchor of four points, an origin and the ends of its axes
    "none",  # for a tie that only excludes contact
]
# What a stiffness is measured by: N/m for each link, N/m for each metre of seam, or N/m for each kg that it
# holds.
Measure = Literal["link", "length", "mass"]
Curve = tuple[float, ...]  # evenly spaced values from 0 to 1


@attrs.frozen
class Anchor:
    """Geometry that nothing pushes back: a collider, an animated mesh, or points that a transform carries."""

    points: np.ndarray  # [n, 3] frozen float64, in world space
    topology: Topology | None = None


@attrs.frozen(kw_only=True)
class Side:
    """The values that vary have one for each of `vertices`. A link takes the product of its two ends'."""

    body: Identity | Anchor | None = None  # None is the body that has the tie among its own effects
    vertices: np.ndarray  # frozen indices into its input
    strength: Varying = 1.0  # scales the stiffnesses
    glue: Varying = 1.0  # scales `break_distance`
    weight: Varying = 1.0  # how much this end moves the other; 0 is not at all


@attrs.frozen(kw_only=True)
class Tie:
    """Links are made where things are when it first appears, or when the fields down to `generation` change.

    Its sides may be the same vertices. Those of one piece of border are then never paired along that border.
    """

    name: str = attrs.field(default="a tie", eq=False)  # for messages
    key: str  # the same at every frame, and no other tie's on that body
    first: Side
    second: Side
    pairing: Pairing
    max_distance: float = math.inf  # beyond it, no link is made
    density: Curve = (1.0,)  # the share of links that are made, by their length over `max_distance`
    generation: int = 0
    relinks: bool = False  # in every frame; a link's own length is then measured anew
    mends: bool = False  # in the frame in which this comes on, links are made again if any is broken

    length: float | None = None  # at rest; None is each link's own when it was made
    length_scale: float = 1.0
    closing_time: float = 0.0  # s in which a link goes from its own length to that; never faster than 3 m/s
    pulls_only: bool = False

    measure: Measure = "link"
    least_mass: float = 0.0  # kg that the links together count as holding, when measured by mass
    stiffness: float = math.inf  # along the link
    sideways: float = 0.0  # against its turning on the face at its second end; only for "surface"
    damping: float = 0.0  # along the link, in N s/m by the same measure
    dropoff: Curve = (1.0,)  # scales stiffness and pull, by the present length over `dropoff_distance`
    dropoff_distance: float = math.inf  # beyond it a link does nothing
    pull: float = 0.0  # m/s^2 that draws the two ends together, or if negative apart
    drag: float = 0.0  # 1/s at which the ends take on one velocity

    slides: bool = False  # the second end moves over its surface, to stay nearest the first
    slide_drag: float = 0.0  # 1/s at which that sliding dies
    clearance: float | None = (
        None  # the first end stays this far from the surface, on the side where it began
    )

    break_distance: float = math.inf  # a link that is this much longer than at rest,
    break_delay: float = 0.0  # for this many seconds, is gone until the links are made again
    lasting_glue: float = math.inf  # a link with this much of its sides' glue never breaks
    bend: float = 0.0  # N m across linked borders
    break_angle: float = math.inf  # radians of such bending

    # A seam closes to the cloth's thickness, where contact would keep twice that. Ends that begin in one
    # place stay so, and their faces do not meet.
    is_seam: bool = False
    excludes: Literal["", "each other", "everything"] = ""  # what the sides' vertices make no contact with


@attrs.frozen
class Ties:
    """An effect of a body or of the world. They are solved in order, the bodies' first, so the last wins."""

    ties: tuple[Tie, ...]


@attrs.frozen
class Unwelded:
    """An effect of a body at its start: vertices that are not joined to others in the same place."""

    vertices: np.ndarray
