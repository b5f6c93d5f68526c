"""Our results beside two that Maya computed: `python -m benchmarks.maya FOLDER --picture beside.png`.

FOLDER holds shirt_fold.ma with its nCache, and pillow.ma. docs/validation.md says where they are from.
"""

from __future__ import annotations

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

from benchmarks import report
from dgsim import DgsimWarning, cmds, node
from dgsim.formats import read_point_cache
from dgsim.formats.picture import contact_sheet, fit_camera, labelled, render, save_picture
from dgsim.geometry.mesh import Mesh

SHIRT_AIM, PILLOW_AIM = 0.05, 0.15
_PILLOW_FRAME = 5  # at which its scene was saved
_CARRIED = 0.05  # of the width: a vertex that ends further from its start is part of the fold


@attrs.frozen
class Pair:
    """Each is [frames, n, 3]."""

    mesh: Mesh
    mayas: np.ndarray
    ours: np.ndarray

    def distances(self, points: np.ndarray) -> np.ndarray:
        """[frames, n] from Maya's, over the width."""
        return np.linalg.norm(points - self.mayas, axis=2) / np.ptp(self.mayas[0, :, 0])


def _open(path: Path) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DgsimWarning)
        cmds.file(path, open=True, force=True)


def shirt(folder: Path, frames: int = 129) -> Pair:
    _open(folder / "shirt_fold.ma")
    cache = read_point_cache(folder / "shirt_fold.xml")
    mayas = np.array([cache.samples[frame] for frame in range(frames)]) + cmds.getAttr("shirt.translate")
    meshes = [node("outputCloth1")["worldMesh"].get(frame) for frame in range(frames)]
    return Pair(meshes[0], mayas, np.array([mesh.points for mesh in meshes]))


def pillow(folder: Path) -> Pair:
    """Its scene keeps the inflated points, 12 of them since moved, and the matrix that its cube had."""
    _open(folder / "pillow.ma")
    matrix, kept = node("transformGeometry1")["transform"].get(), node("polySurfaceShape1")
    inflated = kept["inMesh"].get()
    cmds.xform("pCube1", matrix=matrix.ravel().tolist())
    ours = node("outputCloth2")["worldMesh"].get(_PILLOW_FRAME)
    return Pair(ours, (inflated.points @ matrix[:3, :3] + matrix[3, :3])[None], ours.points[None])


def _pictures(pair: Pair, frames: Sequence[int]) -> list[tuple[np.ndarray, np.ndarray]]:
    camera = fit_camera([pair.mayas, pair.ours], size=(320, 240), elevation=35)

    def shot(points: np.ndarray, label: str) -> np.ndarray:
        return labelled(render([pair.mesh.with_points(points.astype(np.float32))], camera=camera), label)

    return [(shot(pair.mayas[frame], "Maya"), shot(pair.ours[frame], "dgsim")) for frame in frames]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.maya", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--picture", type=Path, help="Maya's results above ours")
    options = parser.parse_args(arguments)
    folded, inflated = shirt(options.folder), pillow(options.folder)
    is_carried = folded.distances(folded.mayas[0])[-1] > _CARRIED
    print(report.header(("The shirt's mean distance, over its width", "All vertices", "The folded sleeve")))
    for title, points in ("dgsim", folded.ours), ("A shirt that lies still", folded.mayas[0]):
        distances = folded.distances(points)
        print(report.row([title, f"{distances.mean():.1%}", f"{distances[:, is_carried].mean():.1%}"]))
    sizes = [np.ptp(points[0], axis=0) for points in (inflated.mayas, inflated.ours)]
    print(f"\n{report.header(('The pillow', 'Width', 'Height', 'Length'))}")
    for title, size in zip(("Maya", "dgsim"), sizes, strict=True):
        print(report.row([title, *(f"{side:.2f}" for side in size)]))
    print(f"\nIts vertices are {inflated.distances(inflated.ours).mean():.1%} of its width from Maya's.")
    if options.picture:
        mayas, ours = zip(*_pictures(folded, (10, 18, 28, 128)), *_pictures(inflated, [0]), strict=True)
        save_picture(options.picture, contact_sheet([*mayas, *ours], columns=len(mayas)))
    is_near = folded.distances(folded.ours).mean() < SHIRT_AIM
    return int(not is_near or abs(sizes[1][1] / sizes[0][1] - 1) > PILLOW_AIM)


if __name__ == "__main__":
    sys.exit(main())
