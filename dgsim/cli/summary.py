"""What a finished simulation reports."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs

from dgsim.base.profile import Profile
from dgsim.base.wording import counted, duration
from dgsim.cli.conventions import Conventions
from dgsim.cli.outputs import Outputs
from dgsim.cli.profile_report import profile_table, profile_values
from dgsim.cli.terminal import print_json, print_rows


@attrs.frozen
class FrameReport:
    frame: float
    substeps: int
    stretch: float  # the strain that 95 % of the edges stay under
    crossings: int  # edges that pass through a face
    seconds: float = 0.0  # since the frame before


@attrs.frozen(kw_only=True)
class Summary:
    outputs: Outputs
    files: list[Path]  # of the cache: one, or a sequence
    volumes: list[Path]
    conventions: Conventions
    points: int
    seconds: float
    reports: list[FrameReport]
    start_crossings: list[str]  # components
    may_cross: list[str]  # the plugs that choose a cheaper or softer kind of contact
    profile: Profile | None = None

    def show(self, *, as_json: bool) -> None:
        if as_json:
            print_json(self.values())
        else:
            print_rows(self._rows())
            if self.profile:
                print(f"\n{profile_table(self.profile, len(self.reports))}")

    def values(self) -> dict[str, Any]:
        reports, picture, scene = self.reports, self.outputs.picture, self.outputs.scene
        return {
            "files": list(map(str, self.files)),
            "volumes": list(map(str, self.volumes)),
            "picture": picture and str(picture),
            "scene": scene and str(scene),
            **attrs.asdict(self.conventions),
            "points": self.points,
            "frames": len(reports),
            "start": reports[0].frame,
            "end": reports[-1].frame,
            "step": 1 / self.outputs.samples_a_frame,
            "seconds": round(self.seconds, 3),
            "stretch": max(report.stretch for report in reports),
            "crossings": max(report.crossings for report in reports),
            "start_crossings": self.start_crossings,
            "may_cross": self.may_cross,
            "per_frame": list(map(attrs.asdict, reports)),
            "profile": self.profile and profile_values(self.profile),
        }

    def _rows(self) -> dict[str, str]:
        reports = self.reports
        stretched = max(reports, key=lambda report: report.stretch)
        crossed = [report for report in reports if report.crossings]
        crossings = "none"
        if crossed:
            worst = max(crossed, key=lambda report: report.crossings)
            crossings = (
                f"in {len(crossed)} of {counted(len(reports), 'frame')}, "
                f"at worst {counted(worst.crossings, 'edge')} at frame {worst.frame:g}"
            )
        rate = self.outputs.samples_a_frame
        steps = f" in steps of {1 / rate:.3g}" if rate > 1 else ""
        cheaper, substeps = ", ".join(self.may_cross), max(report.substeps for report in reports)
        solved = [report.seconds for report in reports[2:]]  # the first two may include compiling
        rows = {
            "Wrote": _span(self.files),
            "Volumes": _span(self.volumes) if self.volumes not in ([], self.files) else "",
            "Picture": str(self.outputs.picture or ""),
            "Scene": str(self.outputs.scene or ""),
            "Frames": f"{reports[0].frame:g} to {reports[-1].frame:g}{steps}"
            + (f", of {counted(self.points, 'point')}" if self.points else ""),
            "Time": duration(self.seconds)
            + (f" in all; {sum(solved) / len(solved):.2f} s a frame after the set-up" if any(solved) else "")
            + (f", with up to {counted(substeps, 'substep')}" if substeps else ""),
            "Stretch": f"at worst {100 * stretched.stretch:.1f} % at frame {stretched.frame:g} "
            "(the 95th percentile of the edges)",
            "Crossings": crossings,
            "Note": f"cloth may cross with the contact set by {cheaper}" if cheaper else "",
        }
        if not self.points:
            del rows["Stretch"], rows["Crossings"]
        return {label: text for label, text in rows.items() if text}


def _span(files: list[Path]) -> str:
    if len(files) > 1 and files[0].suffix != files[1].suffix:  # an nCache's XML, and its data
        return f"{files[0]} and {_span([Path(file.name) for file in files[1:]])}"
    return f"{files[0]} to {files[-1].name}" if len(files) > 1 else str(files[0])
