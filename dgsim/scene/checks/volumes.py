"""Checks of the mesh that a soft body is to fill."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.nodes.nucleus import NSoftBody
from dgsim.nodes.nucleus.soft_body import planned_lumps
from dgsim.scene.checks.findings import Finding, fault_and_remedy
from dgsim.scene.checks.survey import Survey

_VERTEX = re.compile(r"vertex (\d+)")


def unusable_volumes(survey: Survey) -> Iterator[Finding]:
    for body in survey.bodies:
        if not isinstance(body.node, NSoftBody) or any(node is body.node for node, _ in survey.errors):
            continue
        # Only a custom mesh need be closed then, and the trial tells of that.
        if (start := body.node["startState"].get()).links["customMesh"] is not None:
            continue
        try:
            planned_lumps(start, str(body.node))
        except DgsimError as error:
            vertices = np.array(_VERTEX.findall(str(error)), int)
            places = body.named(vertices) if len(vertices) else {}
            fault, remedy = fault_and_remedy(str(error))
            yield Finding("volume", "error", str(body.node), fault, remedy, places, cause=str(error))
