"""Who meets whom, with which elements, and who gives way."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import get_args

import attrs
import numpy as np

from dgsim.gpu import contact as bits
from dgsim.solver.inputs import Body, Elements, Surface
from dgsim.solver.material_inputs import SelfPasses
from dgsim.solver.rigid_inputs import Rigid
from dgsim.solver.rod_inputs import Rod
from dgsim.solver.solid_inputs import Solid

_LEVELS = get_args(Elements)
_CUSHION = 0.6  # of a collider's thickness
_WITHIN = {
    "vertex": bits.POINT_POINT,
    "vertex-edge": bits.POINT_EDGE,
    "vertex-face": bits.POINT_FACE,
    "full": bits.POINT_FACE | bits.EDGE_EDGE,
}


@attrs.frozen
class Rules:
    flags: np.ndarray  # [bodies, bodies] and
    relations: np.ndarray  # [bodies, bodies, 4], as in `dgsim.gpu.contact.Contact`
    layers: list[float]
    # For strands that meet only colliders: how far they may sink into their thickness before a search finds
    # them. Hair is too thin to keep to its paths within its own radius. For other bodies it is 0.
    cushions: list[float]
    has_balls: np.ndarray

    @property
    def in_use(self) -> int:
        return functools.reduce(operator.or_, self.flags.ravel().tolist())

    @property
    def leaky(self) -> np.ndarray:
        """[bodies] whether it undoes the crossings that its cheaper self-contact lets happen."""
        own = self.flags.diagonal()
        return (own & bits.PEELED != 0) & (own & (bits.POINT_POINT | bits.POINT_EDGE | bits.POINT_FACE) != 0)

    def flags_without_peeling(self, numbers: np.ndarray) -> np.ndarray:
        flags = self.flags.copy()
        flags[numbers, numbers] &= ~(bits.PEELED | bits.RELEASED)
        return flags


def meeting_rules(bodies: Sequence[Body], layer_range: float) -> Rules:
    flags = np.zeros((len(bodies),) * 2, np.int32)
    relations = np.zeros((*flags.shape, 4), np.float32)
    for i, a in enumerate(bodies):
        for j, b in enumerate(bodies):
            own, other = a.surface, b.surface
            if i == j:
                flags[i, j] = _within(a) if _deforms(a) else 0
                depth = own.push_out_radius if own.push_out else 0
                passes = a.effect(SelfPasses)
                relations[i, j] = 1, own.self_crossover_push, passes.count if passes else 0, depth
            elif _meet(a, b, layer_range):
                flags[i, j] = _between(a, b)
                lead = other.layer - own.layer if a.material and b.material else 0
                # Only a collider's own edges can take cloth back over the tip of a spike.
                outward = flags[i, j] if a.material else _between(b, a)
                pace = max(own.crossover_push, other.crossover_push, outward & bits.OUTWARD != 0)
                yielding = _deforms(a) if _is_rigid(a) or _is_rigid(b) else np.clip(1 - lead, 0, 1)
                relations[i, j] = yielding, pace, other.push_out, 0
            if flags[i, j] and isinstance(a.material, Solid) and isinstance(b.material, Solid):
                flags[i, j] |= bits.SOLIDS
    cushions = [
        _cushion(a, [bodies[j] for j in np.flatnonzero(flags[i]).tolist()]) for i, a in enumerate(bodies)
    ]
    has_balls = np.array([body.surface.balls is not None for body in bodies])
    return Rules(flags, relations, [body.surface.layer for body in bodies], cushions, has_balls)


def _cushion(body: Body, met: Sequence[Body]) -> float:
    if not (_is_round(body) and met) or any(other.material for other in met):
        return 0.0
    return _CUSHION * min(float(np.min(other.surface.thickness)) for other in met)


def _meet(a: Body, b: Body, layer_range: float) -> bool:
    if a.material is None:
        a, b = b, a
    own, other = a.surface, b.surface
    if a.material is None or abs(own.layer - other.layer) >= layer_range:
        return False
    is_willing = own.interacts and other.interacts if b.material else own.layer >= other.layer
    is_willing |= bool(b.material) and (_is_rigid(a) or _is_rigid(b))
    return is_willing and _accepts(own, b) and _accepts(other, a)


def _accepts(own: Surface, other: Body) -> bool:
    is_wanted = other.is_in(own.accepts) and other.is_of(own.accepted_kinds)
    is_wanted &= not _deforms(other) or other.is_in(own.accepted_deformables)
    return own.collide and is_wanted and bool(np.max(own.strength) > 0)


def _within(body: Body) -> int:
    surface, balls = body.surface, body.surface.balls
    if not surface.self_collide:
        # The commands turn both aids on, and their cloth must cost nothing once selfCollide is off.
        is_peeled = surface.self_crossover_push > 0 and not (surface.self_trapped_check or _is_round(body))
        return (bits.COUNTED | bits.PEELED) * is_peeled
    if balls:
        flags = (bits.POINT_POINT | bits.REBOUNDING * (balls.bounce > 0)) * (balls.stiffness > 0)
        if not flags or _is_round(body):
            return flags
    elif _is_round(body):
        points = bits.POINT_POINT if surface.self_elements == "vertex" else bits.POINT_EDGE
        return bits.ROUND_BODY | points | (bits.EDGE_EDGE | bits.SAFE) * (surface.self_elements == "full")
    else:
        flags = _WITHIN[surface.self_elements]
    is_aided = surface.self_crossover_push > 0 or surface.self_trapped_check
    undoing = bits.SAFE if surface.self_elements == "full" and not balls else bits.PEELED * is_aided
    return flags | bits.COUNTED | undoing | bits.RELEASED * surface.self_trapped_check


def _between(a: Body, b: Body) -> int:
    own, other = a.surface, b.surface
    if not (_deforms(a) or _deforms(b)):
        return bits.COUNTED | bits.HARD
    flags = bits.COUNTED | bits.COLLIDER * (not (_deforms(a) and _deforms(b)))
    flags |= bits.ROUND_BODY * (_is_round(a) or _is_round(b))
    if _deforms(a) and other.push_out and other.push_out_radius and not _is_round(b):
        flags |= bits.LIFTED | bits.PUSHED_OUT * (not other.zones)
    if _repels(b, a):
        flags |= bits.POINT_FACE | bits.FRONT_ONLY

    mine, theirs = _level(a, b), _level(b, a)
    if _repels(a, b) and _repels(b, a):  # either may ask for more
        mine = theirs = max(mine, theirs)
    if (_repels(a, b) or _repels(b, a)) and min(mine, theirs) == 0:
        return flags
    if not _repels(b, a):
        # Bare points need meet only bare points: otherwise the pair is found the other way round.
        flags |= (bits.POINT_POINT * (mine == 0), bits.POINT_EDGE, bits.POINT_FACE)[theirs]
    flags |= bits.EDGE_EDGE * (min(mine, theirs) >= 1)
    is_firm = min(np.max(own.strength), np.max(other.strength)) >= 1
    flags |= bits.SAFE * ((mine, theirs) == (_top_level(a), _top_level(b)) and bool(is_firm))
    is_layered = bool(a.material and b.material) and own.layer != other.layer
    flags |= bits.RELEASED * (own.trapped_check or other.trapped_check or is_layered)
    has_inside = other.trapped_check and (not _deforms(b) or isinstance(b.material, Solid))
    if _deforms(a) and not _is_round(b) and (has_inside or (b.material and other.layer < own.layer)):
        flags |= bits.OUTWARD
    return flags


def _repels(body: Body, other: Body) -> bool:
    """Whether its zones act on the other's points."""
    return body.surface.zones is not None and _deforms(other)


def _is_rigid(body: Body) -> bool:
    return isinstance(body.material, Rigid)


def _deforms(body: Body) -> bool:
    return body.material is not None and not _is_rigid(body)


def _is_round(body: Body) -> bool:
    return isinstance(body.material, Rod)


def _level(body: Body, other: Body) -> int:
    """The place in `Elements` of what it meets the other with."""
    if _repels(other, body):
        return min(_LEVELS.index(body.surface.zone_elements), _top_level(body))
    if _repels(body, other):
        return _top_level(body)
    return min(_LEVELS.index(body.surface.elements), _top_level(body))


def _top_level(body: Body) -> int:
    return 1 if _is_round(body) else 2
