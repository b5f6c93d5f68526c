"""Bounce, friction, holds and soft contact, against theory."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, grid, set_all
from nodes.nucleus.contact_scenes import (
    GAP,
    GRAVITY,
    THICKNESS,
    cloth_of,
    floor,
    height,
    heights,
    patch,
    tilt_gravity,
)

from dgsim import cmds


def support(kind, **values):
    """A collider, or a ground at the level of that collider's skin."""
    if kind == "collider":
        floor(**values)
    else:
        of_plane = {f"plane{name.capitalize()}": value for name, value in values.items()}
        set_all("nucleus1", usePlane=True, planeOrigin=(0, THICKNESS, 0), **of_plane)


def slide(frame=13):
    return float(at(frame)[:, 0].mean())


def slide_in_theory(degrees, friction, seconds=0.5):
    angle = np.radians(degrees)
    return GRAVITY * (np.sin(angle) - friction * np.cos(angle)) * seconds**2 / 2


@pytest.mark.parametrize("kind", ["collider", "ground"])
@pytest.mark.parametrize(("own", "other"), [(0, 0), (1, 0), (0.6, 1)])
def test_cloth_bounces_to_the_square_of_the_mean_bounce(kind, own, other):
    patch(GAP + 0.4, bounce=own)
    support(kind, bounce=other)
    assert heights(range(9, 16)).max() - GAP == pytest.approx(0.4 * ((own + other) / 2) ** 2, abs=0.02)


@pytest.mark.parametrize("kind", ["collider", "ground"])
def test_bouncy_cloth_that_lies_still_stays_still(kind):
    patch(GAP, bounce=0.8)
    support(kind, bounce=0.8)
    assert heights(range(2, 10)) == pytest.approx(GAP, abs=5e-4)


@pytest.mark.parametrize("kind", ["collider", "ground"])
def test_cloth_slides_by_the_mean_friction(kind):
    patch(GAP, friction=0.1)
    support(kind, friction=0.5)
    tilt_gravity(14)
    assert abs(slide()) < 1e-3
    tilt_gravity(30)
    assert slide() == pytest.approx(slide_in_theory(30, 0.3), rel=0.05)


def test_static_friction_sets_the_angle_at_which_sliding_starts_and_not_its_speed():
    patch(GAP, friction=0.2, staticFriction=0.6)
    floor(friction=0.2, staticFriction=0.6)
    tilt_gravity(27)  # atan(0.6) is 31 degrees
    assert abs(slide()) < 1e-3
    tilt_gravity(35)
    assert slide() == pytest.approx(slide_in_theory(35, 0.2), rel=0.08)


@pytest.mark.parametrize("hold", ["stickiness", "adhesion"])
def test_a_ceiling_holds_cloth_once_their_holds_add_up_to_a_half(hold):
    cloth = patch(-GAP, **{hold: 0.3})
    floor(**{hold: 0.3})
    assert height(13) == pytest.approx(-GAP, abs=2e-3)
    set_all(cloth, **{hold: 0.1})
    assert height(13) < -0.3


def test_a_sticky_ground_holds_cloth_upside_down():
    patch(GAP)
    support("ground", stickiness=0.6)
    tilt_gravity(180)
    assert height(13) == pytest.approx(GAP, abs=2e-3)
    set_all("nucleus1", planeStickiness=0.4)
    assert height(13) > 0.3


def test_on_a_smooth_wall_stickiness_holds_and_adhesion_slides():
    cloth = patch(GAP, friction=0, stickiness=1)
    floor(friction=0)
    tilt_gravity(90)
    assert abs(slide()) < 1e-3
    set_all(cloth, stickiness=0, adhesion=1)
    assert slide() == pytest.approx(slide_in_theory(90, 0), rel=0.05)
    assert height(13) == pytest.approx(GAP, abs=2e-3)


@pytest.mark.parametrize("weak", ["nClothShape1", "nRigidShape1"])
def test_weaker_contact_sinks_deeper_and_none_lets_go(weak):
    patch(GAP)
    floor()
    found = []
    for strength in (1, 0.7, 0.4, 0):
        set_all(weak, collideStrength=strength)
        found.append(height(13))
    firm, softer, soft, none = found
    assert firm == pytest.approx(GAP, abs=2e-4)
    assert firm > softer > soft > 0
    assert none == pytest.approx(GAP - GRAVITY / 8, rel=0.02)


def top_of_a_stack(iterations):
    """In gaps, of four sheets that start one gap apart."""
    cmds.file(new=True, force=True)
    for level in range(1, 5):
        patch(level * GAP, f"sheet{level}")
    floor()
    set_all("nucleus1", maxCollisionIterations=iterations)
    return height(8, "sheet4") / GAP


def test_a_stack_is_squeezed_less_with_more_iterations():
    assert top_of_a_stack(4) < top_of_a_stack(16) < 4.01


def test_a_cloths_own_layers_are_squeezed_less_with_more_iterations_and_more_with_softness():
    points, quads = grid(4, 0.2, GAP)
    layers = (
        [points * (1, 1 + 1.5 * level, 1) for level in range(4)],
        [quads + 16 * level for level in range(4)],
    )
    cloth = cloth_of(map(np.concatenate, layers))
    floor()

    def top(iterations, softness):
        set_all(cloth, maxSelfCollisionIterations=iterations)
        set_all("nucleus1", collisionSoftness=softness)
        return at(10)[-16:, 1].mean() / GAP

    assert 2.5 < top(16, 1) + 0.1 < top(16, 0) < 4.01
    assert top(4, 0) + 0.1 < top(16, 0)


def test_with_many_iterations_a_stack_keeps_its_thickness():
    assert top_of_a_stack(50) == pytest.approx(4, rel=0.1)
