"""Cloth that yields, against ideal plasticity and linear hardening."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from nodes.nucleus import tear_scenes
from nodes.nucleus.cloth_scenes import afresh, at, key, set_all
from nodes.nucleus.plastic_scenes import (
    LENGTH,
    bent,
    curvature,
    eased,
    growth,
    paint,
    pulled,
    strip,
    weighted,
)

from dgsim import DgsimError, cmds

pytestmark = pytest.mark.usefixtures("device")

SOFT = {"stretchWarp": 200, "stretchWeft": 200, "shear": 100, "bend": 1e-3}
STIFF = {"stretchWarp": 5e4, "stretchWeft": 5e4, "shear": 2.5e4, "bend": 1e-3}
HALVES = (0, LENGTH / 2), (LENGTH / 2, LENGTH)


@pytest.mark.parametrize(("strain", "kept"), [(0.01, 0), (0.05, 0.03)])
@pytest.mark.parametrize(
    "options",
    [
        {"fabric": SOFT},
        {"fabric": SOFT, "cells": 8, "quality": "draft"},
        {"fabric": SOFT, "cells": 6, "quality": "high"},
        {"fabric": SOFT, "cells": 6, "kind": "irregular"},
        {"fabric": SOFT, "cells": 2, "evaluationOrder": "Parallel", "quality": "high"},
        {"fabric": {}},
        {"fabric": {}, "cells": 8, "quality": "draft"},
        {"fabric": STIFF, "cells": 8},
    ],
    ids=["soft", "draft", "high", "triangles", "parallel", "usual", "usual-draft", "stiff"],
)
def test_a_strip_keeps_what_it_was_stretched_beyond_its_yield(options, strain, kept):
    _, points = pulled(strain, **options)
    assert growth(36, points) == pytest.approx(kept, abs=0.002)


def test_it_grows_evenly_and_not_in_stripes():
    _, points = pulled(0.05, fabric=SOFT)
    cells = np.diff(at(11)[points[:, 2] == 0, 0]) / np.diff(points[points[:, 2] == 0, 0]) - 1
    assert np.abs(cells[1:-1] - 0.05).max() < 0.015


@pytest.mark.parametrize(
    ("options", "load_error"),
    [
        ({"modulus": 500}, 0.05),
        ({"modulus": 2e4}, 0.05),
        ({"modulus": 2000, "kind": "irregular", "cells": 6}, 0.15),
    ],
)
@pytest.mark.parametrize("strain", [0.004, 0.015])
def test_under_a_load_it_goes_by_the_true_tension(options, load_error, strain):
    """Where the strain e passes the yield y, the set is (e - y) / hardening; e rises evenly to the top."""
    _, points = weighted(strain=strain, hardening=0.5, **{"yield": 0.005}, **options)
    expected = max(strain - 0.005, 0) ** 2 / (2 * strain * 0.5)
    assert growth(38, points) == pytest.approx(expected, abs=load_error * strain)


@pytest.mark.parametrize("hardening", [0.5, 2])
def test_hardening_lessens_the_set(hardening):
    _, points = pulled(0.05, fabric=SOFT, hardening=hardening)
    assert growth(36, points) == pytest.approx(0.03 / (1 + hardening), abs=0.001)


@pytest.mark.parametrize("options", [{"fabric": SOFT}, {"fabric": STIFF, "cells": 8}], ids=["soft", "stiff"])
def test_strain_beyond_the_yield_stays_at_the_rate_of_flow(options):
    cloth, points = pulled(0.05, held=21, **options)
    key(f"{cloth}.flow", {1: 0, 9: 2, 21: 0}, "step")
    assert growth(45, points) == pytest.approx(0.03 * (1 - np.exp(-2 * 0.5)), abs=0.002)


@pytest.mark.parametrize(
    ("stem", "left", "expected"),
    # The halves bear one tension, and their strains add up to 0.1.
    [("yield", 5, (0, 0.06)), ("flow", 0, (0, 0.06)), ("hardening", 3, (0.01, 0.03))],
)
def test_a_map_says_where_it_gives(stem, left, expected):
    cloth, points = pulled(0.05, fabric=SOFT, cells=8, hardening=float(stem == "hardening") / 3)
    paint(cloth, stem, np.where(points[:, 0] < LENGTH / 2 - 1e-6, left, 1))
    assert [growth(36, points, between=half) for half in HALVES] == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(("skew", "kept"), [(0.03, 0), (0.1, 0.06)])
def test_it_yields_in_shear_when_its_bias_does(skew, kept):
    cloth, points = strip(
        frames=lambda points: [points + skew * share * points[:, [2]] * (1, 0, 0) for share in eased(12)],
        fabric=SOFT,
    )
    key(f"{cmds.pin(cloth, range(len(points)))}.strength", {13: 1, 25: 0})
    grid = at(35).reshape(5, 17, 3)
    along, across = grid[2, 12] - grid[2, 4], grid[4, 8] - grid[0, 8]
    assert along @ across / np.linalg.norm([along, across], axis=1).prod() == pytest.approx(kept, abs=0.004)


@pytest.mark.parametrize(("rolled", "kept"), [(0.8, 0), (3, 2)])
@pytest.mark.parametrize(
    "options",
    [{"cells": 3}, {"cells": 6, "quality": "draft"}, {"cells": 4, "quality": "high"}, {"kind": "irregular"}],
    ids=["coarse", "draft", "high", "triangles"],
)
def test_a_rolled_strip_springs_back_by_the_curvature_at_which_its_faces_yield(options, rolled, kept):
    _, points = bent(rolled, fabric={"thickness": 0.004}, **{"yield": 0.002}, **options)
    assert curvature(40, points) == pytest.approx(kept, abs=0.12)


def test_with_no_thickness_it_creases_as_a_solid_plate_of_its_stiffness():
    fabric = dict.fromkeys(["stretchWarp", "stretchWeft"], 12 * 0.01 / 0.004**2)
    _, points = bent(3, fabric=fabric, cells=3, thickness=0.02, **{"yield": 0.002})
    assert curvature(40, points) == pytest.approx(2, abs=0.12)


def test_restitution_tension_is_a_yield_of_the_same_law():
    cloth, points = pulled(0.05, fabric=SOFT, hardening=1, restitutionTension=0.04, **{"yield": 1})
    by_tension = at(30)
    set_all(cloth, restitutionTension=1000, **{"yield": 0.02})
    assert at(30) == pytest.approx(by_tension, abs=1e-5)
    assert growth(30, points) == pytest.approx(0.015, abs=0.001)


def test_the_set_stays_when_plasticity_is_turned_off_and_scrubs_to_the_same_bytes():
    cloth, points = pulled(0.05, fabric=STIFF, cells=8)
    key(f"{cloth}.plasticity", {1: 1, 11: 0}, "step")
    played = at(30)
    assert growth(30, points) == pytest.approx(0.03, abs=0.002)
    key(f"{cloth}.damp", {1: 4, 5: 0}, "step")
    assert at(30).tobytes() != played.tobytes()
    key(f"{cloth}.damp", {5: 4}, "step")  # which solves again from the state of frame 4
    assert at(30).tobytes() == played.tobytes() == afresh(30).tobytes()


def test_a_reduced_mesh_keeps_the_same_set_where_it_is_painted():
    cloth, points = pulled(0.05, fabric=SOFT, cells=12, simulationResolution="25%")
    paint(cloth, "yield", np.where(points[:, 0] < LENGTH / 4, 5, 1))
    assert growth(36, points) == pytest.approx(0.03, abs=0.002)
    assert growth(36, points, between=(0, LENGTH / 6)) == pytest.approx(0, abs=0.002)


def test_the_set_counts_towards_a_tear_and_the_pieces_keep_it():
    cloth, points = pulled(0.2, fabric=SOFT, hardening=0.25, tearing=True, tearThreshold=1, held=100)
    cmds.animatePoints("sheet", [points * (1 + 0.004 * frame, 1, 1) for frame in range(40)])
    paint(cloth, "tearThreshold", np.where(np.isclose(points[:, 0], LENGTH / 2), 0.1, 1))
    torn = tear_scenes.first_torn_frame(40)
    assert 0.004 * (torn - 1) == pytest.approx(0.1, abs=0.015)
    assert len(tear_scenes.pieces(45)) == 2
    kept = (0.004 * (torn - 1) - 0.02) / 1.25
    now = at(45)[: len(points)].reshape(5, 17, 3)
    assert np.linalg.norm(now[:, 6] - now[:, 0], axis=1).mean() / (6 * LENGTH / 16) - 1 == pytest.approx(
        kept, abs=0.01
    )
    assert at(45).tobytes() == afresh(45).tobytes()


@pytest.mark.parametrize("values", [{"yield": 0}, {"flow": 0}, {"flow": 1e30}, {"hardening": 1e30}])
def test_extreme_values_stay_finite(values):
    pulled(0.3, fabric={"bend": 0}, **values)
    assert np.abs(at(16)).max() < 1


@pytest.mark.parametrize("name", ["yield", "flow", "hardening"])
def test_a_negative_value_is_refused(name):
    cloth, _ = strip()
    with pytest.raises(DgsimError, match=name):
        cmds.setAttr(f"{cloth}.{name}", -1)


def test_the_dented_can_holds_its_own_assertions(monkeypatch):
    monkeypatch.setattr("sys.argv", ["dented_can"])
    runpy.run_path(str(Path(__file__).parents[3] / "examples/dented_can.py"), run_name="__main__")
