"""The keys that are picked in the plot, and the commands that change them."""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from dgsim import DgsimError
from dgsim.cmds.keys import can_be_keyed
from dgsim.graph import Plug
from dgsim.nodes.anim_curve import AnimCurve
from dgsim_ui.plots.trace import curve_node
from dgsim_ui.session import Session


@attrs.frozen
class KeyPoint:
    plug: Plug
    frame: float
    value: float = attrs.field(eq=False)


def _by_curve(keys: Iterable[KeyPoint]) -> dict[AnimCurve, dict[float, KeyPoint]]:
    """Two plugs may share a curve, whose keys must be changed only once."""
    found: dict[AnimCurve, dict[float, KeyPoint]] = {}
    for key in sorted(keys, key=lambda key: (str(key.plug), key.frame)):
        if curve := curve_node(key.plug):
            found.setdefault(curve, {})[key.frame] = key
    return found


def _times(frames: Iterable[float]) -> object:
    pairs = [(frame, frame) for frame in frames]
    return pairs[0] if len(pairs) == 1 else pairs


def move(session: Session, keys: Iterable[KeyPoint], frames: float, rise: float) -> None:
    """A value stops at its attribute's limits. Keys may pass others, but not land on them."""
    for curve, chosen in _by_curve(keys).items():
        values = {
            frame: key.plug.attribute.received(key.value + rise, key.plug) for frame, key in chosen.items()
        }
        if (
            rise
            and len(chosen) > 1
            and all(values[frame] == key.value + rise for frame, key in chosen.items())
        ):
            session.run("keyframe", curve, edit=True, time=_times(chosen), relative=True, valueChange=rise)
        elif rise:
            for frame, value in values.items():
                session.run(
                    "keyframe", curve, edit=True, time=(frame, frame), valueChange=float(f"{value:.12g}")
                )
        if frames:
            staying = {key.time for key in curve.keys} - chosen.keys()
            if taken := staying.intersection(frame + frames for frame in chosen):
                raise FrameTakenError(
                    f"{curve} has a key at frame {min(taken):g} already; delete that one first."
                )
            session.run(
                "keyframe",
                curve,
                edit=True,
                time=_times(chosen),
                relative=True,
                timeChange=frames,
                option="over",
            )


class FrameTakenError(DgsimError):
    pass


def set_value(session: Session, keys: Iterable[KeyPoint], value: float) -> None:
    with session.step():
        for curve, chosen in _by_curve(keys).items():
            session.run("keyframe", curve, edit=True, time=_times(chosen), valueChange=value)


def set_tangents(session: Session, keys: Iterable[KeyPoint], name: str) -> None:
    """As in Maya, a step belongs only to the way out of a key."""
    flags = {"outTangentType": name} if name == "step" else {"inTangentType": name, "outTangentType": name}
    with session.step():
        for curve, chosen in _by_curve(keys).items():
            session.run("keyTangent", curve, edit=True, time=_times(chosen), **flags)


def delete(session: Session, keys: Iterable[KeyPoint]) -> None:
    with session.step():
        for curve, chosen in _by_curve(keys).items():
            session.run("cutKey", curve, time=_times(chosen), clear=True)


def add(session: Session, plugs: Iterable[Plug], frame: float) -> list[KeyPoint]:
    """Key the value that each plug has at a frame, and return the keys. An old one keeps its tangents."""
    added = []
    with session.step():
        for plug in plugs:
            if not can_be_keyed(plug):
                raise DgsimError(f"{plug} cannot be keyed: it is locked, computed, or cannot take a curve.")
            # Only the present holds a value that was set and not yet keyed.
            reading = session.read(plug, None if frame == session.graph.time else frame)
            if not reading.has_value:
                raise DgsimError(reading.error or f"{plug} has no value at frame {frame:g} yet.")
            curve, key = curve_node(plug), KeyPoint(plug, frame, float(reading.value))
            if curve and frame in curve.key_indices:
                set_value(session, [key], key.value)
            else:
                session.run("setKeyframe", plug, time=frame, value=key.value)
            added.append(key)
    return added
