"""Python's collector, while the solver loads."""

import gc
import subprocess
import sys

import pytest

from dgsim.base.garbage import collector_paused

SCRIPT = """
import gc
from dgsim import cmds

sheet = cmds.polyPlane()[0]
cmds.nCloth(sheet)
searches, frozen = [], gc.get_freeze_count()
gc.callbacks.append(lambda phase, info: searches.append((phase, info["generation"])))
for frame in range(2, 100):
    cmds.currentTime(frame)
    cmds.points(sheet)
print(searches.count(("start", 2)), gc.isenabled(), gc.get_freeze_count() == frozen)
"""


def test_a_script_that_simulates_seldom_searches_all_objects_and_leaves_the_collector_as_it_was():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    searches, *as_it_was = done.stdout.split()
    assert int(searches) <= 2, "left alone, it makes six as torch and Warp load"
    assert as_it_was == ["True", "True"]


@pytest.mark.parametrize("is_on", [True, False])
def test_the_collector_is_left_as_it_was_after_an_error(is_on):
    try:
        if not is_on:
            gc.disable()
        with pytest.raises(ImportError), collector_paused():
            raise ImportError
        assert gc.isenabled() == is_on
    finally:
        gc.enable()
