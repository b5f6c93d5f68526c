"""What belongs to a whole scene and to no node."""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from dgsim.base import units
from dgsim.base.errors import DgsimError
from dgsim.graph.names import legal_name
from dgsim.graph.numbers import finite_number


def _frame(value: float) -> float:
    return finite_number(value, "A bound of the playback range")


def _namespaces(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({legal_name(name) for name in names if name}))


@attrs.frozen
class Settings:
    """Changing a unit rescales nothing. All times are in frames."""

    frame_rate: float = attrs.field(default=24.0, converter=units.frame_rate)
    linear_unit: str = attrs.field(default="m", converter=units.length_unit)
    # The range that is played and exported, and the whole range of the animation around it.
    min_time: float = attrs.field(default=1.0, converter=_frame)
    max_time: float = attrs.field(default=120.0, converter=_frame)
    animation_start: float = attrs.field(default=1.0, converter=_frame)
    animation_end: float = attrs.field(default=200.0, converter=_frame)
    namespaces: tuple[str, ...] = attrs.field(default=(), converter=_namespaces)  # kept even while empty
    namespace: str = ""  # that new nodes go into; it is not saved

    def __attrs_post_init__(self) -> None:
        for start, end in ((self.min_time, self.max_time), (self.animation_start, self.animation_end)):
            if start > end:
                raise DgsimError(f"The playback range cannot run from {start:g} back to {end:g}; swap them.")

    @property
    def metres_per_unit(self) -> float:
        return units.METRES_PER_UNIT[self.linear_unit]
