"""Placing boxes in columns, so that data flows from left to right."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from statistics import fmean
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)

COLUMN, GAP = 236.0, 14.0
_SWEEPS = 4
_LOOSE_COLUMNS = 4


def arrange(heights: Mapping[Key, float], links: Iterable[tuple[Key, Key]]) -> dict[Key, tuple[float, float]]:
    """Each box's top left corner. Links may form cycles. Boxes with no link go underneath."""
    after: dict[Key, list[Key]] = {key: [] for key in heights}
    near: dict[Key, list[Key]] = {key: [] for key in heights}
    for start, end in dict.fromkeys(links):
        if start != end:
            after[start].append(end)
            near[start].append(end)
            near[end].append(start)
    columns = _columns({key: ends for key, ends in after.items() if near[key]})
    middles: dict[Key, float] = {}
    for sweep in range(_SWEEPS):
        for column in columns if sweep % 2 else columns[::-1]:
            wishes = {key: fmean([middles[it] for it in near[key] if it in middles] or [0]) for key in column}
            middles |= _stacked(wishes, heights)
    places = {
        key: (index * COLUMN, middles[key] - heights[key] / 2)
        for index, column in enumerate(columns)
        for key in column
    }
    floor = max((top + heights[key] + 2 * GAP for key, (_, top) in places.items()), default=0.0)
    floors = [floor] * max(len(columns), _LOOSE_COLUMNS)
    for key in (key for key in heights if not near[key]):
        index = floors.index(min(floors))
        places[key] = index * COLUMN, floors[index]
        floors[index] += heights[key] + GAP
    return places


def _columns(after: Mapping[Key, list[Key]]) -> list[list[Key]]:
    """Each box stands just left of the nearest that it feeds. A link that closes a cycle is left out."""
    fed = {end for ends in after.values() for end in ends}
    depths: dict[Key, int] = {}  # from the right
    seen: set[Key] = set()
    for start in sorted(after, key=fed.__contains__):
        trail = [] if start in seen else [(start, iter(after[start]))]
        seen.add(start)
        while trail:
            key, ends = trail[-1]
            if (end := next((it for it in ends if it not in seen), None)) is not None:
                seen.add(end)
                trail.append((end, iter(after[end])))
            else:
                depths[key] = 1 + max((depths[it] for it in after[key] if it in depths), default=-1)
                trail.pop()
    columns: list[list[Key]] = [[] for _ in range(max(depths.values(), default=-1) + 1)]
    for key in after:
        columns[-1 - depths[key]].append(key)
    return columns


def _stacked(wishes: Mapping[Key, float], heights: Mapping[Key, float]) -> dict[Key, float]:
    """Middles in the order wished for, with no overlap, and on average where they wished to be."""
    middles, floor = {}, -float("inf")
    for key in sorted(wishes, key=wishes.__getitem__):
        middles[key] = max(wishes[key], floor + heights[key] / 2)
        floor = middles[key] + heights[key] / 2 + GAP
    drift = fmean(middles[key] - wishes[key] for key in wishes)
    return {key: middle - drift for key, middle in middles.items()}
