"""Game-style properties from colour sets."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting
from dgsim.solver.inputs import Pin, Varying


class ClothVertexProperties:
    pass


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    yield from ()


def mass_scale(cloth: BodyDescription) -> Varying:
    return 1.0


def static_pins(cloth: BodyDescription) -> tuple[Pin, ...]:
    return ()
