"""The effects that change how a cloth's hinges and yarns behave. Nothing here loads torch."""

from __future__ import annotations

import math
from typing import Literal, get_args

import attrs
import numpy as np

from dgsim.solver.inputs import Varying

Tracking = Literal["never", "frame", "always"]
Mode = Literal["automatic", "local", "multigrid"]
MODES: tuple[Mode, ...] = get_args(Mode)


@attrs.frozen(kw_only=True)
class Rest:
    """The shape that the cloth relaxes to, where that is not simply its input at the start."""

    points: np.ndarray | None = None  # [n, 3] frozen, anywhere in space
    # Metres in a unit of UV, if the UVs are a flat pattern. At a body's start, that also gives its mass.
    pattern_scale: float | None = None
    wrinkle: Varying = 0.0  # m along the normals
    length_scale: Varying = 1.0
    angle_scale: float = 1.0


@attrs.frozen(kw_only=True)
class Bending:
    dropoff: Varying = (
        0.0  # the share of its stiffness that a hinge lacks at rest; it has all at a right angle
    )
    tracking: Tracking = "frame"  # for how long a hinge knows that it has turned past half a turn
    within_faces: bool = True  # whether a face of more than three corners resists being folded


@attrs.frozen(kw_only=True)
class Yielding:
    """Of a cloth or a soft body, by the law of `dgsim.gpu.plastic`. The lowest yield counts."""

    strain: Varying = math.inf
    flow: Varying = math.inf  # 1/s
    hardening: Varying = 0.0
    # The rest are a cloth's.
    thickness: Varying = 0.0  # m, through which bending strains it
    tension: Varying = math.inf  # N/m
    angle: Varying = math.inf  # radians, at a hinge


@attrs.frozen(kw_only=True)
class Tearing:
    threshold: Varying  # a tear begins at the tension that would truly stretch a yarn by this share
    resistance: float = 0.5  # the share of that tension at which one runs on
    most: int = 64  # points that split in a frame


@attrs.frozen
class Order:
    """Of the elastic constraints, instead of whichever is quickest."""

    kind: Literal["sorted", "parallel"]


@attrs.frozen
class Hierarchy:
    """The sets of cords that a cloth has, instead of the usual two."""

    spans: tuple[float, ...]  # in edges, rising


@attrs.frozen
class Solving:
    """The elastic solver of a cloth or a soft body. Without this effect, it is automatic."""

    mode: Mode = "automatic"


@attrs.frozen
class SelfPasses:
    """The most passes over a cloth's contacts with itself in a substep, instead of the world's number."""

    count: int


@attrs.frozen
class Coarseness:
    """Of a cloth that is solved in place of a finer one."""

    ratio: float  # of their edges' lengths
