"""That a sheet tears at one load however it is solved, and the substeps that this takes."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import set_all

from benchmarks import tear_loads
from benchmarks.tear_loads import Sheet
from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")

# So little off the grain that its short cords all run along the mesh.
ASKEW = Sheet("hammock", 0.003, False, width=0.3, grain=0.1, warp=1000, weft=1000, shear=20)


def test_a_threshold_below_the_qualitys_false_stretch_still_tears_at_one_load():
    """Cloth that is solved too soft lets a ball sink in further before it bears its strength."""
    sheet = Sheet("ball", 0.003, False, width=0.6, grain=0.37, warp=4000, weft=4000, shear=270)
    assert tear_loads.spread(sheet, 20) < 1.15


def test_a_low_threshold_asks_for_more_substeps_unless_there_is_an_error_limit():
    counts = []
    for threshold, limit in ((0.003, 0), (0.003, 0.016), (0.1, 0)):
        sheet = Sheet("edge", 0.003, False, width=0.3, grain=0.5, warp=2000, weft=1000, shear=50)
        tear_loads.build(sheet, 24, "normal", np.linspace(0, 0.3, 40))
        cmds.setAttr("nClothShape1.tearThreshold", threshold)
        cmds.setAttr("nucleus1.errorLimit", limit)
        counts.append(cmds.getAttr("nucleus1.substepsTaken", time=40))
    assert counts[0] > 2 * max(counts[1:])


@pytest.mark.slow
def test_the_benchmark_of_loads_prints_a_row_for_each_loading(capsys):
    tear_loads.main(["--thresholds", "0.1", "--sheets", "1", "--cells", "8"])
    rows = [row.strip("| ").split(" | ") for row in capsys.readouterr().out.splitlines()[2:]]
    assert tuple(row[0] for row in rows) == tear_loads.LOADINGS
    assert all(0 <= float(row[4].removesuffix(" %")) < 100 for row in rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    "sheet",
    [
        ASKEW,
        Sheet("pulled", 0.1, False, width=0.3, grain=0.53, warp=1000, weft=1000, shear=20),
        Sheet("hammock", 0.003, False, width=0.4, grain=0.5, warp=4000, weft=1333, shear=27),
        Sheet("corners", 0.01, False, width=0.4, grain=0.115, warp=2000, weft=1000, shear=20),
        Sheet("corners", 0.03, False, width=0.3, grain=0.067, warp=2000, weft=667, shear=167),
    ],
    ids=["cords turn the grain", "forced", "a clamp's corner", "substeps rise", "a pin passes the limit"],
)
def test_off_the_grain_it_tears_at_one_load(sheet):
    assert tear_loads.spread(sheet, 24) < 1.15


def test_only_cloth_near_its_strength_passes_the_usual_most_substeps_and_never_the_users():
    counts = []
    for load, most in ((0.08, 0), (0.5, 0), (0.5, 170)):
        tear_loads.build(ASKEW, 24, "normal", np.append(np.linspace(0, load, 20), [load] * 10))
        set_all("nucleus1", maxSubSteps=most)
        counts.append(cmds.getAttr("nucleus1.substepsTaken", time=30))
    assert counts[0] <= 160 < counts[2] == 170 < counts[1] <= 3 * 160
