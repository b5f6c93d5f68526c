"""Attributes that hold numbers."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, suggestion
from dgsim.graph.attribute import Attribute, Compound, plain, refusal

_LARGEST_INT = 2**31 - 1


def finite_number(value: Any, place: object) -> float:
    """A Python, numpy or torch scalar as a finite float."""
    if type(value) is not float:
        value = plain(value)
        if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
            value = value.item()
        if not isinstance(value, numbers.Real):
            raise refusal(place, value, "a number")
    try:
        if math.isfinite(value):
            return float(value)
    except OverflowError:  # an integer beyond any float
        pass
    raise refusal(place, value, "a finite number")


@attrs.define(eq=False, repr=False, slots=False)
class Number(Attribute):
    """`min` and `max` are hard limits. The soft ones only give a slider its range."""

    family = "number"
    usual_default = 0

    min: float | None = attrs.field(default=None, kw_only=True)
    max: float | None = attrs.field(default=None, kw_only=True)
    soft_min: float | None = attrs.field(default=None, kw_only=True)
    soft_max: float | None = attrs.field(default=None, kw_only=True)

    def _finish(self) -> None:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise DgsimError(f"{self.name} has a minimum of {self.min:g}, above its maximum; swap them.")
        if self.default is None:
            self.default = self.received(0, self.name)
        super()._finish()

    def clamped(self, number: float) -> float:
        if self.min is not None and number < self.min:
            return float(self.min)
        if self.max is not None and number > self.max:
            return float(self.max)
        return number

    def checked(self, value: Any, place: object) -> Any:
        number = finite_number(value, place)
        if self.clamped(number) != number:
            if self.min is not None and self.max is not None:
                raise refusal(place, value, f"a value from {self.min:g} to {self.max:g}")
            bound = f"{self.min:g} or more" if self.min is not None else f"{self.max:g} or less"
            raise refusal(place, value, f"a value of {bound}")
        return number

    def received(self, value: Any, place: object) -> Any:
        # A curve that overshoots between two valid keys must not stop a shot.
        return self.clamped(finite_number(value, place))


class Float(Number):
    """A real number, always held in double precision."""

    usual_type = "double"


@attrs.define(eq=False, repr=False, slots=False)
class Time(Number):
    """A time in frames. With `follows_scene` it is the scene's time whenever nothing is connected."""

    usual_type = "time"

    unit: str = attrs.field(default="frames", kw_only=True)
    follows_scene: bool = attrs.field(default=False, kw_only=True)


class Int(Number):
    """A whole number of 32 bits."""

    usual_type = "long"

    def checked(self, value: Any, place: object) -> int:
        number = super().checked(value, place)
        if not number.is_integer() or abs(number) > _LARGEST_INT:
            raise refusal(place, value, "a whole number that fits in 32 bits")
        return int(number)

    def received(self, value: Any, place: object) -> int:
        nearest = int(self.clamped(math.floor(finite_number(value, place) + 0.5)))
        return max(-_LARGEST_INT, min(nearest, _LARGEST_INT))


class Bool(Number):
    usual_type = "bool"

    def checked(self, value: Any, place: object) -> bool:
        number = finite_number(value, place)
        if number not in (0, 1):
            raise refusal(place, value, "True or False (1 or 0)")
        return bool(number)

    def received(self, value: Any, place: object) -> bool:
        return abs(finite_number(value, place)) >= 0.5


def _numbered(labels: Mapping[str, int] | Sequence[str]) -> dict[str, int]:
    return dict(labels) if isinstance(labels, Mapping) else {label: i for i, label in enumerate(labels)}


@attrs.define(eq=False, repr=False, slots=False)
class Enum(Number):
    """One of several numbers, each with a label. `labels` is a list, or maps each label to its number."""

    usual_type = "enum"

    labels: dict[str, int] = attrs.field(kw_only=True, converter=_numbered)

    def label(self, number: int) -> str:
        return next(label for label, value in self.labels.items() if value == number)

    def checked(self, value: Any, place: object) -> int:
        if isinstance(value, str):
            number = {label.lower(): number for label, number in self.labels.items()}.get(value.lower())
            if number is not None:
                return number
        elif finite_number(value, place) in self.labels.values():
            return int(value)
        choices = ", ".join(f"{number} ({label})" for label, number in self.labels.items())
        hint = suggestion(value, self.labels) if isinstance(value, str) else ""
        raise DgsimError(f"{refusal(place, value, f'one of {choices}')}{hint}")

    def received(self, value: Any, place: object) -> int:
        number = finite_number(value, place)
        if number in self.labels.values():
            return int(number)
        return min(self.labels.values(), key=lambda choice: abs(choice - number))


@attrs.define(eq=False, repr=False, slots=False)
class Float3(Compound):
    """Three numbers, whose children are named by adding X, Y and Z to both names.

    `axes` replaces those endings, and `child_shorts` the children's short names.
    """

    usual_type = "double3"

    axes: Sequence[str] = attrs.field(default=("X", "Y", "Z"), kw_only=True)
    child_shorts: Sequence[str] = attrs.field(default=(), kw_only=True)
    child_type: str = attrs.field(default="", kw_only=True)

    def _finish(self) -> None:
        shorts = self.child_shorts or [self.short + axis.lower() for axis in self.axes]
        shared = (
            "unit",
            "section",
            "inert",
            "output",
            "input",
            "connectable",
            "storable",
            "keyable",
            "hidden",
        )
        self.children = tuple(
            Float(
                short,
                default,
                name=self.name + axis,
                type=self.child_type or self.type.removesuffix("3"),
                doc=f"The {axis} part of {self.name}.",
                **{field: getattr(self, field) for field in shared},
            )
            for axis, short, default in zip(self.axes, shorts, self.default or (0, 0, 0), strict=True)
        )
        super()._finish()
