"""Maya's ramp attributes, which draw a curve through a few entries."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.graph import Compound, Enum, Float
from dgsim.solver.field_inputs import FALLOFF_SAMPLES

Entry = tuple[float, float, int]  # a position, a value, and how the curve goes on to the next
STRONGEST = 1e4  # of a magnitude, or of a value that scales one
_STRAIGHT: tuple[Entry, ...] = ((0.0, 1.0, 1), (1.0, 0.0, 1))


def falloff_ramp(
    name: str,
    short: str,
    *,
    doc: str,
    section: str,
    when_empty: str = "it falls evenly from 1 to 0",
    **options: Any,
) -> Compound:
    def child(ending: str, doc: str) -> dict[str, Any]:
        return {"name": f"{name}_{ending}", "doc": doc, "section": section}

    return Compound(
        short,
        name=name,
        array=True,
        doc=f"{doc} With no entries, {when_empty}.",
        section=section,
        children=(
            Float(
                f"{short}p",
                type="float",
                soft_min=0,
                soft_max=1,
                **child("Position", "The distance, from 0 to 1 of the reach."),
            ),
            Float(
                f"{short}fv",
                type="float",
                min=-STRONGEST,
                max=STRONGEST,
                soft_min=0,
                soft_max=1,
                **child("FloatValue", "The share of the strength there."),
            ),
            Enum(
                f"{short}i",
                labels=("None", "Linear", "Smooth", "Spline"),
                **child("Interp", "How the curve goes on to the next entry. None holds the value."),
            ),
        ),
        **options,
    )


def sampled(entries: Mapping[int, Entry]) -> np.ndarray:
    """[FALLOFF_SAMPLES] evenly from 0 to 1."""
    return _sampled(tuple(sorted(entries.values(), key=lambda entry: entry[0])) or _STRAIGHT)


@functools.lru_cache(64)
def _sampled(entries: tuple[Entry, ...]) -> np.ndarray:
    positions, values, kinds = map(np.array, zip(*entries, strict=True))
    at = np.linspace(0, 1, FALLOFF_SAMPLES)
    found = np.searchsorted(positions, at, side="right") - 1
    before, left, right, after = (np.clip(found + k, 0, len(entries) - 1) for k in range(-1, 3))

    def over(numerator: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        return numerator / np.maximum(positions[last] - positions[first], 1e-12) * (first != last)

    t, width = over(at - positions[left], left, right), positions[right] - positions[left]
    rise = values[right] - values[left]
    smooth = rise * t * t * (3 - 2 * t)
    # Catmull-Rom: the slope at an entry is that of the line between its neighbours.
    leaving, arriving = (over(values[b] - values[a], a, b) for a, b in ((before, right), (left, after)))
    spline = smooth + width * t * (1 - t) * (leaving * (1 - t) - arriving * t)
    return frozen_array(values[left] + np.choose(kinds[left], [0 * t, rise * t, smooth, spline]), np.float64)
