"""Rigidity, and attraction to the input mesh."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting


class ClothGuides:
    pass


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    yield from ()
