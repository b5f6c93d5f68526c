"""Force fields around a body."""

from __future__ import annotations

from collections.abc import Iterator

from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting


class BodyFields:
    pass


def body_effects(body: BodyDescription, setting: Setting) -> Iterator[object]:
    yield from ()
