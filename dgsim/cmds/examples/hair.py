"""Long hair swings on a head that turns to either side."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

HEAD_RADIUS, CENTRE = 0.1, np.array([0, 1.6, 0])
CHEST, CHEST_SIZE = np.array([0, -0.32, 0.02]), np.array([0.21, 0.15, 0.09])  # from the head
TURNS = {1: 0, 6: 0, 16: 80, 28: -70, 38: 0}  # degrees, by frame


def groom(count: int, points: int = 16, length: float = 0.36) -> np.ndarray:
    """[strands, points, 3] about the head's centre: parted in the middle, and combed clear of the face."""
    spiral = np.arange(count * 2) + 0.5
    y, around = 1 - 1.25 * spiral / len(spiral), spiral * np.pi * (3 - np.sqrt(5))
    places = np.stack([np.sqrt(1 - y * y) * np.sin(around), y, np.sqrt(1 - y * y) * np.cos(around)], axis=1)
    roots = places[np.argsort(places[:, 2] - 0.25 * places[:, 1], kind="stable")[: int(1.2 * count)]]
    roots = roots[np.linspace(0, len(roots) - 1, count).astype(int)]
    layers = HEAD_RADIUS * (1.08 + 0.08 * roots[:, 1:2])  # what grows higher lies on top
    strands, side = [HEAD_RADIUS * roots], np.sign(roots[:, 0])
    for _ in range(points - 1):
        at = strands[-1]
        up = at / np.linalg.norm(at, axis=1, keepdims=True)
        forward = (up[:, 2] + 0.6).clip(0) * (up[:, 1] + 0.1).clip(0, 0.3) / 0.3
        comb = np.stack([0.8 * side * forward * up[:, 1], -np.ones(count), -0.6 * forward], axis=1)
        comb -= np.minimum((comb * up).sum(1, keepdims=True), 0) * up
        ahead = at + length / (points - 1) * comb / np.linalg.norm(comb, axis=1, keepdims=True)
        strands.append(CHEST + _outside(_outside(ahead, layers) - CHEST, CHEST_SIZE + 0.01))
    return np.stack(strands, axis=1)


def _outside(points: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Moved out of an ellipsoid at the origin."""
    return points / np.minimum(np.linalg.norm(points / radii, axis=1, keepdims=True), 1)


def build() -> None:
    head = cmds.polySphere(radius=HEAD_RADIUS, name="head")[0]
    cmds.setAttr("head.translateY", CENTRE[1])
    for frame, degrees in TURNS.items():
        cmds.setKeyframe(head, attribute="rotateY", time=frame, value=degrees)
    shoulders = cmds.polySphere(radius=1, name="shoulders")[0]
    cmds.xform(shoulders, translation=(CHEST + CENTRE).tolist(), scale=CHEST_SIZE.tolist())
    neck = cmds.polyCylinder(radius=0.04, height=0.16, name="neck")[0]
    cmds.xform(neck, translation=(0, CENTRE[1] - 0.13, 0))
    cmds.nRigid([head, neck, shoulders])

    curves = cmds.createCurves(groom(1200) + CENTRE, name="hair")
    hair = cmds.nStrands(curves, preset="Hair", attachTo=head)
    cmds.setAttr(f"{hair}.guideDensity", "25%")
    cmds.setMap(hair, "radius", vertexGroup="rootToTip", black=0.001, white=0.0004)
