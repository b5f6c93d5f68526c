"""Checks of each body's mesh at its start."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dgsim.geometry.lengths import median_edge
from dgsim.geometry.triangulate import triangles_of
from dgsim.nodes.nucleus import notices
from dgsim.scene.checks.findings import Finding
from dgsim.scene.checks.survey import Survey

_SLIVER = 0.01  # a triangle's height over its longest side
_THICKEST_CLOTH = 0.5  # of an edge: two layers then stay a whole edge apart
_GOOD_THICKNESS = 0.15  # of an edge
_THICKEST_COLLIDER = 0.1  # of its diagonal


def wrong_scale(survey: Survey) -> Iterator[Finding]:
    for body in survey.bodies:
        if body.is_solved and (
            fault := notices.odd_size(body.nucleus, body.slot, body.mesh, body.space_scale)
        ):
            yield Finding("scale", "warning", str(body.nucleus), fault, notices.SIZE_REMEDY, slows=True)


def mismatched_sizes(survey: Survey) -> Iterator[Finding]:
    """Cloth and colliders that were exported in different units. A flat floor may be of any size."""
    for nucleus in survey.nuclei:
        bodies = [body for body in survey.bodies if body.nucleus is nucleus]
        cloths = [body for body in bodies if body.is_solved]
        solids = [body for body in bodies if not body.is_solved and body.extents.min() > 0]
        if cloths and solids:
            cloth, solid = (max(group, key=lambda body: body.extents.max()) for group in (cloths, solids))
            worn, wearer = (body.extents.max() * body.space_scale for body in (cloth, solid))
            if max(worn, wearer) > notices.ODD_SIZE_RATIO * min(worn, wearer):
                yield Finding(
                    "scale",
                    "warning",
                    str(solid.node),
                    f"{solid.node} is {wearer:.3g} m across, and {cloth.node} {worn:.3g} m.",
                    "If that is not meant, import both again, giving the unit of each file.",
                )


def thick_cloth(survey: Survey) -> Iterator[Finding]:
    for body in survey.bodies:
        if not (body.is_cloth and (edge := median_edge(body.mesh))):
            continue
        is_thick = np.greater(body.thickness, _THICKEST_CLOTH * edge)
        if is_thick.any():
            is_painted = not is_thick.all()
            yield Finding(
                "thickness",
                "warning",
                str(body.node),
                f"{body.node}.thickness {'reaches' if is_painted else 'is'} {np.max(body.thickness):.3g}, "
                f"and its edges are only {edge:.3g} long, so it will float, puff up and simulate slowly.",
                f"{'Paint' if is_painted else 'Set'} it to about {_GOOD_THICKNESS * edge:.2g}, and at most "
                f"{_THICKEST_CLOTH * edge:.2g}, or use a coarser mesh.",
                body.named(np.flatnonzero(is_thick)) if is_painted else {},
                slows=True,
            )


def thick_colliders(survey: Survey) -> Iterator[Finding]:
    for body in survey.bodies:
        size, thickness = float(np.linalg.norm(body.extents)), np.max(body.thickness)
        if not body.is_solved and thickness > _THICKEST_COLLIDER * size > 0:
            yield Finding(
                "thickness",
                "warning",
                str(body.node),
                f"{body.node}.thickness is {thickness:.3g} on a mesh that is {size:.3g} across, so cloth "
                "will float far above it.",
                f"Set it to about {min(0.002 / body.space_scale, size / 100):.2g}.",
                slows=True,
            )


def slivers(survey: Survey) -> Iterator[Finding]:
    for body in survey.bodies:
        if not body.is_cloth:
            continue
        triangles = triangles_of(body.mesh)
        corners = body.mesh.points[triangles].astype(np.float64)
        sides = corners - np.roll(corners, 1, axis=1)
        double_areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
        thin = triangles[double_areas <= _SLIVER * (sides**2).sum(2).max(1)]
        if len(thin):
            yield Finding(
                "slivers",
                "warning",
                str(body.node),
                f"{body.node} has {len(thin):,} {'triangle' if len(thin) == 1 else 'triangles'} over "
                f"{1 / _SLIVER:g} times as long as wide, where cloth bends and collides badly.",
                "Merge or relax those vertices in your modeller, and import the mesh again.",
                body.named(thin),
            )
