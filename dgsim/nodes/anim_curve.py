"""Animation curves: a number that follows keys in time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from dgsim.graph import Bool, Compound, Context, Enum, Float, Generic, Node, Plug, Time
from dgsim.nodes.keyframes import Curve, Infinity, Key, Side, Tangent

TANGENT_LABELS = {tangent.name.title().replace("_", ""): tangent.value for tangent in Tangent}
_INFINITY_LABELS = {infinity.name.capitalize().replace("_", " "): infinity.value for infinity in Infinity}
_TANGENT: dict[str, Any] = {"default": Tangent.SMOOTH, "labels": TANGENT_LABELS, "section": "Keys"}
_FIXED: dict[str, Any] = {"array": True, "section": "Keys"}


class AnimCurve(Node, type_name="animCurve", abstract=True):
    """Interpolates keys. Each array has an element for a key, under that key's index."""

    is_history = True
    yields_to_set = True
    rise_scale: ClassVar[float] = 1.0  # from the unit of a fixed tangent's Y to that of the keys

    input = Time("i", 1.0, follows_scene=True, doc="The time to read; the scene's, unless it is connected.")
    key_time_value = Compound(
        "ktv",
        children=[
            Time("kt", name="keyTime", doc="The key's frame."),
            Float("kv", name="keyValue", doc="The value at that frame."),
        ],
        array=True,
        section="Keys",
        doc="The keys. Of two at one time, the later element counts.",
    )
    tangent_type = Enum("tan", doc="The tangent type of keys that have none of their own.", **_TANGENT)
    key_tan_in_type = Enum("kit", array=True, doc="How the curve enters each key.", **_TANGENT)
    key_tan_out_type = Enum("kot", array=True, doc="How the curve leaves each key.", **_TANGENT)
    key_tan_in_x = Float("kix", unit="s", doc="The time part of a fixed incoming tangent.", **_FIXED)
    key_tan_in_y = Float("kiy", doc="Its value part, in radians on a curve of angles.", **_FIXED)
    key_tan_out_x = Float("kox", unit="s", doc="The time part of a fixed outgoing tangent.", **_FIXED)
    key_tan_out_y = Float("koy", doc="Its value part, in radians on a curve of angles.", **_FIXED)
    weighted_tangents = Bool(
        "wgt", True, section="Keys", doc="On, a fixed tangent's length shapes the curve as well as its slope."
    )
    pre_infinity = Enum("pre", labels=_INFINITY_LABELS, section="Infinity", doc="Before the first key.")
    post_infinity = Enum("pst", labels=_INFINITY_LABELS, section="Infinity", doc="After the last key.")

    curve = Generic(
        "crv",
        affected_by=[
            *(key_time_value, tangent_type, key_tan_in_type, key_tan_out_type, weighted_tangents),
            *(key_tan_in_x, key_tan_in_y, key_tan_out_x, key_tan_out_y, pre_infinity, post_infinity),
        ],
        connectable=False,
        hidden=True,
        doc="The keys in order, which a change of time leaves clean.",
    )
    output = Float("o", affected_by=[input, curve], doc="The curve's value.")

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute is self.output:
            return context[self.curve].value(context[self.input])
        entering, leaving = self._sides(context, "In"), self._sides(context, "Out")
        keys = {
            time: Key(time, value, entering[index], leaving[index])
            for index, (time, value) in context[self.key_time_value].items()
        }
        return Curve(
            tuple(keys[time] for time in sorted(keys)),
            context[self.weighted_tangents],
            context[self.pre_infinity],
            context[self.post_infinity],
        )

    def _sides(self, context: Context, side: str) -> dict[int, Side]:
        tangents, runs, rises = (context[f"keyTan{side}{part}"] for part in ("Type", "X", "Y"))
        usual, frame_rate = context[self.tangent_type], context.settings.frame_rate
        return {
            i: Side(
                tangents.get(i, usual), runs.get(i, 0.0) * frame_rate, rises.get(i, 0.0) * self.rise_scale
            )
            for i in context[self.key_time_value]
        }

    def set_key(self, time: float, value: float, entering: int, leaving: int) -> None:
        """Add a key, or replace the one at that time. Later keys move up an index, to stay in order."""
        keys = self["keyTimeValue"]
        times = {index: keys[index].children[0].get() for index in keys.indices}
        index = next((i for i in times if times[i] >= time), max(times, default=-1) + 1)
        index = next((i for i in times if times[i] == time), index)
        with self.graph.edit():
            if index in times and times[index] != time:
                self._make_room(index)
            keys[index] = time, value
            self["keyTanInType"][index], self["keyTanOutType"][index] = entering, leaving

    @property
    def keys(self) -> tuple[Key, ...]:
        """In order of time."""
        return self["curve"].get().keys

    @property
    def key_indices(self) -> dict[float, int]:
        """Each key's element, by its time."""
        return {time: index for index, (time, _) in self["keyTimeValue"].get().items()}

    def remove_keys(self, times: Iterable[float]) -> None:
        doomed = set(times)
        self._arrange({time: index for time, index in self.key_indices.items() if time not in doomed})

    def move_keys(self, new_times: Mapping[float, float]) -> None:
        """Move keys with their tangents. One that lands on a key that stays replaces it."""
        indices = self.key_indices
        staying = {time: index for time, index in indices.items() if time not in new_times}
        self._arrange(staying | {new: indices[old] for old, new in new_times.items()})

    def _arrange(self, wanted: Mapping[float, int]) -> None:
        """Keep only these elements, at these times, numbered in order from 0."""
        with self.graph.edit():
            for array in self._arrays():
                old = array.get()
                is_keys = array.attribute is self.key_time_value
                new = {
                    place: (time, old[index][1]) if is_keys else old[index]
                    for place, (time, index) in enumerate(sorted(wanted.items()))
                    if index in old
                }
                for index in sorted(old.keys() - new.keys()):
                    array[index].reset()
                array.set({index: value for index, value in new.items() if old.get(index) != value})

    def _arrays(self) -> list[Plug]:
        return [self[attribute.name] for attribute in self.schema.roots if attribute.array]

    def _make_room(self, first: int) -> None:
        for array in self._arrays():
            for index, value in reversed(array.get().items()):
                if index >= first:
                    array[index + 1] = value
                    array[index].reset()


class LengthCurve(AnimCurve, type_name="animCurveTL"):
    """Animates a length, in scene units."""


class AngleCurve(AnimCurve, type_name="animCurveTA"):
    """Animates an angle, in degrees."""

    rise_scale = math.degrees(1)


class UnitlessCurve(AnimCurve, type_name="animCurveTU"):
    """Animates any other number."""


def driving_curve(plug: Plug) -> AnimCurve | None:
    return plug.source.node if plug.source and isinstance(plug.source.node, AnimCurve) else None
