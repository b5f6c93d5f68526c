import numpy as np
import pytest
from pytest import approx

from dgsim.formats import read_point_cache
from dgsim.nodes.matrices import rotation

PLACE, SPEED = np.array([30, 0, -8]), np.array([0.02, 0, 0])
DRAPE = "drape cape.obj --on hero.usdc --quality draft"


@pytest.fixture
def hero(studio):
    """The box is far from the cape, turned, and under way at frame 1001."""
    shot = studio.box.points @ rotation([0, 40, 0]) + PLACE + np.arange(4)[:, None, None] * SPEED
    studio.write("hero.usdc", studio.box, shot, start=1001)
    return studio


def centres(path):
    cache = read_point_cache(path)
    return cache.start, np.array(cache.samples).mean(1)


@pytest.mark.parametrize("follow", ["", "--follow"])
def test_the_cape_is_on_the_body_and_moving_from_the_first_frame(hero, follow):
    report = hero.json(f"{DRAPE} --rest-body box.obj --preroll 6 --settle 8 {follow} -o out.pc2")
    assert (report["start"], report["frames"], report["crossings"]) == (1001, 4, 0)
    start, path = centres("out.pc2")
    assert start == 1001 and path[0] == approx(PLACE + np.array([0, 0.507, 0]), abs=0.01)
    assert np.diff(path, axis=0) == approx(np.tile(SPEED, (3, 1)), abs=0.001)


def test_run_repeats_changes_or_adds_a_pre_roll_and_writes_it_on_request(hero):
    options = "--rest-body box.obj --preroll 4 --settle 2"
    hero.json(f"{DRAPE} {options} --write-preroll --save-scene with.dgs -o whole.pc2")
    start, whole = centres("whole.pc2")
    assert (start, len(whole)) == (995, 10)
    hero.json("run with.dgs -o shot.pc2")
    assert np.array_equal(centres("shot.pc2")[1], whole[6:])
    assert hero.json("run with.dgs --settle 3 --write-preroll -o longer.pc2")["start"] == 994

    hero.json(f"{DRAPE} --save-scene without.dgs -o fallen.pc2")
    hero.json("run with.dgs --preroll 0 --settle 0 -o none.pc2")
    assert np.array_equal(centres("none.pc2")[1], centres("fallen.pc2")[1])
    hero.json(f"run without.dgs {options} -o added.pc2")
    assert np.array_equal(centres("added.pc2")[1], whole[6:])


def test_a_garment_that_fits_the_first_frame_only_settles(studio):
    line = "drape cape.obj --on box.obj --motion slide.pc2 --quality draft -o out.pc2"
    for option, says in (("--settle 4", False), ("--preroll 2 --settle 2", True)):
        result = studio.call(f"{line} {option}")
        assert result.status == 0 and ("no bind pose" in result.err) == says
        assert centres("out.pc2")[1][0, 1] < 0.509


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ("--rest-body cape.obj", "cape.obj: it has 49 vertices, not the 8"),
        ("--rest-body absent.obj", "absent.obj"),
        ("--write-preroll", "there is no pre-roll"),
        ("--preroll -3", "--preroll"),
    ],
)
def test_bad_options_are_named(hero, options, fault):
    result = hero.call(f"{DRAPE} {options} -o out.pc2")
    assert result.status == 1 and fault in result.err
