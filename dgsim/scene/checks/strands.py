"""Checks of strands' curves at their start."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dgsim.geometry.curve_groups import segment_lengths
from dgsim.nodes.nucleus import NStrands
from dgsim.scene.checks.findings import Finding
from dgsim.scene.checks.survey import Survey

_THICKEST = 0.25  # a radius over the length of the middle strand: it is then half as wide as long


def thick_strands(survey: Survey) -> Iterator[Finding]:
    """Widths that were exported in another unit than their points, or left at a default of 1."""
    for body in survey.bodies:
        if not isinstance(body.node, NStrands):
            continue
        lengths = np.add.reduceat(segment_lengths(body.mesh), body.mesh.topology.curve_starts)
        length, radius = float(np.median(lengths)), float(np.median(body.thickness))
        if radius > _THICKEST * length:
            yield Finding(
                "thickness",
                "warning",
                str(body.node),
                f"{body.node} has a radius of {radius:.3g} on strands that are only {length:.3g} long, so "
                "they will float far from what they touch.",
                f"Lower {body.node}.radius, or apply a preset; the curves' widths may be in another unit.",
                slows=True,
            )


def repeated_points(survey: Survey) -> Iterator[Finding]:
    for body in survey.bodies:
        if not isinstance(body.node, NStrands):
            continue
        first, second = body.mesh.topology.segments.T
        if len(repeats := second[segment_lengths(body.mesh)[first] == 0]):
            yield Finding(
                "slivers",
                "warning",
                str(body.node),
                f"{body.node} has {len(repeats):,} {'segment' if len(repeats) == 1 else 'segments'} with no "
                "length, and so with no direction.",
                "Remove the repeated points; a cyclic curve needs no copy of its first at its end.",
                body.named(repeats),
            )
