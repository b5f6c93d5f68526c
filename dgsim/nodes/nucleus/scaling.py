"""How a cloth's size and mesh scale Maya's attributes. docs/validation.md tells what that is fitted to."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.surface import polygon_areas
from dgsim.nodes.nucleus.descriptions import BodyDescription, Setting
from dgsim.solver.inputs import Varying

USUAL_SIZE, USUAL_EDGE = 1.0, 0.025  # m, at which the three scaling relations agree
_COARSE_POWER = 0.25  # of a longer edge over the usual, by which linked cloth is stiffer
LARGEST_GARMENT = 2.0  # m, as the root of its area
_OBJECT_SPACE, _WORLD_SPACE = 1, 2  # of scalingRelation


class _Build(NamedTuple):
    """Of a mesh, in scene units."""

    size: float  # the root of its area
    edge: float  # that of a grid with as many triangles
    braced: Varying  # the share of each point's faces that are triangles


@functools.lru_cache(maxsize=16)
def _build_of(mesh: Mesh) -> _Build:
    counts, indices = mesh.topology.counts, mesh.topology.indices
    area, is_triangle = float(polygon_areas(mesh).sum()), counts == 3
    braced: Varying = float(is_triangle.all())
    if is_triangle.any() and not braced:
        faces, triangles = (
            np.bincount(indices, own, len(mesh.points)) for own in (None, is_triangle.repeat(counts))
        )
        braced = triangles / np.maximum(faces, 1)
    return _Build(math.sqrt(area), math.sqrt(2 * area / max((counts - 2).sum(), 1)), braced)


class Scales(NamedTuple):
    """What the scaling relation multiplies by."""

    in_plane: float = 1.0
    bending: float = 1.0
    limp_compression: float = 1.0


def scales_of(cloth: BodyDescription, setting: Setting) -> Scales:
    relation = cloth.values["scalingRelation"]
    if (
        cloth.fabric
        or relation == _WORLD_SPACE
        or not (build := _build_of(setting.visible or setting.start.mesh)).size
    ):
        return Scales()
    if relation == _OBJECT_SPACE:  # these keep the strain and relative droop that its weight causes
        size = build.size * setting.space_scale / USUAL_SIZE
        return Scales(size, size**3)
    edge = build.edge * setting.space_scale / USUAL_EDGE
    return Scales(min(edge, edge**_COARSE_POWER), max(edge**2, edge**3), max(edge, 1.0))


def air_share(cloth: BodyDescription, setting: Setting) -> float:
    """Of drag and lift. Maya's scenes are seldom to scale, so huge cloth falls as an enlarged garment."""
    if cloth.fabric or cloth.values.get("scalingRelation", _WORLD_SPACE) == _WORLD_SPACE:
        return 1.0
    size = _build_of(setting.visible or setting.start.mesh).size * setting.space_scale
    return LARGEST_GARMENT / max(size, LARGEST_GARMENT)


def braced_share(setting: Setting) -> Varying:
    """A proxy's triangles feel like the faces that they stand for."""
    braced = _build_of(setting.visible or setting.start.mesh).braced
    if setting.visible and setting.proxy and isinstance(braced, np.ndarray):
        return braced[setting.proxy.nearest]
    return braced
