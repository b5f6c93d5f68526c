"""Contact between bodies, and within a cloth."""

import numpy as np
from nodes.nucleus.cloth_scenes import at
from nodes.nucleus.contact_scenes import stacked_jellies
from sweep import scenes as s
from sweep.measures import X, Y, crossed_frames, distance, drop, fallen, height, shift, squeeze, wobble
from sweep.rows import OFF_ON, falls, given, rises


def _of_any_body(kind):
    table, slope, ceiling = s.on_table(kind), s.on_table(kind, gravity=X - 2 * Y), s.on_table(kind, -s.GAP)
    under = s.on_table(kind, -0.03, gravity=0)
    return [
        falls(f"{kind}.collide", OFF_ON, table, drop()),
        rises(f"{kind}.thickness", (0.005, 0.02), s.on_table(kind, 0.03), height()),
        falls(f"{kind}.friction", (0.2, 0.8), slope, shift(X)),
        falls(f"{kind}.staticFriction", (0, 2), slope, shift(X)),
        rises(f"{kind}.bounce", (0.2, 1), s.on_table(kind, 0.12), height(6)),
        falls(f"{kind}.stickiness", (0.2, 1), ceiling, drop()),
        falls(f"{kind}.adhesion", (0.2, 1), ceiling, drop()),
        falls(f"{kind}.collideStrength", (0.3, 1), table, drop()),
        falls(f"{kind}.collisionFlag", ("Vertex", "Edge", "Face"), s.on_obstacles(kind), fallen()),
        rises(f"{kind}.collisionLayer", (0, -5), table, drop()),
        falls(f"{kind}.collisionGroup", ("", "props"), _choosy(table, kind), drop()),
        rises(f"{kind}.filterCollisionGroups", OFF_ON, table, drop(), acceptedGroups="hats"),
        falls(f"{kind}.acceptedGroups", ("hats", "hats, shirts"), table, drop(), filterCollisionGroups=True),
        falls(f"{kind}.crossoverPush", (0, 1), s.crossing(kind), crossed_frames()),
        rises(f"{kind}.pushOut", (0, 0.02, 1), under, shift(Y, 2), pushOutRadius=0.04),
        rises(f"{kind}.pushOutRadius", (0.02, 0.04), under, shift(Y, 2), pushOut=1),
    ]


def _of_zones(kind):
    zones = given(s.on_table(kind, 0.08), kind, useZones=True, outerZone=0.05)
    slowly, sunk = given(zones, "nucleus", timeScale=0.5, subSteps=192), s.on_table(kind, -0.03, gravity=0)
    return [
        rises(f"{kind}.useZones", OFF_ON, zones, height(8)),
        rises(f"{kind}.outerZone", (0.02, 0.05), zones, height(8)),
        rises(f"{kind}.innerZone", (0.02, 0.05), sunk, shift(Y), useZones=True),
        falls(f"{kind}.choke", (0, 1), slowly, wobble(Y, range(6, 10))),
    ]


def _choosy(scene, kind):
    def build():
        scene()
        s.set_all(f"nClothShape{1 + (kind == 'nCloth')}", filterCollisionGroups=True, acceptedGroups="props")

    return build


def pulled_free(scene):
    """Gravity draws the crossed vertex back to the side of the others."""
    return given(scene, "nucleus", gravityDirection=(0, 1, 0))


def clearance():
    """From the real surface of the ball, beyond the two thicknesses."""
    return np.linalg.norm(at(5), axis=1).mean() - 0.2 - s.GAP


def on_soft_cloth():
    """Both are free, and the second is thrown on the first."""
    s.cloth(s.square(size=0.3), "sheet")
    s.cloth(s.square(0.03), "thrown", initialVelocity=(0, -1, 0))
    s.world(gravity=0)


_UPPER = slice(9, None)
_BALLS = given(s.on_own_corners, "nCloth", ballSelfCollide=True, ballSize=0.1)
_SOFT_BALLS = given(_BALLS, "nCloth", ballSizeCalculation="Manual", ballSize=0.04, ballStiffness=0.3)
_SLOW_BALLS = given(_SOFT_BALLS, "nucleus", timeScale=0.25)
_SIZINGS = ("Min", "Average Min Max", "Average", "Max")
_BALL_GAP = distance(0, 4, 8)
_JELLY_BALLS = given(stacked_jellies, "nSoftBody", ballSelfCollide=True)
_ZONED_OBSTACLES = given(s.on_zoned_obstacles, "nRigid", useZones=True, outerZone=0.005)


ROWS = [
    *(row for kind in s.BODIES for row in _of_any_body(kind)),
    falls("nCloth.trappedCheck", OFF_ON, pulled_free(s.crossing("nCloth")), crossed_frames()),
    falls("nRigid.trappedCheck", OFF_ON, s.crossing("nRigid"), crossed_frames()),
    rises("nCloth.collisionLayer", (-1, 0, 1), on_soft_cloth, drop()),
    falls("nCloth.deformableInteraction", OFF_ON, s.on_table("nCloth"), drop()),
    falls(
        "nCloth.deformableGroup", ("hats", "shirts"), s.on_table("nCloth"), drop(), filterCollisionGroups=True
    ),
    falls("nRigid.kinds", ("strands", "cloth"), s.on_table("nRigid"), drop()),
    falls("nCloth.selfCollide", OFF_ON, s.on_itself, drop(5, _UPPER)),
    falls("nCloth.selfCollisionFlag", range(1, 5), s.on_own_obstacles, fallen()),
    rises("nCloth.selfCollideWidthScale", (0.5, 2), s.on_itself, height(5, _UPPER)),
    falls("nCloth.maxSelfCollisionIterations", (2, 16), s.stack_of_layers, squeeze),
    falls("nCloth.selfTrappedCheck", OFF_ON, pulled_free(s.crossing_itself), crossed_frames()),
    falls("nCloth.selfCrossoverPush", (0, 1), s.crossing_itself, crossed_frames()),
    rises("nCloth.ballSelfCollide", OFF_ON, _BALLS, _BALL_GAP),
    rises("nCloth.ballSizeCalculation", _SIZINGS, _BALLS, lambda: _BALL_GAP() - 0.02),
    rises("nCloth.ballSizeCalculation", ("Max", "Manual"), _BALLS, _BALL_GAP, ballSize=0.04),
    rises("nCloth.ballSize", (0.1, 0.2), _BALLS, _BALL_GAP),
    falls("nCloth.ballStiffness", (0.3, 1), _SOFT_BALLS, lambda: 0.08 - _BALL_GAP()),
    rises("nCloth.ballDamping", (0, 1), _SLOW_BALLS, wobble(Y, range(12, 20), [4])),
    rises("nCloth.ballDamping", (0.5, 1), _BALLS, wobble(Y, range(5, 9), [4])),
    rises("nSoftBody.ballSize", (0.1, 0.2), _JELLY_BALLS, lambda: height(9, slice(8, None))() - 0.1),
    falls("nCloth.zoneCollisionFlag", ("Vertex", "Edge", "Face"), _ZONED_OBSTACLES, fallen()),
    *(row for kind in s.BODIES for row in _of_zones(kind)),
    rises("nRigid.colliderResolution", ("full", "50%", "25%", "10%"), s.on_ball, clearance),
]
