"""A wedge's figures: in the terminal, as CSV and as JSON."""

from __future__ import annotations

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dgsim.base.files import atomic_path
from dgsim.base.wording import duration
from dgsim.cli.terminal import print_json, print_rows
from dgsim.cli.wedges.job import Job, Outcome
from dgsim.cli.wedges.variants import Variant, headings

_FIGURES = ("frames", "points", "seconds", "substeps", "stretch", "crossings")


class Result(NamedTuple):
    number: int
    variant: Variant
    job: Job
    outcome: Outcome


def values_of(result: Result) -> dict[str, Any]:
    number, variant, job, outcome = result
    figures: dict[str, Any] = dict.fromkeys(_FIGURES)
    if summary := outcome.summary:
        reports = summary["per_frame"]
        figures |= {name: summary[name] for name in ("frames", "points", "stretch", "crossings")}
        figures["seconds"] = round(sum(report["seconds"] for report in reports), 3)
        figures["substeps"] = max(report["substeps"] for report in reports)
    return {
        "number": number,
        "name": variant.name,
        "scene": str(variant.source),
        "values": variant.values,
        "status": outcome.status,
        **figures,
        "cache": str(job.outputs.cache) if summary else None,
        "worker": outcome.worker,
        "hardware": outcome.hardware,
        "message": outcome.message,
        "warnings": "\n".join(outcome.warnings),
    }


def save_csv(path: Path, results: Sequence[Result]) -> None:
    rows = [_flat(values_of(result)) for result in results]
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def names_scenes(results: Sequence[Result]) -> bool:
    """Whether the scene is what tells some variants apart."""
    return not results[0].variant.values or len({result.variant.source for result in results}) > 1


def table_text(results: Sequence[Result]) -> str:
    scene = names_scenes(results)
    varied = headings(list(results[0].variant.values))
    rows = [
        ["#", *["Scene"] * scene, *varied, "Status", "Frames", "Time", "Substeps", "Stretch", "Crossings"]
    ]
    for own in map(values_of, results):
        figures = [""] * 5
        if own["frames"]:
            stretch = f"{100 * own['stretch']:.1f} %"
            figures = [own["frames"], duration(own["seconds"]), own["substeps"], stretch, own["crossings"]]
        row = [own["number"], *[own["scene"]] * scene, *own["values"].values(), own["status"], *figures]
        rows.append(list(map(str, row)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    faults = [f"{it.number}: {it.outcome.message}" for it in results if it.outcome.message]
    return "\n".join([*lines, *[""] * bool(faults), *faults])


def show_plan(variants: Sequence[Variant], faults: Mapping[Path, str], *, as_json: bool) -> None:
    rows = [
        {"name": it.name, "scene": str(it.source), "values": it.values, "message": faults.get(it.source, "")}
        for it in variants
    ]
    if as_json:
        print_json({"variants": rows})
    else:
        print_rows({str(at): f"{row['name']}  {row['message']}".strip() for at, row in enumerate(rows, 1)})


def _flat(values: dict[str, Any]) -> dict[str, Any]:
    """Each plug has a column."""
    groups = (value if name == "values" else {name: value} for name, value in values.items())
    return {name: value for group in groups for name, value in group.items()}
