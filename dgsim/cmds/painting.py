"""Commands that paint maps and vertex groups. The editor's brush records its strokes as these."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.components import find_values
from dgsim.cmds.flags import command
from dgsim.cmds.paintable import find_paintable

if TYPE_CHECKING:
    from dgsim.geometry.brush import PaintSurface

AXES = ("x", "y", "z")


@command(op="operation", v="value", o="opacity")
def paintMap(
    node: Any,
    attribute: str,
    operation: str = "replace",
    value: float = 1,
    *,
    vertices: Any = None,
    opacity: Any = 1,
) -> None:
    """Paint a map of a body or an nComponent, a deformer's "weights", or a group such as "group[hem]".

    `operation` is "replace", "add", "scale" or "smooth". `opacity`, from 0 to 1, is one number or one for
    each of `vertices`, which default to all. The map becomes per-vertex, and is held within its limits.
    The editor writes a large stroke's opacities as text: see `packed`.
    """
    from dgsim.geometry.brush import OPERATIONS, PaintSurface, blended  # loads scipy

    if operation not in OPERATIONS:
        raise FlagError(f"paintMap: '{operation}' is no operation; use one of {', '.join(OPERATIONS)}.")
    target = find_paintable(node, attribute)
    before = target.values()
    if isinstance(opacity, str):
        opacity = _unpacked(opacity, len(before))
    shares = find_values(opacity, vertices, target.geometry, np.zeros(len(before)), "paintMap: the opacity")
    if ((shares < 0) | (shares > 1)).any():
        raise DgsimError("paintMap: the opacity is out of range; give numbers from 0 to 1.")
    after = full_coat(before, operation, value, lambda: PaintSurface(target.rest_mesh()))
    target.store(blended(before, after, shares).clip(*target.limits))
    target.values()  # for its errors


@command(a="axis")
def mirrorMap(node: Any, attribute: str, axis: str = "+x") -> None:
    """Copy one side of a map, or of a group such as "group[hem]", onto the other: "+x" copies from +X to -X.

    Each vertex takes the value of the one nearest to its image, in object space at the start frame.
    """
    from dgsim.geometry.brush import Mirror  # loads scipy

    if axis[:1] not in ("+", "-") or axis[1:] not in AXES:
        raise FlagError(f"mirrorMap: '{axis}' is no side; give a sign and an axis, such as '+x' or '-z'.")
    target = find_paintable(node, attribute)
    values, mirror = target.values(), Mirror(target.rest_mesh().points, AXES.index(axis[1]))
    target.store(np.where(mirror.sides == (-1 if axis[0] == "+" else 1), values[mirror.twins], values))


def full_coat(
    before: np.ndarray, operation: str, value: float, surface: Callable[[], PaintSurface]
) -> np.ndarray:
    """What an operation makes of every value at an opacity of 1."""
    if operation == "smooth":
        return surface().smoothed(before)
    if operation == "replace":
        return np.full(len(before), float(value))
    return before + value if operation == "add" else before * value


def packed(opacities: np.ndarray) -> str:
    """One for every vertex: a byte of per cent each, through zlib and base64."""
    return base64.b64encode(zlib.compress((100 * opacities).round().astype(np.uint8).tobytes())).decode()


def _unpacked(text: str, count: int) -> np.ndarray:
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text, validate=True), count + 1)
    except (ValueError, zlib.error):
        data = b""
    if len(data) != count:
        raise DgsimError(f"paintMap: the opacity is no stroke on a mesh of {count} vertices; give numbers.")
    return np.frombuffer(data, np.uint8) / 100
