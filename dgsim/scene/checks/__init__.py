"""Looking over a scene for what would spoil its simulation. A new check is a function in `CHECKS`."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable

from dgsim.base.errors import DgsimWarning
from dgsim.graph import Graph
from dgsim.scene.checks import meshes, references, strands, trial, volumes
from dgsim.scene.checks.cost import Cost
from dgsim.scene.checks.findings import Finding
from dgsim.scene.checks.survey import Survey

# Causes come before what they lead to.
CHECKS: list[Callable[[Survey], Iterable[Finding]]] = [
    references.missing_types,
    references.missing_files,
    references.missing_groups,
    meshes.wrong_scale,
    meshes.mismatched_sizes,
    meshes.thick_cloth,
    meshes.thick_colliders,
    meshes.slivers,
    strands.thick_strands,
    strands.repeated_points,
    volumes.unusable_volumes,
    trial.start_crossings,
    trial.failures,
]


def check_scene(graph: Graph, timed_frames: int) -> tuple[list[Finding], Cost | None]:
    """The findings with errors first, and the cost if there is cloth that can be simulated."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DgsimWarning)  # they would repeat the findings
        survey = Survey(graph, timed_frames)
        for check in CHECKS:
            survey.findings += list(check(survey))
        cost = Cost.of(survey.trials) if survey.trials and not survey.errors else None
    return sorted(survey.findings, key=lambda finding: finding.level != "error"), cost


__all__ = ["CHECKS", "Cost", "Finding", "Survey", "check_scene"]
