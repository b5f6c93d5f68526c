"""Memory stays flat through a long shot, and through many openings of a scene."""

import contextlib
import functools
import tempfile
from pathlib import Path
from unittest import mock

from nodes.nucleus.cloth_scenes import set_all
from stress.extremes import outputs
from stress.features import SIDE, build
from stress.watching import resident_bytes

from dgsim import cmds
from dgsim.nodes.nucleus import kept_states

MOST_SECONDS = 600
MOST_GROWTH = 4 * 2**20
MAYA_SCENE = Path(__file__).parents[1] / "scene/samples/shot.ma"  # it has a reference
SHOTS = {
    "contact": ("wind", "ground", "dynamic_collider"),
    "tearing": ("tearing", "wind", "ground"),
    "particles": ("particles", "ground"),
    "smoke": ("smoke",),
}
RELOADED = {
    "everything": ("tearing", "smoke", "particles", "dynamic_collider", "soft_body", "strands"),
    "caches": ("multigrid", "take", "edited_in_mel"),
}


def growth(step, count):
    """The size of the process at each quarter. No collection is forced, since a user forces none."""
    sizes = []
    for index in range(1, count + 1):
        step(index)
        if index % (count // 4) == 0:
            sizes.append(resident_bytes())
    said = f"{' '.join(f'{size / 2**20:.1f}' for size in sizes)} MB"
    assert max(sizes) - sizes[0] < MOST_GROWTH, said
    return said


def _show(frame):
    cmds.currentTime(frame)
    outputs()


def check_long_shot(features, frames=2000):
    build(*features)
    set_all("nucleus1", solverQuality="draft")
    with mock.patch.object(kept_states, "BUDGET_BYTES", 2**18):
        sizes = growth(_show, frames)
    assert "tearing" not in features or len(cmds.points("sheet")) > SIDE**2, "it did not tear"
    return sizes


def _reloads(path, frame, count):
    def reload(_):
        cmds.file(path, open=True, force=True)
        _show(frame)

    return growth(reload, count)


def check_reloads(features, count=200):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        build(*features)
        return _reloads(cmds.file("shot.dgs", save=True), 2 + 3 * ("take" in features), count)


def check_maya_reloads(count=200):
    return _reloads(MAYA_SCENE, 3, count)


def cases():
    shots = {f"frames.{name}": functools.partial(check_long_shot, own) for name, own in SHOTS.items()}
    reloads = {f"reloads.{name}": functools.partial(check_reloads, own) for name, own in RELOADED.items()}
    return shots | reloads | {"reloads.maya": check_maya_reloads}
