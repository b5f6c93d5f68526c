"""One tie from frame to frame: its links, their lengths, and which have broken."""

from __future__ import annotations

import functools
import math

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.gpu import links as kinds
from dgsim.solver.inputs import Varying
from dgsim.solver.pairing import End, after_tears, both_ends, curve_at, make_links, moored, openings
from dgsim.solver.state import Memory
from dgsim.solver.tie_inputs import Tie

CLOSING_SPEED = 3.0  # m/s
_HARDEST = 1.5  # thicknesses in a substep
_COINCIDENT = 0.25  # of the thickness
_KEPT = "recipe", "links", "fate", "age", "moorings"
# What a link hands to the next frame: its length at rest, for how long it has been too open, whether it is
# whole, and whether its seam has been shut.
_FATE = np.dtype([("length", np.float32), ("strained", np.float32), ("is_whole", bool), ("is_sewn", bool)])


@attrs.frozen(eq=False)
class Matter:
    """[m] of an end's points."""

    masses: np.ndarray  # infinite where they are led
    thickness: np.ndarray
    shares: Varying = 1.0  # of their masses before any tear, which the links go on holding


class Bond:
    """A tie in one frame. `owner` is the index of the body under which it is remembered."""

    def __init__(
        self, tie: Tie, owner: int, ends: tuple[End, End], matter: tuple[Matter, Matter], memory: Memory
    ) -> None:
        self.tie, self.ends, self._matter = tie, ends, matter
        self._keys = {name: (owner, f"tie {tie.key}: {name}") for name in _KEPT}
        shapes = [(end.chosen, end.whole_count, end.index is None) for end in ends]
        recipe = content_key(shapes, tie.pairing, tie.max_distance, tie.density, tie.generation)
        self._recipe = np.frombuffer(recipe, np.uint8)
        known = {name: memory.get(key) for name, key in self._keys.items()}
        is_same = known["recipe"] is not None and np.array_equal(known["recipe"], self._recipe)
        self._age = float(memory[self._keys["age"]][0]) if is_same else 0.0
        if is_same and not tie.relinks:
            self.links, self._fate = memory[self._keys["links"]], memory[self._keys["fate"]]
            self._moorings = known["moorings"]
        else:
            self.links, self._moorings = make_links(tie, *ends), None
            self._fate = np.zeros(len(self.links), _FATE)
            self._fate["length"], self._fate["is_whole"] = self.links["length"], True
        if self._moorings is not None:
            self.links = after_tears(self.links, self._moorings, *ends)
        if any(end.moorings for end in ends):
            self._moorings = moored(self.links, *ends)  # for the tears that follow this frame

    @property
    def is_whole(self) -> np.ndarray:
        return self._fate["is_whole"]

    def broken_by(self, memory: Memory) -> np.ndarray:
        """[k] true for the links that broke in this frame, which led to that memory."""
        return self.is_whole & ~memory[self._keys["fate"]]["is_whole"]

    def _at_ends(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points, corners = both_ends(self.links, first, second)
        return points, (corners * self.links["weights"]).sum(1)

    def _of_sides(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A field of the sides, at each link's point and at its other end."""
        sides = self.tie.first, self.tie.second
        return self._at_ends(
            *(_spread(end, getattr(side, name)) for side, end in zip(sides, self.ends, strict=True))
        )

    @functools.cached_property
    def _thickness(self) -> np.ndarray:
        return np.mean(self._at_ends(*(matter.thickness for matter in self._matter)), axis=0)

    @functools.cached_property
    def began_closed(self) -> np.ndarray:
        return self.links["length"] < _COINCIDENT * self._thickness

    @functools.cached_property
    def _is_sewing(self) -> np.ndarray:
        return self.tie.is_seam & ~self.began_closed & ~self._fate["is_sewn"]

    @functools.cached_property
    def _goals(self) -> np.ndarray:
        tie, own = self.tie, self.links["length"]
        goals = (own if tie.length is None else np.full(len(own), tie.length)) * tie.length_scale
        return (
            np.where(self.began_closed, goals, np.maximum(goals, self._thickness)) if tie.is_seam else goals
        )

    def lengths_after(self, duration: float) -> np.ndarray:
        tie, own, now, goal = self.tie, self.links["length"], self._fate["length"], self._goals
        share = min((self._age + duration) / tie.closing_time, 1) if tie.closing_time else 1
        wanted = own + (goal - own) * share * share * (3 - 2 * share)
        return np.clip(wanted, now - CLOSING_SPEED * duration, now + CLOSING_SPEED * duration)

    def columns(self, duration: float) -> dict[str, np.ndarray]:
        """The fields of these names in `dgsim.gpu.links.Links`."""
        tie, links = self.tie, self.links
        fade: Varying = 1.0
        if math.isfinite(tie.dropoff_distance):
            reach = np.linalg.norm(openings(links, *self.ends), axis=1) / max(tie.dropoff_distance, 1e-30)
            fade = np.maximum(curve_at(tie.dropoff, reach), 0) * (reach <= 1)
        strength = np.prod(self._of_sides("strength"), axis=0)
        size = {"link": 1.0, "length": links["span"], "mass": self._masses()}[tie.measure] * strength * fade
        stiffnesses = [
            np.minimum(min(value, kinds.RIGID) * size, kinds.RIGID)
            for value in (tie.stiffness, tie.sideways, tie.damping)
        ]
        # A damper would only make a rigid link lag.
        stiffnesses[2] = stiffnesses[2] * (
            (stiffnesses[0] < kinds.RIGID) | (0 < tie.sideways < tie.stiffness)
        )
        is_surface = tie.pairing == "surface"
        kind = (
            kinds.PRESENT
            | kinds.PULLS_ONLY * tie.pulls_only
            | kinds.FRAMED * (is_surface and tie.sideways > 0 and not tie.slides)
            | kinds.SLIDES * (is_surface and tie.slides)
            | kinds.KEEPS_CLEAR * (is_surface and tie.clearance is not None)
        )
        # A point that lies on its surface is taken to be in front.
        is_on = links["length"] < 1e-6
        offsets = (
            np.column_stack([links["beside"], links["height"]]) / np.maximum(links["length"], 1e-6)[:, None]
        )
        offsets[is_on] = 0, 0, 0, 1
        acts = np.minimum(strength, 1)
        pushes = (
            tie.pull * fade * strength,
            tie.drag * acts,
            min(tie.slide_drag, 1e12) * acts,
            np.full(len(links), tie.clearance or 0),
        )
        given, taken = self._of_sides("weight")
        # An open seam may have a limb in its way, and contact can stop only so much in one substep.
        hardest = np.where(
            self._is_sewing, _HARDEST * np.maximum(self._thickness, 0.05 * links["span"]), 1e10
        )
        heavier = np.maximum(np.maximum(given, taken), 1e-30)
        return {
            "kinds": np.where(self.is_whole & (strength > 0), kind, 0).astype(np.int32),
            "weights": np.column_stack([links["weights"], self.lengths_after(duration)]),
            "offsets": offsets,
            "springs": np.column_stack([*stiffnesses, self._fate["length"]]),
            "pushes": np.column_stack(pushes),
            "yielding": np.column_stack([taken / heavier, given / heavier, 0 * given, 0 * given]),
            "hardest": hardest,
        }

    def fixes_points(self, duration: float) -> np.ndarray:
        """[k] true where a link leaves its point no freedom against its other end."""
        columns = self.columns(duration)
        kind, (along, sideways, _, length) = columns["kinds"], columns["springs"].T
        is_short = np.maximum(length, columns["weights"][:, 3]) < 1e-6
        is_firm = (
            (kind > 0) & (kind & kinds.SLIDES == 0) & (along >= kinds.RIGID) & (columns["yielding"][:, 0] > 0)
        )
        return is_firm & np.where(
            kind & kinds.FRAMED, (sideways >= kinds.RIGID) & (not self.tie.pulls_only), is_short
        )

    def inverse_masses(self) -> np.ndarray:
        """[k, 4] of each link's point and corners."""
        return np.column_stack(both_ends(self.links, *(1 / matter.masses for matter in self._matter)))

    def _masses(self) -> np.ndarray:
        """What each link holds: a point's mass is shared among its links."""
        point, other = self._at_ends(*(matter.shares / matter.masses for matter in self._matter))
        keys = (
            2 * np.where(point > 0, self.links["point"], self.links["corners"][:, 0])
            + self.links["is_reversed"]
        )
        masses = 1 / np.maximum(point + other, 1e-30) / np.bincount(keys, minlength=1)[keys]
        return masses * max(self.tie.least_mass / max(masses.sum(), 1e-30), 1)

    def remember(
        self, duration: float, ended: tuple[End, End], slid: dict[str, np.ndarray], snapped: np.ndarray
    ) -> Memory:
        """`slid` holds new values for fields of the links. `snapped` marks those bent too far."""
        tie, links, fate = self.tie, self.links, self._fate.copy()
        if slid:
            links = links.copy()
            for name, values in slid.items():
                links[name] = values
        fate["length"] = self.lengths_after(duration)
        excess = np.linalg.norm(openings(links, *ended), axis=1) - fate["length"]
        if self._is_sewing.any():
            fate["is_sewn"] |= (
                (self._age + duration >= tie.closing_time)
                & (excess < links["span"])
                & (fate["length"] <= self._goals + 1e-6)
            )
            fate["length"] += np.maximum(excess, 0) * (self._is_sewing & fate["is_sewn"])
        if math.isfinite(tie.break_distance):
            glue = np.prod(self._of_sides("glue"), axis=0)
            is_open = ((excess > tie.break_distance * glue) | (glue <= 0)) & (glue < tie.lasting_glue)
            fate["strained"] = (fate["strained"] + duration) * is_open
            fate["is_whole"] &= ~(is_open & (fate["strained"] >= tie.break_delay * (1 - 1e-5)))
        fate["is_whole"] &= ~snapped
        kept = {"recipe": self._recipe, "links": links, "fate": fate, "age": np.array([self._age + duration])}
        if self._moorings is not None:
            kept["moorings"] = self._moorings
        return {self._keys[name]: array for name, array in kept.items()}


def has_broken_links(tie: Tie, memory: Memory) -> bool:
    fates = (fate for (_, name), fate in memory.items() if name == f"tie {tie.key}: fate")
    return any(not fate["is_whole"].all() for fate in fates)


def _spread(end: End, values: Varying) -> np.ndarray:
    spread = np.zeros(len(end.points))
    spread[end.chosen] = values
    return spread[end.moorings.origins] if end.moorings else spread
