"""nCloth.solverMode, from the commands."""

import pytest
from nodes.nucleus import test_plasticity, test_simulation_data
from nodes.nucleus.cloth_scenes import at, flag, key, set_all

from dgsim import DgsimError, cmds

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture
def always_multigrid(monkeypatch):
    make = cmds.nCloth

    def with_multigrid(*arguments, **options):
        set_all(cloth := make(*arguments, **options), solverMode="multigrid")
        return cloth

    monkeypatch.setattr(cmds, "nCloth", with_multigrid)


@pytest.mark.usefixtures("always_multigrid")
def test_it_keeps_a_plastic_set():
    test_plasticity.test_it_grows_evenly_and_not_in_stripes()


@pytest.mark.usefixtures("always_multigrid")
def test_its_tension_is_measured():
    test_simulation_data.test_a_hanging_cloth_carries_the_weight_below_whatever_its_false_stretch(
        1e5, "normal", float
    )


def test_it_follows_a_keyed_rest_length():
    cloth = flag(side=21)
    set_all(cloth, solverMode="multigrid", selfCollide=False, damp=3)
    set_all("nucleus1", gravityDirection=(0, 0, 1))
    key(f"{cloth}.restLengthScale", {1: 1, 6: 1.1})
    assert at(20)[-21:, 2].mean() + 0.25 == pytest.approx(0.55, rel=0.01)


def test_multigrid_with_tearing_is_refused():
    cloth = flag()
    set_all(cloth, solverMode="multigrid", tearing=True)
    with pytest.raises(DgsimError, match=rf"{cloth}.solverMode .* automatic or local.* {cloth}.tearing"):
        at(2)
    (finding,) = (own for own in cmds.checkScene()["findings"] if own["level"] == "error")
    assert finding["node"] == cloth
