"""Which curves and keys a command means by its objects and its `attribute`, `time` and `index` flags."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

from dgsim.base.errors import FlagError
from dgsim.cmds.resolve import find_targets, flattened, plug_of, shapes_of
from dgsim.graph import Node, Plug
from dgsim.graph.numbers import finite_number
from dgsim.nodes.anim_curve import AnimCurve


def curves_of(targets: Iterable[Node | Plug]) -> list[AnimCurve]:
    """The curves that drive plugs and nodes. A transform includes its shapes; a curve is itself."""
    found: list[Node] = []
    for target in targets:
        if isinstance(target, Plug):
            plugs = target.walk()
        else:
            found.append(target)
            plugs = [plug for node in (target, *shapes_of(target)) for plug in node.incoming()]
        found += [plug.source.node for plug in plugs if plug.source]
    return [node for node in dict.fromkeys(found) if isinstance(node, AnimCurve)]


def find_curves(objects: Sequence[Any], attribute: Any, command_name: str) -> list[AnimCurve]:
    names = flattened([attribute])
    targets: list[Node | Plug] = []
    for target in find_targets(objects, command_name):
        if isinstance(target, Node) and names:
            targets += [plug_of(target, str(name)) for name in names]
        else:
            targets.append(target)
    return curves_of(targets)


def find_keys(
    objects: Sequence[Any], attribute: Any, time: Any, index: Any, command_name: str
) -> dict[AnimCurve, list[int]]:
    """The places, in order of time, of the chosen keys. A curve with none is left out."""
    times, places = spans(time, f"{command_name}: the time"), spans(index, f"{command_name}: the index")
    chosen = {
        curve: [i for i, key in enumerate(curve.keys) if _within(key.time, times) and _within(i, places)]
        for curve in find_curves(objects, attribute, command_name)
    }
    return {curve: found for curve, found in chosen.items() if found}


def spans(given: Any, place: str) -> list[tuple[float, float]]:
    """From `5`, `(5,)`, `(5, 10)`, `"5:10"`, `"5:"`, or a list of those. None and `()` mean all."""
    if isinstance(given, list):
        return [span for item in given for span in spans(item, place)]
    ends = given if isinstance(given, tuple) else (given,)
    if len(ends) == 1 and isinstance(ends[0], str):
        ends = tuple(ends[0].split(":"))
    if len(ends) > 2:
        raise FlagError(f"{place} cannot be {reprlib.repr(given)}; give a number, a pair or a list of those.")
    first, last = (ends[0], ends[-1]) if ends else (None, None)
    return [(_end(first, -math.inf, place), _end(last, math.inf, place))]


def _end(given: Any, if_open: float, place: str) -> float:
    if isinstance(given, str):
        try:
            given = float(given) if given.strip() else None
        except ValueError:
            raise FlagError(f"{place} cannot be {reprlib.repr(given)}; give a number.") from None
    return if_open if given is None else finite_number(given, place)


def _within(number: float, ranges: list[tuple[float, float]]) -> bool:
    return any(first <= number <= last for first, last in ranges)
