"""Every swept number at its extremes, in the scene of the sweep that shows its effect."""

import functools

import numpy as np
from sweep.rows import put
from sweep.test_sweep import SWEEPS

from dgsim import cmds
from dgsim.graph import Enum
from dgsim.graph.numbers import Bool, Int, Number

TINY, HUGE, BEYOND_SINGLE = 1e-30, 1e9, 1e300
FRAME = 3
MOST_SECONDS = 20  # of one case. The first run on a machine also compiles, so repeat what it finds slow.
LONG_SHOTS = ("preRoll.settleFrames=10000", "preRoll.blendFrames=10000")  # so many frames are simulated


def extreme_values(attribute):
    values = (
        (0, 2**31 - 1, 1 - 2**31) if isinstance(attribute, Int) else (0, TINY, HUGE, BEYOND_SINGLE, -HUGE)
    )
    return sorted({attribute.received(value, attribute) for value in values} - {attribute.default})


def outputs():
    """The arrays of all that is seen now."""
    found = [cmds.points(shape) for shape in cmds.ls(type="mesh", noIntermediate=True)]
    for pyro in cmds.ls(type="pyro"):
        found += cmds.volume(pyro).fields.values()
    return found


def check_finite(row, value):
    row.build()
    put(row.plug, value)
    cmds.currentTime(FRAME)
    assert all(np.isfinite(values).all() for values in outputs()), "the output is not finite"


def numeric_rows():
    """One for each attribute."""
    rows = {row.plug: row for row in reversed(SWEEPS) if isinstance(row.attribute, Number)}
    return [row for row in rows.values() if not isinstance(row.attribute, Bool | Enum)]


def cases():
    return {
        name: functools.partial(check_finite, row, value)
        for row in numeric_rows()
        for value in extreme_values(row.attribute)
        if (name := f"{row.plug}={value:g}") not in LONG_SHOTS
    }
