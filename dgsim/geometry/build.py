"""Turning a user's arrays into a `Mesh`, or into one plain error."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.widths import RADIUS, WIDTH

__all__ = ["build_curves", "build_mesh", "checked_frames"]


def build_mesh(
    points: Any,
    faces: Any,
    uvs: Any = None,
    attributes: Mapping[str, Any] | None = None,
    color_sets: Mapping[str, Any] | None = None,
    *,
    source: str,
) -> Mesh:
    """A mesh from lists, arrays or tensors. Every error starts with `source`.

    `points` is [n, 3] and `faces` has rows of 3 or more indices. `uvs` is [n, 2], or [corners, 2] where
    that differs. An attribute is [n] or [n, k], and a colour set [n, 3] or [n, 4]. Loose or doubled
    points, faces with no area and a mesh with no faces are all allowed.
    """
    positions = _numbers(points, "the points", source)
    if positions.size == 0:
        raise DgsimError(f"{source}: there are no points; give at least one row of x, y and z.")
    if positions.ndim != 2 or positions.shape[1] != 3:
        raise DgsimError(f"{source}: the points have shape {list(positions.shape)}; give rows of x, y and z.")
    positions = _finite(positions, "point {0}", source)
    counts, indices = _polygons(faces, len(positions), source)
    uv_rows, uv_indices = (None, None) if uvs is None else _uvs(uvs, len(positions), indices, source)
    topology = Topology(
        counts,
        indices,
        uv_rows,
        uv_indices,
        _per_point(attributes, "attribute", len(positions), None, source),
        _per_point(color_sets, "colour set", len(positions), (3, 4), source),
    )
    return Mesh(positions, topology)


def build_curves(
    curves: Any,
    cyclic: Any = False,
    radius: Any = None,
    width: Any = None,
    attributes: Mapping[str, Any] | None = None,
    *,
    source: str,
) -> Mesh:
    """Curves from a list of [n, 3] polylines or a [curves, n, 3] array. Every error starts with `source`.

    `cyclic` is one flag or one for each curve. `radius` and `width` are one number, one for each curve or
    one for each point, flat or curve by curve.
    """
    counts, positions = _joined(curves, "the curves", source)
    if positions.ndim != 2 or positions.shape[1] != 3:
        raise DgsimError(
            f"{source}: the curves are not lists of points; give [[[x, y, z], [x, y, z], ...], ...], "
            "with the outer list even for one curve."
        )
    closed = _numbers(cyclic, "the cyclic flags", source)
    if closed.shape not in ((), counts.shape) or not np.isin(closed, (0, 1)).all():
        raise DgsimError(f"{source}: cyclic takes True or False, or one for each of {len(counts)} curves.")
    closed = np.broadcast_to(closed, counts.shape).astype(bool)
    if (short := counts < 2 + closed).any():
        raise DgsimError(
            f"{source}: curve {short.argmax()} has {counts[short.argmax()]} points; "
            "give each 2 or more, and a cyclic one 3 or more."
        )
    named = _per_point(attributes, "attribute", len(positions), None, source)
    for name, given in ((RADIUS, radius), (WIDTH, width)):
        if (values := named.get(name) if given is None else given) is not None:
            named[name] = _thicknesses(values, name, counts, source)
    topology = Topology((), (), attributes=named, curve_counts=counts, cyclic=closed)
    return Mesh(_finite(positions, "point {0}", source), topology)


def _joined(rows: Any, what: str, source: str) -> tuple[np.ndarray, np.ndarray]:
    """The length of each row, and all the rows end to end."""
    rows = _without_tensors(rows)
    try:
        counts = np.fromiter(map(len, rows), np.int64, len(rows))
        joined = np.concatenate(list(filter(len, rows)))
    except (TypeError, ValueError, KeyError):
        raise DgsimError(
            f"{source}: {what} are empty or not all of one form; give a list with an array for each curve."
        ) from None
    return counts, _numbers(joined, what, source)


def _thicknesses(given: Any, name: str, counts: np.ndarray, source: str) -> np.ndarray:
    what, total = f"the values of {name}", int(counts.sum())
    if isinstance(given, list | tuple) and given and hasattr(given[0], "__len__"):
        given = _joined(given, what, source)[1]
    values = _numbers(given, what, source).reshape(-1)
    if len(values) not in (1, len(counts), total):
        raise DgsimError(
            f"{source}: {name} has {len(values)} values; give one, "
            f"one for each of {len(counts)} curves or one for each of {total} points."
        )
    values = np.repeat(values, counts) if len(values) == len(counts) else np.broadcast_to(values, total)
    values = _finite(values, f"{name} at point {{0}}", source)
    if values.min() < 0:
        raise DgsimError(f"{source}: {name} is {values.min():g} at point {values.argmin()}; give 0 or more.")
    return values


def checked_frames(frames: Any, point_count: int, *, source: str) -> np.ndarray:
    """Read-only float32 [frames, point_count, 3], with at least one frame and every value finite."""
    samples = _numbers(frames, "the frames", source)
    if samples.ndim != 3 or samples.shape[2] != 3 or len(samples) == 0:
        raise DgsimError(
            f"{source}: the frames have shape {list(samples.shape)}; "
            f"give [frames, {point_count}, 3] with at least one frame."
        )
    if samples.shape[1] != point_count:
        raise DgsimError(
            f"{source}: each frame has {samples.shape[1]} points, but the mesh has {point_count}; "
            "use animation that was made from this mesh."
        )
    return _finite(samples, "point {1} of sample {0}", source)


def checked_sample(points: Any, number: int, point_count: int, *, source: str) -> np.ndarray:
    """One of those frames."""
    sample = _numbers(points, "the points", source)
    if sample.shape != (point_count, 3):
        raise DgsimError(
            f"{source}: sample {number} has {len(sample)} points, but the first has {point_count}; export "
            "one topology, or a single frame."
        )
    return _finite(sample, f"point {{0}} of sample {number}", source)


def _without_tensors(values: Any) -> Any:
    """Tensors are recognised by their methods, so that this module need not import torch."""
    if hasattr(values, "detach") and hasattr(values, "cpu"):
        tensor = values.detach().cpu()
        # numpy has no bfloat16.
        return (tensor.float() if "bfloat" in str(tensor.dtype) else tensor).numpy()
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return [_without_tensors(row) for row in values]
    return values


def _numbers(values: Any, what: str, source: str) -> np.ndarray:
    try:
        array = np.asarray(_without_tensors(values))
    except (TypeError, ValueError, RuntimeError):
        raise DgsimError(f"{source}: {what} have rows of different lengths; make them all alike.") from None
    if array.dtype.kind not in "biuf":
        raise DgsimError(
            f"{source}: {what} are not all numbers; give a list, an array or a tensor of numbers."
        )
    return array


def _finite(values: np.ndarray, place: str, source: str) -> np.ndarray:
    """`values` as frozen float32. `place` is formatted with the indices of the first bad value."""
    with np.errstate(over="ignore"):
        single = frozen_array(values, np.float32)
    finite = np.isfinite(single)
    if not finite.all():
        index = np.unravel_index(finite.argmin(), finite.shape)
        fault = "is too large for 32 bits" if np.isfinite(values[index]) else "is not a finite number"
        raise DgsimError(
            f"{source}: {place.format(*index)} holds {values[index]:g}, which {fault}; repair that value."
        )
    return single


def _polygons(faces: Any, point_count: int, source: str) -> tuple[np.ndarray, np.ndarray]:
    counts, indices = _flattened(faces, source)
    if (counts < 3).any():
        face = int((counts < 3).argmax())
        raise DgsimError(f"{source}: face {face} has {counts[face]} corners; give each face 3 or more.")
    valid = (indices >= 0) & (indices < point_count) & (indices == np.floor(indices))
    if not valid.all():
        corner = int(valid.argmin())
        face = int(np.searchsorted(np.cumsum(counts), corner, side="right"))
        raise DgsimError(
            f"{source}: face {face} uses point {indices[corner]}; "
            f"use whole numbers from 0 to {point_count - 1}."
        )
    return counts, indices.astype(np.int32)


def _flattened(faces: Any, source: str) -> tuple[np.ndarray, np.ndarray]:
    rows = _without_tensors([] if faces is None else faces)
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        counts, corners = np.full(len(rows), rows.shape[1]), rows.reshape(-1)
    else:
        try:
            rows = list(rows)
            counts = np.fromiter(map(len, rows), np.int64, len(rows))
            corners = np.array(list(itertools.chain.from_iterable(rows)))
        except (TypeError, ValueError):
            counts = corners = np.array(None)
    if corners.ndim != 1 or corners.dtype.kind not in "iuf":
        raise DgsimError(
            f"{source}: the faces are not rows of point indices; give them as [[0, 1, 2], [0, 2, 3, 4], ...]."
        )
    return counts, corners


def _uvs(uvs: Any, point_count: int, indices: np.ndarray, source: str) -> tuple[np.ndarray, np.ndarray]:
    rows = _numbers(uvs, "the UVs", source)
    if rows.shape[-1:] == (2,):
        if rows.shape == (point_count, 2):
            return _finite(rows, "UV {0}", source), indices
        if rows.ndim in (2, 3) and rows.size == 2 * len(indices):
            return _finite(rows.reshape(-1, 2), "UV {0}", source), np.arange(len(indices))
    raise DgsimError(
        f"{source}: the UVs have shape {list(rows.shape)}; "
        f"give [{point_count}, 2] for one per point or [{len(indices)}, 2] for one per corner."
    )


def _per_point(
    arrays: Mapping[str, Any] | None, kind: str, point_count: int, widths: tuple[int, int] | None, source: str
) -> dict[str, np.ndarray]:
    if arrays is None:
        return {}
    if not isinstance(arrays, Mapping) or not all(isinstance(name, str) and name for name in arrays):
        raise DgsimError(f"{source}: each {kind} needs a name; give a dictionary from names to arrays.")
    checked = {}
    for name, values in arrays.items():
        array = _numbers(values, f"the values of {kind} '{name}'", source)
        if widths:
            fits = array.ndim == 2 and array.shape[1] in widths
            wanted = " or ".join(f"[{point_count}, {width}]" for width in widths)
        else:
            fits, wanted = array.ndim in (1, 2) and array.size > 0, f"[{point_count}] or [{point_count}, k]"
        if not fits or len(array) != point_count:
            raise DgsimError(f"{source}: {kind} '{name}' has shape {list(array.shape)}; give {wanted}.")
        checked[name] = _finite(array, "point {0}", f"{source}: {kind} '{name}'")
    return checked
