"""Game-style properties, from colour sets to the solver's inputs."""

import numpy as np
import pytest
from maps.map_scenes import close, cloth, unit_uvs
from nodes.nucleus.cloth_scenes import at, key, set_all

from dgsim import DgsimError, cmds
from dgsim.nodes.nucleus.vertex_properties import mass_scale
from dgsim.solver.guide_inputs import Limits

U, V = unit_uvs().T


@pytest.fixture
def body():
    return cloth(colorSets={"a": np.stack([U, V, 1 - U, 1 - V], 1), "b": np.stack([U * V, 0 * U, 2 * U], 1)})


def test_colour_sets_do_nothing_until_they_are_named(body, sent):
    assert sent(body).effect(Limits) is None and sent(body).pins == ()
    assert mass_scale(cmds.getAttr(f"{body}.currentState")) == 1


def test_each_limit_comes_from_its_own_channel_in_metres(body, sent):
    cmds.setAttr("nucleus1.spaceScale", 0.1)
    set_all(body, motionConstraintsColorSet="a", motionConstraintsChannel="A", motionConstraintsDistance=2)
    set_all(body, backstopOffsetColorSet="a", backstopOffsetChannel="G", backstopOffsetDistance=3)
    set_all(body, backstopRadiusColorSet="b", backstopRadiusChannel="B")
    key(f"{body}.backstopRadiusDistance", {1: 0, 3: 8})
    limits = sent(body, 2).effect(Limits)
    close(limits.reach, 0.2 * (1 - V))
    close(limits.backstop_offset, 0.3 * (2 * V - 1))
    close(limits.backstop_radius, 0.4 * np.minimum(2 * U, 1))
    assert [(pin.vertices.tolist(), pin.strength) for pin in sent(body).pins] == [([20, 21, 22, 23, 24], 1)]


def test_either_colour_set_switches_the_backstop_on(body, sent):
    set_all(body, backstopOffsetColorSet="a")
    assert sent(body).effect(Limits).backstop_radius == 0.1
    set_all(body, backstopOffsetColorSet="", backstopRadiusColorSet="a")
    limits = sent(body).effect(Limits)
    assert (limits.reach, limits.backstop_offset) == (None, 0)
    set_all(body, backstopRadiusColorSet="b", backstopRadiusChannel="G")
    assert sent(body).effect(Limits) is None


def test_inverse_mass_divides_the_mass_and_zero_is_static(body):
    set_all(body, inverseMassColorSet="a", inverseMassChannel="G")
    close(mass_scale(cmds.getAttr(f"{body}.currentState"))[V > 0], 1 / V[V > 0])
    start, later = at(1), at(5)
    assert np.array_equal(later[V == 0], start[V == 0]) and later[V == 1, 1].max() < -0.05


def test_a_missing_colour_set_or_channel_is_named(body, sent):
    set_all(body, inverseMassColorSet="c")
    with pytest.raises(
        DgsimError, match=r"nClothShape1.inverseMassColorSet: the mesh has no colour set 'c'.*'a', 'b'"
    ):
        sent(body)
    set_all(body, inverseMassColorSet="b", inverseMassChannel="A")
    with pytest.raises(DgsimError, match="the colour set 'b' has no channel A"):
        sent(body)
