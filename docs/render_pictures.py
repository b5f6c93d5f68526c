"""Renders the pictures of the attribute reference and of the presets.

    python docs/render_pictures.py [NAME...]

A name is an attribute's, or `presets`; with none, all are rendered. Run `dgsim docs` after adding a picture.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import dgsim
from dgsim import cmds
from dgsim.cli.reference import picture_name
from dgsim.cmds.resolve import find_geometry
from dgsim.formats.picture import contact_sheet, fit_camera, render
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node
from dgsim.nodes.nucleus import NCloth

DOCS = Path(__file__).parent
SIZE = (260, 240)
CELLS = 40

Scene = Callable[[], Node]  # builds a scene, goes to the frame to show, and returns the cloth
Shot = tuple[Mesh, list[Mesh]]


def cloth_of(mesh: str, frame: int) -> Node:
    cloth = dgsim.node(cmds.nCloth(mesh))
    cmds.setAttr("nucleus1.usePlane", True)
    cmds.setAttr("nucleus1.planeFriction", 0.5)
    cmds.currentTime(frame)
    return cloth


def sheet(height: float) -> str:
    mesh = cmds.polyPlane(width=1, height=1, subdivisionsX=CELLS, subdivisionsY=CELLS)[0]
    cmds.xform(mesh, translation=(0, height, 0))
    return mesh


def draped() -> Node:
    """A square metre over a round stool."""
    stool = cmds.polyCylinder(radius=0.2, height=0.6, subdivisionsX=24)[0]
    cmds.xform(stool, translation=(0, 0.3, 0))
    cmds.setAttr(f"{cmds.nRigid(stool)}.friction", 1)
    return cloth_of(sheet(0.62), 40)


def hung() -> Node:
    """A square metre, hung from two corners."""
    mesh = sheet(1.5)
    cmds.xform(mesh, rotation=(80, 0, 0))
    for frame, width in ((1, 1), (12, 0.8)):
        cmds.setKeyframe(mesh, attribute="scaleX", time=frame, value=width)
    cloth = cloth_of(mesh, 36)
    cmds.pin(cloth, [CELLS * (CELLS + 1), CELLS * (CELLS + 2)])
    cloth["damp"] = 1
    return cloth


def falling() -> Node:
    """A square metre, a third of a second into its fall over a stool."""
    cloth = draped()
    cmds.currentTime(9)
    return cloth


def stiff() -> Node:
    """A square metre with bendResistance 10, over a stool."""
    cloth = draped()
    cloth["bendResistance"] = 10
    return cloth


def on_the_bias() -> Node:
    """A square metre with pointMass 20, hung from two opposite corners."""
    cloth = cloth_of(sheet(1), 36)
    cmds.pin(cloth, [0, CELLS * (CELLS + 2)])
    cloth["pointMass"], cloth["damp"] = 20, 2
    return cloth


def creased() -> Node:
    """A sheet with bendResistance 200, pressed down over a stool and let go."""
    cloth = draped()
    cloth["bendResistance"], cloth["damp"] = 200, 2
    for frame, gravity in ((1, 150), (10, 150), (30, 3)):
        cmds.setKeyframe("nucleus1.gravity", time=frame, value=gravity)
    return cloth


def dropped(shape: str = "ball") -> Node:
    """A hollow ball of half a metre, dropped on the ground."""
    mesh = cmds.polyCube(width=0.4, height=0.4, depth=0.4, sx=10, sy=10, sz=10)[0]
    points, faces = cmds.points(mesh), cmds.faces(mesh)
    cmds.delete(mesh)
    if shape == "ball":
        points *= 0.25 / np.linalg.norm(points, axis=1, keepdims=True)
    mesh = cmds.createMesh(points, faces)
    cmds.xform(mesh, translation=(0, 0.7, 0), rotation=(15, 0, 20))
    return cloth_of(mesh, 48)


def box() -> Node:
    """A hollow box of 40 cm, dropped on the ground."""
    return dropped("box")


# Where the default is at an end of the range, the other two values lie to one side of it.
ATTRIBUTES: dict[str, tuple[Scene, tuple[float, float]]] = {
    "stretchResistance": (hung, (0.2, 200)),
    "compressionResistance": (draped, (0.1, 200)),
    "shearResistance": (on_the_bias, (3, 50)),
    "bendResistance": (draped, (0.005, 5)),
    "bendAngleDropoff": (stiff, (0.7, 1)),
    "pointMass": (draped, (0.02, 30)),
    "damp": (falling, (2, 10)),
    "restLengthScale": (hung, (0.7, 1.3)),
    "restitutionAngle": (creased, (1, 8)),
    "restitutionTension": (hung, (0.02, 0.1)),
    "rigidity": (box, (0.003, 1)),
    "deformResistance": (box, (0.5, 10)),
    "inputMeshAttract": (draped, (0.37, 0.5)),
    "pressure": (dropped, (0.1, 14)),
}
# The other presets are draped.
PRESET_SCENES: dict[str, Scene] = {
    **dict.fromkeys(["beachBall", "waterBalloon", "waterVolume", "honey", "lava"], dropped),
    **dict.fromkeys(["airBag", "concrete", "plasticShell", "solidRubber", "softSheetMetal", "putty"], box),
}


def shoot(scene: Scene, preset: str = "", **values: float) -> Shot:
    cmds.file(new=True, force=True)
    cloth = scene()
    if preset:
        cmds.applyPreset(cloth, preset)
    for name, value in values.items():
        cloth[name] = value
    bodies = [cloth, *cmds.ls(type="nRigid")]
    shown, *colliders = (find_geometry(body).visible_shape["worldMesh"].get() for body in bodies)
    return shown, colliders


def pictures(shots: list[Shot]) -> list[np.ndarray]:
    """From one distance, with each cloth in the middle, wherever it has rolled."""
    centred = [
        (
            cloth if colliders else cloth.with_points(cloth.points - cloth.points.mean(0) * [1, 0, 1]),
            colliders,
        )
        for cloth, colliders in shots
    ]
    seen = [mesh.points for cloth, colliders in centred for mesh in (cloth, *colliders)]
    camera = fit_camera(seen, size=SIZE, elevation=18)
    return [render([cloth], colliders, camera=camera) for cloth, colliders in centred]


def save(path: Path, picture: np.ndarray, caption: str = "") -> None:
    image = Image.fromarray(picture)
    if caption:
        image = Image.new("RGB", (image.width, image.height + 24), "white")
        image.paste(Image.fromarray(picture))
        ImageDraw.Draw(image).text((10, len(picture) + 5), caption, "dimgray", ImageFont.load_default(12))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, quality=85, optimize=True)
    print(path)


def render_attribute(name: str) -> None:
    scene, others = ATTRIBUTES[name]
    default = NCloth.schema.by_name[name].default
    values = sorted([default, *others])
    shots = [shoot(scene, **{name: value}) for value in values]
    labels = [f"{value:g}{' (default)' * (value == default)}" for value in values]
    path = DOCS / "attribute_reference" / "images" / picture_name("nCloth", name)
    save(path, contact_sheet(pictures(shots), labels=labels), scene.__doc__ or "")


def render_presets() -> None:
    tiles: dict[str, np.ndarray] = {}
    for scene in (draped, box, dropped):
        names = [name for name in ("", *cmds.listPresets()) if PRESET_SCENES.get(name, draped) is scene]
        tiles |= zip(names, pictures([shoot(scene, name) for name in names]), strict=True)
    labels = [name or "defaults" for name in tiles]
    save(DOCS / "images" / "presets.jpg", contact_sheet(list(tiles.values()), columns=7, labels=labels))


if __name__ == "__main__":
    known = [*ATTRIBUTES, "presets"]
    if not set(sys.argv[1:]) <= set(known):
        sys.exit(f"Give some of: {' '.join(known)}")
    for wanted in sys.argv[1:] or known:
        if wanted == "presets":
            render_presets()
        else:
            render_attribute(wanted)
