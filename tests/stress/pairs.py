"""Features two at a time: the output is finite, and the same after scrubbing and after saving and opening."""

import contextlib
import functools
import itertools
import random
import tempfile

import numpy as np
from stress.extremes import outputs
from stress.features import FEATURES, LAST, build

from dgsim import cmds, current_scene

MOST_SECONDS = 60


def _bytes_at(frame):
    cmds.currentTime(frame)
    arrays = outputs()
    assert all(np.isfinite(values).all() for values in arrays), f"frame {frame} is not finite"
    return sorted(values.tobytes() for values in arrays)


def check_together(*features):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        build(*features)
        played = {frame: _bytes_at(frame) for frame in range(1, LAST + 1)}
        assert played[1] != played[LAST], "nothing moved"
        assert _bytes_at(3) == played[3], "scrubbing back differs"
        path = cmds.file("shot.dgs", save=True)
        cmds.file(path, open=True, force=True)
        # Few states are kept, so that going back has to solve again from an earlier one.
        for nucleus in cmds.ls(type="nucleus"):
            current_scene().node(nucleus).simulation.timeline.kept.is_frugal = True
        for frame in (LAST, 3, LAST - 1):
            assert _bytes_at(frame) == played[frame], f"frame {frame} differs once it is opened"


def cases():
    """Each pair once, in a seeded order."""
    chance = random.Random(0)
    pairs = (chance.sample(pair, 2) for pair in itertools.combinations(FEATURES, 2))
    return {"+".join(pair): functools.partial(check_together, *pair) for pair in pairs}
