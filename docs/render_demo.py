"""Renders the README's moving picture, of what `dgsim demo --fabric NAME` writes for three fabrics.

python docs/render_demo.py
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from dgsim.cli import main
from dgsim.formats import read_geometry, read_point_cache
from dgsim.formats.picture import contact_sheet, fit_camera, render
from dgsim.geometry.figure import FPS

PICTURE = Path(__file__).parent / "images" / "demo.webp"
FABRICS = ("silk", "cotton", "denim")
SIZE = (260, 320)


def frames(folder: Path) -> list[np.ndarray]:
    dresses = []
    for fabric in FABRICS:
        if status := main(["demo", "--fabric", fabric, "-o", str(folder)]):
            sys.exit(status)
        dress = read_geometry(folder / "sundress.usdc").meshes[0]
        dresses.append([dress.mesh.with_points(np.array(points)) for points in dress.cache.samples])
    figure = read_geometry(folder / "mannequin.obj").meshes[0].mesh
    poses = [
        figure.with_points(np.array(points)) for points in read_point_cache(folder / "dance.pc2").samples
    ]
    camera = fit_camera([mesh.points for meshes in (poses, *dresses) for mesh in meshes], size=SIZE)
    return [
        contact_sheet([render([dress], [pose], camera=camera) for dress in worn], labels=FABRICS)
        for pose, *worn in zip(poses, *dresses, strict=True)
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        first, *rest = map(Image.fromarray, frames(Path(name)))
    first.save(PICTURE, save_all=True, append_images=rest, duration=round(1000 / FPS), loop=0, quality=85)
    print(PICTURE)
