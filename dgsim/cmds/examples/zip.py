"""A jacket's front is buttoned at the hem, and zipped up from there."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

ROWS, COLUMNS, HEIGHT, RADIUS = 13, 25, 0.5, 0.17
TEETH = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)[:, [0, -1]]


def build() -> None:
    # A tube round a torso, open at the front, and wider open toward the top.
    up, around = np.meshgrid(np.linspace(0, 1, ROWS), np.linspace(-1, 1, COLUMNS), indexing="ij")
    angle = around * (np.pi - 0.08 - 0.25 * up)
    points = np.stack([-RADIUS * np.sin(angle), HEIGHT * up, -RADIUS * np.cos(angle)], axis=-1)
    index = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)

    torso = cmds.polyCylinder(radius=0.135, height=0.7, subdivisionsX=24, name="torso")[0]
    cmds.setAttr("torso.translateY", HEIGHT / 2)
    cmds.nRigid(torso)
    jacket = cmds.nCloth(cmds.createMesh(points.reshape(-1, 3), quads.reshape(-1, 4), name="jacket"))
    cmds.fabric(jacket, "denim", bend=1e-3)
    cmds.pin(jacket, index[-1, 9:-9])

    # Buttons: one force with several springs, whose length is a factor on each.
    buttons = cmds.force("sySpring", jacket, TEETH[0], name="buttons")
    cmds.addSpring(buttons, TEETH[1])
    cmds.setAttr(f"{buttons}.length", 0)

    # The zip: a spring for each tooth. Its length is in scene units, and is keyed shut in turn.
    for number, pair in enumerate(TEETH[2:]):
        tooth = cmds.force("sySpring", jacket, pair, name="tooth#")
        cmds.setKeyframe(f"{tooth}.length", time=1 + 2 * number, value=cmds.getAttr(f"{tooth}.length"))
        cmds.setKeyframe(f"{tooth}.length", time=10 + 2 * number, value=0)
