"""Two layers on a walking character, from a studio's files to Alembic, and then a fix from frame 1060.

python shot.py FOLDER/hero.fbx [PICTURE.png]

`make_inputs.py` fills the folder, and `hero.abc` will do as well. The takes are written beside it.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np

from dgsim import cmds
from dgsim.cmds.resolve import find_geometry
from dgsim.formats import picture, read_geometry

FIRST, APPROVED, LAST = 1001, 1059, 1100
LAYERS = ("skirt", "tunic")  # inner first
SHOWN = (FIRST, 1030, APPROVED, 1080, LAST)


def build(character: Path) -> None:
    cmds.file(new=True, force=True)
    cmds.currentUnit(linear="cm")
    cmds.playbackOptions(minTime=FIRST, maxTime=LAST)
    (body,) = cmds.importGeometry(character, meshes="body")
    cmds.setAttr(f"{cmds.nRigid(body)}.friction", 0.5)
    for layer, name in enumerate(LAYERS):
        (garment,) = cmds.importGeometry(character.with_name(f"{name}.obj"))
        below_top = np.ptp(heights := cmds.points(garment)[:, 1]) - (heights - heights.min())
        cloth = cmds.nCloth(garment)
        cmds.fabric(cloth, "cotton")
        cmds.setAttr(f"{cloth}.friction", 0.5)
        cmds.setAttr(f"{cloth}.collisionLayer", 0.5 * layer)
        # The top edge keeps to the body, and the hold fades over a hand's breadth.
        cmds.setAttr(f"{cloth}.inputMeshAttract", 1)
        cmds.paintMap(cloth, "inputAttract", "replace", 0, opacity=(below_top / 12).clip(0, 1))

    # Alembic has no joints, and so no bind pose.
    cmds.preRoll(restBody=character.with_name("rest.obj") if character.suffix == ".abc" else None)
    cmds.wrap(LAYERS, body)  # attraction leads to the input, which would otherwise stay behind


def fix(take: Path) -> None:
    """The note: a wind gets up after the approved frames."""
    cmds.newTake(take, APPROVED)
    cmds.setKeyframe("nucleus1.windSpeed", time=APPROVED, value=0)
    cmds.setKeyframe("nucleus1.windSpeed", time=APPROVED + 12, value=3)  # m/s, in any scene unit
    cmds.setAttr("nucleus1.windDirection", 0, 0, 1)


def samples(take: Path) -> np.ndarray:
    """[frames, points, 3], of both layers."""
    return np.hstack([layer.cache.samples[:] for layer in read_geometry(take).meshes])


def check_frames(first: int) -> None:
    for frame in range(first, LAST + 1):
        assert cmds.getAttr("nucleus1.crossings", time=frame) == 0, frame
        assert cmds.getAttr("nucleus1.stretch", time=frame) < 0.05, frame


def draw(path: str) -> None:
    views = []
    for frame in SHOWN:
        meshes = [find_geometry(name).visible_shape["worldMesh"].get(frame) for name in (*LAYERS, "body")]
        camera = picture.fit_camera([meshes[-1].points], size=(300, 460), azimuth=-50)
        views.append(picture.render(meshes[:-1], meshes[-1:], camera=camera))
    picture.save_picture(path, picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))


def main(character: Path, picture_path: str | None = None) -> None:
    takes = [character.with_name(f"{character.suffix[1:]}_take{n}.abc") for n in (1, 2)]
    build(character)
    cmds.exportGeometry(LAYERS, takes[0])
    check_frames(FIRST)
    fix(takes[0])
    cmds.exportGeometry(LAYERS, takes[1])
    check_frames(APPROVED + 1)
    if picture_path:
        draw(picture_path)

    old, new = map(samples, takes)
    kept, speeds = APPROVED - FIRST + 1, np.linalg.norm(np.diff(new.mean(1), axis=0), axis=1)
    assert len(old) == len(new) == LAST - FIRST + 1, "the pre-roll is not written"
    assert speeds[0] > 0.8 * speeds.mean(), "the cloth is moving as the shot opens"
    assert new[:kept].tobytes() == old[:kept].tobytes(), "the approved frames are untouched"
    change = np.linalg.norm(new - old, axis=2).max(1)
    assert 0 < change[kept] < 2 and change.max() > 5, "the fix shows, and begins without a jump"


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), *sys.argv[2:])
