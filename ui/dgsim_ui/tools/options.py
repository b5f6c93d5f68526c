"""The tools' settings, which last from one day to the next."""

from __future__ import annotations

import contextlib
import math

import attrs
from attrs.validators import ge, in_, le, lt
from PySide6.QtCore import QObject, QSettings, Signal

from dgsim.cmds.painting import AXES
from dgsim.geometry.brush import FALLOFFS, OPERATIONS

RADII = 1e-4, 1e5


@attrs.frozen
class Values:
    selects_through: bool = False
    keys_moves: bool = False
    operation: str = attrs.field(default="replace", validator=in_(OPERATIONS))
    value: float = attrs.field(default=1.0, validator=[ge(-1e6), lt(math.inf)])
    opacity: float = attrs.field(default=1.0, validator=[ge(0), le(1)])
    radius: float = attrs.field(default=0.1, validator=[ge(RADII[0]), le(RADII[1])])  # in scene units
    falloff: str = attrs.field(default="soft", validator=in_(tuple(FALLOFFS)))
    paints_through: bool = False
    mirrors_strokes: bool = False
    mirror_axis: str = attrs.field(default="x", validator=in_(AXES))


class Options(QObject):
    changed = Signal()

    def __init__(self, settings: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self._settings, self.now = settings, Values()
        for name, default in attrs.asdict(self.now).items():
            with contextlib.suppress(TypeError, ValueError):  # a damaged settings file
                kept = settings.value(f"tools/{name}", default, type(default))
                self.now = attrs.evolve(self.now, **{name: kept})

    def set(self, name: str, value: object) -> None:
        if getattr(self.now, name) != value:
            self.now = attrs.evolve(self.now, **{name: value})  # type: ignore[arg-type]
            self._settings.setValue(f"tools/{name}", value)
            self.changed.emit()
