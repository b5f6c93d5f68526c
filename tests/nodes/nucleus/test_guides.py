"""The attributes that hold a cloth to its input or to its own shape."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, grid, set_all, sheet

from dgsim import cmds

pytestmark = pytest.mark.usefixtures("device")


def attracted(**values):
    cloth = sheet()
    set_all("nucleus1", airDensity=0)
    set_all(cloth, selfCollide=False, inputAttractDamp=1, **values)
    return cloth


@pytest.mark.parametrize(
    ("method", "value", "strength"),
    [(0, 0.5, 0.5**5), (0, 1, 1), (1, 0.2, 0.3**3), (1, 0.9, 1.35**3), (1, 1, np.inf)],
)
def test_each_method_has_its_power_curve(method, value, strength):
    attracted(inputAttractMethod=method, inputMeshAttract=value)
    assert -at(24)[:, 1] == pytest.approx(9.8 / (100**2 * strength), rel=0.01, abs=1e-7)


def test_the_locking_method_pins_where_the_map_reaches_1_while_the_value_is_not_0():
    cloth = attracted(inputAttractMethod=1, inputMeshAttract=0.01, inputAttractMapType=1)
    cmds.setAttr(f"{cloth}.inputAttractPerVertex", np.where(np.arange(36) < 6, 1, 0.99), type="doubleArray")
    assert np.array_equal(at(8)[:6], at(1)[:6])
    assert at(8)[-1, 1] < -0.3
    set_all(cloth, inputMeshAttract=0)
    assert at(8)[0, 1] < -0.3


@pytest.mark.parametrize(("attribute", "value"), [("rigidity", 1), ("deformResistance", 10)])
def test_a_painted_half_holds_its_shape_and_the_other_hangs(attribute, value):
    cloth = cmds.nCloth(cmds.createMesh(*grid(9), name="sheet"))
    cmds.pin(cloth, range(18))
    stem = attribute.removesuffix("Resistance")
    set_all(cloth, selfCollide=False, **{attribute: value, f"{stem}MapType": 1})
    cmds.setAttr(f"{cloth}.{stem}PerVertex", (np.arange(81) < 45) * 1.0, type="doubleArray")
    heights = np.min([at(frame)[4::9, 1] for frame in range(2, 12)], axis=0)
    assert heights[4] > -0.02
    assert heights[-1] < -0.15
