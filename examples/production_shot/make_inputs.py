"""Write what a studio would hand over: `python make_inputs.py FOLDER BLENDER_PYTHON`.

All is in centimetres. The two garments and `rest.obj` are in the bind pose, at the origin. Blender then rigs
the figure, walks it through frames 1001 to 1100, and writes `hero.fbx`, `hero.abc` and `hero.blend`.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

from dgsim import cmds
from dgsim.geometry.figure import mannequin

COLUMNS, ROWS = 32, 14
# Each garment is a tube through these ellipses: height, half width, half depth, and the centre's z.
PROFILES = {
    "skirt": [(106, 12.0, 9.4, 0), (94, 18.0, 12.6, -1), (80, 21.5, 17.0, -1), (56, 27.0, 25.0, 0)],
    "tunic": [(128, 15.0, 12.4, 0.6), (108, 14.4, 11.8, 0), (94, 20.0, 14.6, -1), (84, 23.0, 18.0, -1)],
}


def tube(profile: list[tuple[float, ...]]) -> tuple[np.ndarray, np.ndarray]:
    levels = np.array(profile[::-1]).T
    heights = np.linspace(levels[0, 0], levels[0, -1], ROWS)[:, None]
    wide, deep, centre = (np.interp(heights, levels[0], values) for values in levels[1:])
    angles = np.arange(COLUMNS) * 2 * np.pi / COLUMNS
    points = np.stack(np.broadcast_arrays(wide * np.sin(angles), heights, centre + deep * np.cos(angles)), -1)
    here = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)
    beside = np.roll(here, -1, 1)
    return points.reshape(-1, 3), np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], -1)


def main(folder: Path, blender_python: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    figure = mannequin()
    meshes = {name: tube(profile) for name, profile in PROFILES.items()}
    meshes["rest"] = 100 * figure.points, figure.topology.indices
    cmds.file(new=True, force=True)
    cmds.currentUnit(linear="cm")
    for name, (points, quads) in meshes.items():
        mesh = cmds.createMesh(points, quads.reshape(-1, 4), name=name)
        cmds.exportGeometry(mesh, folder / f"{name}.obj", 1, 1)
    subprocess.run([blender_python, Path(__file__).with_name("rig_in_blender.py"), folder], check=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
