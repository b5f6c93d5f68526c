"""What a page's samples take for granted. Each function makes the files, and returns any names."""

import shutil
import warnings
from pathlib import Path

import pytest
from formats.gltf_files import Gltf
from manual.pages import ROOT

from dgsim.formats import open_writer
from dgsim.geometry.primitives import cube


def moving_box(path, name):
    box = cube()
    with open_writer(path, [(name, box)], start=1, fps=24, metres_per_unit=1) as writer:
        for frame in range(1 if path.endswith(".obj") else 3):
            writer.write([box.points + 0.1 * frame])


def formats():
    hero = Gltf()
    body = hero.shown(name="body")
    hero.shown(name="boot_left")
    hero.clip(body, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]], name="Run")
    hero.save(Path("hero.glb"))
    for path in ("body.obj", "body.pc2", "dress.usdc"):
        moving_box(path, Path(path).stem)


def maya_scenes():
    pytest.importorskip("alembic3d")
    warnings.filterwarnings("ignore", r".*shot\.ma:\s+Replaced from files: bodyShape\.$")  # the report
    for path in ("shot.ma", "prop.ma"):
        Path(path).write_text(
            '//Maya ASCII 2024 scene\nrequires maya "2024";\ncurrentUnit -l centimeter -a degree -t film;\n'
            'createNode transform -n "body";\ncreateNode mesh -n "bodyShape" -p "body";\n'
            'createNode polyCube -n "polyCube1";\nconnectAttr "polyCube1.out" "bodyShape.i";\n'
        )
    moving_box("hero.abc", "body")


def plugins():
    Path("examples").mkdir()
    shutil.copy(ROOT / "examples/ripple.py", "examples")


def menus():
    from dgsim_ui.menus import table

    return vars(table).copy()


INPUTS = {
    "docs/formats.md": formats,
    "docs/maya_scenes.md": maya_scenes,
    "docs/plugins.md": plugins,
    "docs/editor/menus.md": menus,
}
