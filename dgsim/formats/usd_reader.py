"""USD input: meshes and curves in world space, moved by their points, transforms and skeletons."""

from __future__ import annotations

import gc
import math
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.contents import FileSummary, GeometryFile, NamedMesh, PointCache, Reading, summary_of
from dgsim.formats.isolated import read_isolated
from dgsim.formats.limits import MOST, check_limit
from dgsim.formats.rig import mirrors
from dgsim.formats.sampling import even_frames
from dgsim.formats.usd_curves import CurvesPrim
from dgsim.formats.usd_polygons import polygon_mesh, subset_groups
from dgsim.formats.usd_prims import Shown, keys_of, shown_prims, values_of
from dgsim.formats.usd_skin import Binding, Skeletons
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.samples import Samples
from dgsim.geometry.widths import mean_scale


def read(path: Path, reading: Reading | None = None) -> GeometryFile:
    return read_isolated(_contents, path, reading or Reading())


def summarize(path: Path) -> FileSummary:
    return read_isolated(_summary, path)


def _summary(path: Path) -> FileSummary:
    """It reads only first samples, and so describes torn cloth too."""
    return summary_of("USD", _contents(path, Reading()))


def _contents(path: Path, reading: Reading) -> GeometryFile:
    from pxr import Usd, UsdGeom

    stage = _opened(path)
    clock, skeletons = _Clock(stage, reading.step, path), Skeletons()
    meshes: list[NamedMesh] = []
    purposes, unread, points = [], [], 0
    for shown in shown_prims(stage, path):
        prim = shown.prim
        count = len(values_of(prim, "points", Usd.TimeCode.EarliestTime()))
        if count and (prim.IsA(UsdGeom.Mesh) or prim.IsA(UsdGeom.BasisCurves)):
            check_limit(points := points + count, "points", path)
            check_limit(len(meshes) + 1, "objects", path)
            source = f"{path}, {prim.GetPath()}"
            with np.errstate(all="ignore"):
                meshes.append(_named_mesh(shown, skeletons.binding(shown, source), clock, source))
            purposes.append(UsdGeom.Imageable(prim).ComputePurpose())
        elif count and prim.IsA(UsdGeom.Curves):
            unread.append(prim)
    if not meshes:
        raise DgsimError(f"{path}: it has no Mesh prim with points, and no BasisCurves; export one of those.")
    if unread:
        warn(f"{path}: {unread[0].GetTypeName()} are left out; export them as BasisCurves.")
    spare = ("guide", "proxy") if "render" in purposes else ("guide",)
    meshes = [attrs.evolve(item, is_spare=use in spare) for item, use in zip(meshes, purposes, strict=True)]
    # USD defines all three where a file is silent: centimetres, Y up and 24 frames a second.
    up_axis = UsdGeom.GetStageUpAxis(stage).lower()
    return GeometryFile(meshes, UsdGeom.GetStageMetersPerUnit(stage), up_axis, clock.fps)


def _opened(path: Path) -> Any:
    from pxr import Tf, Usd

    try:
        gc.collect()  # or USD would reuse the layers of an earlier reading, though their files have changed
        return Usd.Stage.Open(str(path))
    except (Tf.ErrorException, UnicodeDecodeError):  # USD's message may quote bytes that are not text
        raise DgsimError(f"{path}: this is no USD file, or it is damaged; export or copy it again.") from None


class _Clock:
    """Frames are time codes, unless the stage declares another rate for its frames."""

    def __init__(self, stage: Any, step: float, path: Path) -> None:
        codes = stage.GetTimeCodesPerSecond()
        self.fps = stage.GetFramesPerSecond() if stage.HasAuthoredMetadata("framesPerSecond") else codes
        if self.fps != codes and not (0 < self.fps < math.inf and 0 < codes < math.inf):
            raise DgsimError(f"{path}: its frame rate is not above 0; export it again.")
        self._codes_a_frame, self._step = 1.0 if self.fps == codes else codes / self.fps, step

    def samples(
        self, points: list[float], moves: list[float], source: str
    ) -> tuple[float, float, np.ndarray]:
        """A start and a step in frames that meet all these time codes, and the time code of each sample."""
        keys = np.unique(points + moves) / self._codes_a_frame
        if len(keys) < 2:
            return 0.0, 1.0, np.array(points + moves or [0.0])[:1]
        if not keys[-1] - keys[0] < MOST["samples"]:
            raise DgsimError(
                f"{source}: its animation spans over {MOST['samples']} frames; export a shorter range."
            )
        start, step, count = even_frames(keys, source)
        parts = max(math.ceil(step / (self._step if moves else 1) - 1e-3), 1)  # turns are not straight lines
        check_limit(count := (count - 1) * parts + 1, "samples", source)
        return start, step / parts, (start + step / parts * np.arange(count)) * self._codes_a_frame


def _named_mesh(shown: Shown, binding: Binding | None, clock: _Clock, source: str) -> NamedMesh:
    prim, name, parents = shown.prim, shown.names[-1], shown.names[:-1]
    own_keys = keys_of(prim.GetAttribute("points"))
    start, step, times = clock.samples(
        own_keys, binding.keys() if binding else shown.space.keys_of(prim), source
    )
    local, matrix = values_of(prim, "points", times[0]), shown.matrix(times[0])
    curves = CurvesPrim(prim, local, times[0], source) if prim.GetTypeName() == "BasisCurves" else None
    skin, is_mirrored = None, np.linalg.det(matrix) < 0
    if binding:
        skin, placement = binding.skin(local, times)
        is_mirrored = mirrors(skin, placement)
    if skin and binding and binding.is_linear and len(own_keys) < 2 and not curves:
        samples = Samples(len(times), len(local), skin.sample, source)
    else:
        skin, deformed = None, binding and binding.deformer(len(local), times)

        def in_world(index: int) -> np.ndarray:
            points = values_of(prim, "points", times[index])
            if points.shape != local.shape:
                raise DgsimError(
                    f"{source}: its points change in number at frame {start + index * step:g}, as where "
                    "cloth tears; export one topology, or a single frame."
                )
            with np.errstate(all="ignore"):
                place = shown.matrix(times[index])
                points = deformed(points, index) if deformed else points @ place[:3, :3] + place[3, :3]
                return curves.points(points.astype(np.float32)) if curves else points

        samples = Samples(len(times), len(in_world(0)), in_world, source)
    if curves:
        no_faces = np.empty(0, np.int64)
        groups = subset_groups(prim, no_faces, no_faces, len(local), times[0], source)
        mesh = curves.mesh(samples[0], mean_scale(matrix), groups)
    else:
        mesh = polygon_mesh(prim, samples[0], times[0], source)
        mesh = Mesh(mesh.points, mesh.topology.flipped()) if is_mirrored else mesh
    if len(times) == 1:
        return NamedMesh(name, mesh, parents=parents)
    return NamedMesh(name, mesh, PointCache(samples, start, step), skin, parents)
