"""Seams between two sets of vertices."""

from __future__ import annotations

import math
from collections.abc import Iterator

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.graph import Bool, Context, Enum, Float, Generic, IntArray, Plug
from dgsim.nodes.constraints.holding import DAMPING_TIME, FIRMEST, Holding, breaking_fields, firmness
from dgsim.nodes.constraints.sides import LONE_LENGTH, Weighted, coinciding, has_edge, weighted
from dgsim.nodes.maps.painted_name import PaintedName
from dgsim.nodes.nucleus.bookkeeping import BodyHandle
from dgsim.nodes.nucleus.constraining import ConstraintDescription, Resolver
from dgsim.nodes.nucleus.descriptions import Values, links_behind, sent_to, values_behind
from dgsim.solver.tie_inputs import Tie

SIDES = ("first", "second")


@attrs.frozen(eq=False)
class SeamDescription(ConstraintDescription):
    values: Values
    links: Values

    def ties(self, scene: Resolver) -> Iterator[Tie]:
        values = self.values
        if not (sides := self._sides(scene)) or not (values["active"] and values["stiffness"]):
            return
        is_listed = values["pairing"] == Stitch.pairing.labels["listed"]
        counts = [len(side.vertices) for _, side in sides]
        if is_listed and min(counts) > 1 and counts[0] != counts[1]:
            raise DgsimError(
                f"{scene.name}.pairing is 'listed', but the sides have {counts[0]} and {counts[1]} vertices; "
                "give each vertex a partner, or set it to 'seam'."
            )
        is_firm = values["stiffness"] == 1 and all((side.weights == 1).all() for _, side in sides)
        is_rigid = is_firm and not values["breaking"]
        is_line = any(has_edge(scene.start(body).mesh, side.vertices) for body, side in sides)
        stiffness = FIRMEST * firmness(values["stiffness"])
        if not is_line:
            stiffness *= LONE_LENGTH if is_listed else LONE_LENGTH / 2  # a seam links both ways
        first, second = (
            scene.side(body, side.vertices, strength=frozen_array(firmness(side.weights), np.float64))
            for body, side in sides
        )
        yield Tie(
            key="seam",
            first=first,
            second=second,
            pairing="listed" if is_listed else "seam",
            length=values["distance"] * scene.space_scale,
            closing_time=values.get("duration", 0.0),
            pulls_only=not values["keepDistance"],
            measure="length" if is_line else "link",
            stiffness=math.inf if is_rigid else stiffness,
            damping=0.0 if is_rigid else DAMPING_TIME * stiffness,
            bend=values["bend"] * sum(scene.bend(body) for body, _ in sides) / 2,
            is_seam=True,
            **breaking_fields(values, scene.space_scale),
        )

    def parting(self, scene: Resolver) -> Iterator[tuple[BodyHandle, np.ndarray]]:
        if (sides := self._sides(scene)) and (body := sides[0][0]) == sides[1][0]:
            yield body, coinciding(scene.start(body).mesh, *(side.vertices for _, side in sides))

    def _sides(self, scene: Resolver) -> list[tuple[BodyHandle, Weighted]]:
        """Both, or none if either is missing."""
        sides = []
        for name in SIDES:
            if not scene.has(body := self.links[f"{name}Body"]):
                return []
            vertices, groups = self.values[f"{name}Vertices"], self.values[f"{name}Groups"]
            place = f"{scene.name}.{name}Vertices"
            sides.append((body, weighted(scene.start(body).mesh, vertices, groups, place, body.node)))
        return sides if all(len(side.vertices) for _, side in sides) else []


class Stitch(Holding, type_name="stitch"):
    """Closes a seam at once between two sides, on one cloth or two. It does nothing while a side is empty."""

    _sides = sent_to(Holding.description, "Sides", keyable=False)
    first_body = Generic("fbd", doc="From the nucleusId of the first side's body.", **_sides)
    first_vertices = IntArray("fvt", doc="The first side's vertices.", **_sides)
    first_groups = PaintedName(
        "fgr", on="firstBody", array=True, doc="Groups that belong to it too, with their weights.", **_sides
    )
    second_body = Generic("sbd", doc="From the nucleusId of the second side's body.", **_sides)
    second_vertices = IntArray("svt", doc="The second side's vertices.", **_sides)
    second_groups = PaintedName(
        "sgr", on="secondBody", array=True, doc="Groups that belong to it too, with their weights.", **_sides
    )
    pairing = Enum(
        "prg",
        labels=("seam", "listed"),
        doc="seam links each vertex of either side to the nearest place on the other's edges. listed links "
        "the sides vertex by vertex in their order, or all of one to the other's only vertex.",
        **_sides,
    )

    _seam = sent_to(Holding.description, "Seam", min=0)
    distance = Float(
        "dst",
        0,
        soft_max=1,
        unit="scene units",
        doc="The widest that the finished seam is. One that began open closes no further than the thickness.",
        **_seam,
    )
    keep_distance = Bool(
        "kpd",
        doc="Makes the seam push as well as pull, so that it is no narrower than distance either.",
        **sent_to(Holding.description, "Seam"),
    )
    stiffness = Float(
        "stf",
        1,
        max=1,
        doc="1 is rigid and 0 lets go. Between them a metre of seam is a spring of 10,000 s^3 N/m, where s "
        "is this times the weights at both ends.",
        **_seam,
    )
    bend = Float(
        "bnd",
        1,
        soft_max=10,
        doc="The closed seam's resistance to folding, over the cloth's. 0 is a hinge.",
        **_seam,
    )

    def describe(self, plug: Plug, context: Context) -> SeamDescription:
        return SeamDescription(values_behind(plug, context), links_behind(plug, context))


class Sew(Stitch, type_name="sew"):
    """A stitch that draws its seam shut over a time, as for making up a garment from its pattern."""

    duration = Float(
        "dur",
        1,
        min=0,
        soft_max=5,
        unit="s",
        doc="The time in which each link eases from its first length to distance, at 3 m/s at most.",
        **sent_to(Holding.description, "Seam"),
    )
