"""How long large files take to read: `python -m benchmarks.reading`."""

from __future__ import annotations

import argparse
import gc
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import maya_forms, report
from dgsim import DgsimWarning, cmds
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.primitives import plane

COLUMNS = ("File", "MB", "Processor time, s")


def _lines(template: str, rows: np.ndarray) -> bytes:
    return (f"{template}\n" * len(rows) % tuple(rows.ravel().tolist())).encode()


def _quads(mesh: Mesh) -> np.ndarray:
    return mesh.topology.indices.reshape(-1, 4)


def _triangles(mesh: Mesh) -> np.ndarray:
    return _quads(mesh)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def bare_obj(mesh: Mesh) -> bytes:
    return _lines("v %.6f %.6f %.6f", mesh.points) + _lines("f %d %d %d", _triangles(mesh) + 1)


def full_obj(mesh: Mesh) -> bytes:
    vertices = _lines("v %.6f %.6f %.6f", mesh.points) + _lines("vt %.6f %.6f", mesh.points[:, ::2])
    faces = _lines("f" + " %d/%d/%d" * 4, _quads(mesh).repeat(3, axis=1) + 1)
    return vertices + _lines("vn %.4f %.4f %.4f", mesh.points) + b"g sheet\n" + faces


def binary_ply(mesh: Mesh) -> bytes:
    quads, triangles = (
        np.insert(_quads(mesh)[:-1], 0, 4, axis=1),
        np.insert(_triangles(mesh)[-2:], 0, 3, axis=1),
    )
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(mesh.points)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(quads) + 2}\nproperty list int int vertex_indices\nend_header\n"
    )
    return header.encode() + mesh.points.tobytes() + triangles.tobytes() + quads.tobytes()


def binary_stl(mesh: Mesh) -> bytes:
    records = np.zeros(2 * len(_quads(mesh)), "3<f4, (3, 3)<f4, <u2")
    records["f1"] = mesh.points[_triangles(mesh)]
    return bytes(80) + len(records).to_bytes(4, "little") + records.tobytes()


def _runs(name: str, kind: str, template: str, rows: np.ndarray, length: int) -> bytes:
    """In statements of `length` elements, as Maya splits them."""
    statements = [
        f'\tsetAttr ".{name}[{first}:{first + len(run) - 1}]"{kind}\n'.encode()
        + _lines(template, run)
        + b";\n"
        for first in range(0, len(rows), length)
        for run in [rows[first : first + length]]
    ]
    return b"".join(statements)


def maya_scene(mesh: Mesh) -> bytes:
    sides = mesh.topology.sides.astype(np.int64)
    keys = sides.min(axis=1) * len(mesh.points) + sides.max(axis=1)
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    edges = np.sort(sides[first], axis=1)
    signed = np.where(sides[:, 0] < sides[:, 1], numbers, ~numbers).reshape(-1, 4)
    face = "\t\tf 4 %d %d %d %d\n\t\tmu 0 4 %d %d %d %d"
    return (
        b'//Maya ASCII 2024 scene\ncreateNode transform -n "sheet";\n'
        b'createNode mesh -n "sheetShape" -p "sheet";\n'
        + _runs("uvst[0].uvsp", ' -type "float2"', "\t\t%.8g %.8g", mesh.points[:, ::2] + 0.5, 250)
        + _runs("vt", "", "\t\t%.8g %.8g %.8g", mesh.points, 166)
        + _runs("ed", "", "\t\t%d %d 1", edges, 166)
        + _runs("fc", ' -type "polyFaces"', face, np.hstack([signed, _quads(mesh)]), 500)
    )


FILES: dict[str, tuple[str, Callable[[Mesh], bytes]]] = {
    "OBJ, triangles": (".obj", bare_obj),
    "OBJ, quads with UVs and normals": (".obj", full_obj),
    "Binary PLY, mixed polygons": (".ply", binary_ply),
    "Binary STL": (".stl", binary_stl),
    "Maya ASCII, quads with UVs": (".ma", maya_scene),
}


def import_seconds(path: Path) -> float:
    cmds.file(new=True, force=True)
    gc.collect()
    began = time.process_time()
    if path.suffix == ".ma":
        cmds.file(path, open=True, force=True)
    else:
        cmds.importGeometry(path)
    return time.process_time() - began


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="vertices along one side")
    parser.add_argument("--runs", type=int, default=3, help="of which the quickest counts")
    parser.add_argument("--megabytes", type=float, default=50, help="of each kind of Maya scene")
    options = parser.parse_args(arguments)
    warnings.simplefilter("ignore", DgsimWarning)
    sheet = plane(1, 1, options.size - 1, options.size - 1)
    sheet = sheet.with_points(sheet.points + np.random.default_rng(0).normal(0, 1e-4, sheet.points.shape))
    print(f"{report.hardware()}\n\n{report.header(COLUMNS)}")
    files = [(name, extension, partial(content, sheet)) for name, (extension, content) in FILES.items()]
    for name, part in maya_forms.FORMS.items():
        files.append(
            (f"Maya ASCII: {name.lower()}", ".ma", partial(maya_forms.scene, part, options.megabytes * 1e6))
        )
    with tempfile.TemporaryDirectory() as folder:
        for name, extension, content in files:
            path = Path(folder, f"sheet{extension}")
            size = path.write_bytes(content())
            seconds = min(import_seconds(path) for _ in range(options.runs))
            print(report.row([name, f"{size / 1e6:.0f}", f"{seconds:.1f}"]))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
