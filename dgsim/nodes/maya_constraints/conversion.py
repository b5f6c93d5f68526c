"""From a dynamicConstraint's values, to which Maya gives no units, to ties in SI."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.nodes.maya_constraints.component import Component
from dgsim.nodes.maya_constraints.elements import EDGE
from dgsim.nodes.nucleus.bookkeeping import BodyHandle
from dgsim.nodes.nucleus.constraining import ConstraintDescription, Resolver
from dgsim.nodes.nucleus.descriptions import Values
from dgsim.nodes.nucleus.falloff import Entry, sampled
from dgsim.nodes.nucleus.material import BEND_PER_RESISTANCE
from dgsim.solver.inputs import Varying
from dgsim.solver.tie_inputs import Curve, Pairing, Side, Tie

STIFFNESS_PER_STRENGTH = 2000.0  # N/m for each kg that is linked
LEAST_MASS = 0.1  # kg: a few vertices bear far more than their own weight, and weigh less on a finer mesh
BREAK_PER_GLUE = 0.05  # m
TENSION_PER_GLUE = 200.0  # N/m: what breaks the links that hold an edge of the default cloth
PUSH_PER_FORCE = 9.8  # m/s^2
_BREAKABLE_WELD = 20.0  # its strength: a rigid link would never open, and so never break
_RATE_AT_HALF = 24.0  # 1/s, of friction and motionDrag
_WHOLE_GLUE = 1 - 1e-5  # 1, after rounding
_GREATEST = 1e9  # of a strength, a rate or a length; beyond it, 32 bits would overflow

WELD, SPRING, RUBBER_BAND = range(3)
IN_ORDER, WITHIN_DISTANCE, NEAREST = range(3)
ALL_TO_FIRST, ALL_TO_ALL, CHAIN = range(3)


@attrs.frozen(eq=False)
class _Group:
    """An active component, on its body's mesh."""

    index: int  # in componentIds
    component: Component
    body: BodyHandle
    is_deformable: bool
    vertices: np.ndarray
    strength: Varying
    glue: Varying
    weight: Varying

    def part(self, rows: slice) -> _Group:
        fields = attrs.asdict(self, recurse=False)
        cut: dict[str, Any] = {name: value[rows] for name, value in fields.items() if np.ndim(value)}
        return attrs.evolve(self, **cut)


@attrs.frozen(eq=False)
class MayaConstraint(ConstraintDescription):
    values: Values

    def ties(self, scene: Resolver) -> Iterator[Tie]:
        if self.values["tearable"] or not self._is_on:
            return
        groups = self._groups(scene)
        if self.values["constraintRelation"]:
            for first, second in self._pairs(groups):
                yield from self._between(first, second, scene)
        else:
            for group in filter(None, groups):
                yield from self._to_transform(group, scene)

    def parting(self, scene: Resolver) -> Iterator[tuple[BodyHandle, np.ndarray]]:
        """A seam within one mesh can open or break only if the solver has not already welded it."""
        if self.values["constraintRelation"] and self.values["isDynamic"] and not self.values["tearable"]:
            for pair in self._pairs(self._groups(scene)):
                if pair[0].body == pair[1].body and (self._is_weld or _are_edges(*pair)):
                    yield from ((group.body, group.vertices) for group in pair)

    def weak_spots(self, scene: Resolver) -> Iterator[Side]:
        if not (self.values["tearable"] and self._is_on):
            return
        tension = TENSION_PER_GLUE * min(self.values["glueStrengthScale"], _GREATEST)
        for group in filter(None, self._groups(scene)):
            glue = np.broadcast_to(group.glue * min(self.values["glueStrength"], 1), len(group.vertices))
            if group.is_deformable and (is_weak := glue < _WHOLE_GLUE).any():
                strengths = frozen_array(tension * glue[is_weak], np.float64)
                yield scene.side(group.body, group.vertices[is_weak], glue=strengths)

    @property
    def _is_on(self) -> bool:
        return bool(self.values["enable"] and self.values["isDynamic"])

    @property
    def _is_weld(self) -> bool:
        return self.values["constraintMethod"] == WELD

    def _groups(self, scene: Resolver) -> list[_Group | None]:
        """An inactive one keeps its place, so that the others are not linked differently."""
        return [_group(k, one, scene) for k, one in self.values["componentIds"].items() if one is not None]

    def _pairs(self, groups: list[_Group | None]) -> list[tuple[_Group, _Group]]:
        """With a surface second, and of two surfaces a collider's."""
        pairs = {
            ALL_TO_FIRST: [(groups[0], other) for other in groups[1:]],
            ALL_TO_ALL: list(itertools.combinations(groups, 2)),
            CHAIN: list(itertools.pairwise(groups)),
        }[self.values["componentRelation"]]
        if self.values["connectWithinComponent"]:
            pairs += zip(groups, groups, strict=True)
        return [
            (a, b)
            if (a.component.is_surface, b.is_deformable) < (b.component.is_surface, a.is_deformable)
            else (b, a)
            for a, b in pairs
            if a and b and (a.is_deformable or b.is_deformable)
        ]

    def _between(self, first: _Group, second: _Group, scene: Resolver) -> Iterator[Tie]:
        values, key, pairing = self.values, f"{first.index} to {second.index}", self._pairing(first, second)
        if values["excludeCollisions"]:
            a, b = (scene.contact_side(group.body, group.vertices) for group in (first, second))
            yield Tie(key=f"{key} excluded", first=a, second=b, pairing="none", excludes="each other")
        fields = self._links(scene, first, second) | {"pull": -PUSH_PER_FORCE * values["force"]}
        if values["connectionMethod"] == WITHIN_DISTANCE:
            fields["max_distance"] = min(values["maxDistance"] * scene.space_scale, _GREATEST)
        if pairing == "surface":
            fields |= self._on_surface(first, second, scene, fields["stiffness"])
        elif first.is_deformable and second.is_deformable:
            closes = fields["length"] == 0 or values["restLengthScale"] == 0
            fields["is_seam"] = self._is_weld or closes or _are_edges(first, second)
        if values["bend"] and _are_edges(first, second):
            fields["bend"] = BEND_PER_RESISTANCE * min(values["bendStrength"], _GREATEST)
            fields["break_angle"] = math.radians(values["bendBreakAngle"])
        if first is second and pairing == "listed":
            first, second = first.part(np.s_[:-1]), second.part(np.s_[1:])
        if self._needs_links(fields):
            a, b = self._glued_side(first, scene), _side(second, scene)
            yield Tie(key=key, first=a, second=b, pairing=pairing, **fields)

    def _pairing(self, first: _Group, second: _Group) -> Pairing:
        method = self.values["connectionMethod"]
        if second.component.is_surface and first is not second:
            return "surface"
        if method == IN_ORDER:
            return "listed"
        if _are_edges(first, second):
            return "seam"
        return "nearest" if method == NEAREST else "within"

    def _on_surface(self, first: _Group, second: _Group, scene: Resolver, along: float) -> dict[str, Any]:
        values, slides = self.values, bool(self.values["connectionUpdate"])
        across = _stiffness(values["tangentStrength"] * second.component.values["tangentStrength"])
        clearance = 0.0 if values["singleSided"] else None
        if values["localCollide"]:
            thickness = sum(np.mean(_thickness(group, scene)) for group in (first, second))
            clearance = min(float(thickness) * scene.space_scale * values["collideWidthScale"], _GREATEST)
        return {
            "relinks": False,
            "slides": slides,
            "slide_drag": _rate(values["friction"]) * slides,
            "sideways": 0.0 if slides or not across else along if self._is_weld else across,
            "clearance": clearance,
        }

    def _to_transform(self, group: _Group, scene: Resolver) -> Iterator[Tie]:
        values, matrix = self.values, self.values["placement"]
        frame = scene.anchor(matrix[3, :3] + np.concatenate([np.zeros((1, 3)), matrix[:3, :3]]))
        centre = Side(body=frame, vertices=frozen_array([0], np.int32))
        if values["excludeCollisions"]:
            own = scene.contact_side(group.body, group.vertices)
            yield Tie(
                key=f"{group.index} excluded", first=own, second=centre, pairing="none", excludes="everything"
            )
        if not group.is_deformable:
            return
        fields = self._links(scene, group)
        if values["force"]:
            size = float(np.linalg.norm(matrix[:3, :3], axis=1).mean())
            yield Tie(
                key=f"{group.index} pushed",
                first=scene.side(group.body, group.vertices, strength=group.strength),
                second=centre,
                pairing="listed",
                density=fields["density"],
                stiffness=0.0,
                pull=-PUSH_PER_FORCE * values["force"],
                dropoff=fields["dropoff"],
                dropoff_distance=fields["dropoff_distance"] * size,
            )
        if self._needs_links(fields):
            own = self._glued_side(group, scene)
            yield Tie(key=f"{group.index} carried", first=own, second=centre, pairing="carried", **fields)

    def _links(self, scene: Resolver, *groups: _Group) -> dict[str, Any]:
        """The fields of a tie that do not depend on what it links to."""
        values, scale = self.values, scene.space_scale
        can_break = values["glueStrength"] < 1 or any(np.min(group.glue) < 1 for group in groups)
        is_rigid = self._is_weld and not can_break
        stiffness = _stiffness(_BREAKABLE_WELD if self._is_weld else values["strength"])
        density = values["connectionDensity"] * _ramp(values["connectionDensityRange"])
        break_distance = BREAK_PER_GLUE * min(values["glueStrengthScale"], _GREATEST)
        return {
            "density": _curve(density),
            "relinks": bool(values["connectionUpdate"]),
            "mends": values["glueStrength"] >= 1,
            "length": min(values["restLength"] * scale, _GREATEST) if values["restLengthMethod"] else None,
            "length_scale": min(values["restLengthScale"], _GREATEST),
            "pulls_only": values["constraintMethod"] == RUBBER_BAND,
            "measure": "mass",
            "least_mass": LEAST_MASS,
            "stiffness": math.inf if is_rigid else stiffness,
            "damping": 0.0 if is_rigid else 2 * min(values["damp"], _GREATEST) * math.sqrt(stiffness),
            "drag": _rate(values["motionDrag"]),
            "dropoff": _curve(1 - min(values["dropoff"], _GREATEST) * (1 - _ramp(values["strengthDropoff"]))),
            "dropoff_distance": values["dropoffDistance"] * scale,
            "break_distance": break_distance if can_break else math.inf,
            "lasting_glue": _WHOLE_GLUE,
        }

    def _needs_links(self, fields: Mapping[str, Any]) -> bool:
        """Links with no strength wait for it to be keyed up, unless the node is there to exclude contact."""
        acting = ("stiffness", "sideways", "drag", "slide_drag", "pull", "bend", "clearance")
        return not self.values["excludeCollisions"] or any(map(fields.get, acting))

    def _glued_side(self, group: _Group, scene: Resolver) -> Side:
        """One of a tie's sides carries the constraint's own glue."""
        return _side(attrs.evolve(group, glue=group.glue * min(self.values["glueStrength"], 1)), scene)


def _group(index: int, component: Component, scene: Resolver) -> _Group | None:
    body = component.members.body
    if body is not None and not isinstance(body, BodyHandle):
        raise DgsimError(f"{component.members.node}.objectId has the wrong source; connect a nucleusId.")
    if body is None or not scene.has(body):
        return None
    start = scene.start(body)
    vertices, _ = component.members.on(start.mesh)
    if not len(vertices):
        return None
    strength, glue, weight = (
        np.minimum(component.mapped(stem, start.mesh), most)
        for stem, most in (("strength", _GREATEST), ("glueStrength", 1), ("weight", _GREATEST))
    )
    return _Group(index, component, body, start.is_deformable, vertices, strength, glue, weight)


def _side(group: _Group, scene: Resolver) -> Side:
    """With no glue a link is gone at once, and does not act until the frame ends."""
    values = {"strength": group.strength * (group.glue > 0), "glue": group.glue, "weight": group.weight}
    frozen = {k: frozen_array(v, np.float64) if np.ndim(v) else float(v) for k, v in values.items()}
    return scene.side(group.body, group.vertices, **frozen)


def _thickness(group: _Group, scene: Resolver) -> Varying:
    body = scene.now(group.body)
    return body.mapped("thickness", body.values["thickness"])


def _are_edges(first: _Group, second: _Group) -> bool:
    return first.component.kind == second.component.kind == EDGE


def _stiffness(strength: float) -> float:
    return STIFFNESS_PER_STRENGTH * min(strength, _GREATEST)


def _rate(share: float) -> float:
    return _RATE_AT_HALF * share / (1 - share) if share < 1 else _GREATEST


def _ramp(entries: Mapping[int, Entry]) -> np.ndarray:
    return sampled(entries) if entries else np.ones(1)


def _curve(values: np.ndarray) -> Curve:
    return tuple((values if np.ptp(values) else values[:1]).tolist())
