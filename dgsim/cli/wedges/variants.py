"""The runs of a wedge: each shot with each combination of values, and the name of its folder."""

from __future__ import annotations

import collections
import itertools
import math
import random
import re
from collections.abc import Sequence
from pathlib import Path

import attrs

from dgsim.base.content import content_key
from dgsim.base.errors import DgsimError
from dgsim.cli.wedges.axes import MOST_VARIANTS, Axis

_LONGEST_NAME = 80


@attrs.frozen
class Variant:
    source: Path
    values: dict[str, str]  # by plug
    name: str  # from those two, so that it outlasts a change to the other variants

    @property
    def assignments(self) -> list[str]:
        return [f"{plug}={value}" for plug, value in self.values.items()]


def plan(sources: Sequence[Path], axes: Sequence[Axis], draws: int | None, seed: int) -> list[Variant]:
    """A grid whose last axis changes fastest, or else a sample of `draws`, less those that come twice."""
    count = len(sources) * (draws or math.prod(len(axis.values()) for axis in axes))
    if count > MOST_VARIANTS:
        raise DgsimError(
            f"That makes {count:,} variants; vary less, or draw up to {MOST_VARIANTS:,} at random."
        )
    if draws:
        rows = list(dict.fromkeys(zip(*(_drawn(axis, draws, seed) for axis in axes), strict=True)))
    else:
        rows = list(itertools.product(*(axis.values() for axis in axes)))
    plugs = [axis.plug for axis in axes]
    runs = [(source, dict(zip(plugs, row, strict=True))) for source in sources for row in rows]
    names = [_readable_name(*run) for run in runs]
    uses = collections.Counter(map(str.casefold, names))  # as some file systems compare them
    return [
        Variant(
            *run, name if uses[name.casefold()] == 1 and len(name) <= _LONGEST_NAME else _keyed(name, *run)
        )
        for run, name in zip(runs, names, strict=True)
    ]


def headings(plugs: Sequence[str]) -> list[str]:
    """Each plug without its node, where that tells it from the others."""
    short = [plug.partition(".")[2] for plug in plugs]
    return [own if short.count(own) == 1 else plug for own, plug in zip(short, plugs, strict=True)]


def _drawn(axis: Axis, draws: int, seed: int) -> list[str]:
    # Each has its own generator, so a larger sample starts with the smaller one.
    generator = random.Random(f"{seed} {axis.plug}")
    return [axis.drawn(generator) for _ in range(draws)]


def _readable_name(source: Path, values: dict[str, str]) -> str:
    settings = map("{}={}".format, headings(list(values)), values.values())
    words = (
        re.sub(r"[^\w.=+-]+", "_", word, flags=re.ASCII).strip("_.") for word in (source.stem, *settings)
    )
    return "_".join(word or "shot" for word in words)


def _keyed(name: str, source: Path, values: dict[str, str]) -> str:
    return f"{name[: _LONGEST_NAME - 9]}_{content_key(source.as_posix(), values).hex()[:8]}"
