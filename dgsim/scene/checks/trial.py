"""Checks that need the solver."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dgsim.nodes.nucleus import notices
from dgsim.scene.checks.findings import Finding, fault_and_remedy
from dgsim.scene.checks.survey import Survey

_LEADING_NAME = re.compile(r"(?:Frame \S+: )?([\w:|]*\w)")


def start_crossings(survey: Survey) -> Iterator[Finding]:
    for trial in survey.trials:
        if trial.crossings:
            nucleus, places = trial.nucleus, trial.places
            yield Finding(
                "crossings",
                "warning",
                places[0].slot.body_name(nucleus) if places else str(nucleus),
                notices.crossing_fault(nucleus, trial.crossings, places, trial.start, ()),
                "Move the meshes apart at that frame, or cloth may stay caught there.",
                {place.slot.object_name(nucleus): list(place.vertices) for place in places},
            )


def failures(survey: Survey) -> Iterator[Finding]:
    """Whatever else stops the first frames."""
    told = [finding.cause for finding in survey.findings if finding.cause]
    for node, message in survey.errors:
        if not any(cause in message for cause in told):
            told.append(message)
            name = _LEADING_NAME.match(message)
            culprit = name[1] if name and len(survey.graph.find(name[1])) == 1 else str(node)
            fault, remedy = fault_and_remedy(message)
            yield Finding("failure", "error", culprit, fault, remedy or f"Check the inputs of {culprit}.")
