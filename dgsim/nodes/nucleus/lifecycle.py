"""When and how a body starts."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting


class BodyLifecycle:
    pass


class ClothLifecycle:
    pass


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    yield from ()
