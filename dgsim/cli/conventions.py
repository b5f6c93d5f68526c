"""The unit, up axis and frame rate in which `drape` reads each file, and where each came from."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import attrs

from dgsim.base.errors import DgsimError, warn
from dgsim.base.units import METRES_PER_UNIT, frame_rate, length_unit
from dgsim.formats import GeometryFile
from dgsim.nodes.point_cache import read_shared


@attrs.frozen
class Conventions:
    """The garment's unit and up axis and the motion's rate, which the output keeps."""

    unit: str
    up_axis: str
    fps: float
    # For each of those fields: "assumed", "given", or "from" and the name of the file that declares it.
    origins: dict[str, str]

    def __str__(self) -> str:
        facts = {"unit": f"lengths in {self.unit}", "up_axis": f"{self.up_axis.upper()} up"}
        facts["fps"] = f"{self.fps:g} frames/s"
        return ", ".join(f"{fact} ({self.origins[field]})" for field, fact in facts.items())


class Sources:
    """The garments' files and then the body's, with what the user says of them.

    An option speaks for the files that declare nothing. If all do declare, it overrules them.
    """

    def __init__(
        self,
        files: dict[Path, GeometryFile],
        body: Path,
        units: str | None,
        up_axis: str | None,
        fps: str | None,
    ) -> None:
        self._files, self._body = files, body
        self._unit = None if units is None else length_unit(units)
        self._up_axis = up_axis
        self._fps = None if fps is None else frame_rate(fps)

    def import_flags(self, path: Path) -> dict[str, Any]:
        """For `importGeometry`."""
        return {
            "units": self._unit if self._option_holds(path, "metres_per_unit") else None,
            "upAxis": self._up_axis if self._option_holds(path, "up_axis") else None,
            "fps": self._fps,
        }

    def rest_flags(self, path: Path) -> dict[str, Any]:
        """For `preRoll`. A rest body that declares nothing is read as the garments are."""
        file = read_shared(str(path), as_geometry=True)
        return {
            "units": self._unit
            if self._is_overruled("metres_per_unit") or not file.metres_per_unit
            else None,
            "upAxis": self._up_axis if self._is_overruled("up_axis") or not file.up_axis else None,
        }

    def conventions(self) -> Conventions:
        garment, body = next(iter(self._files)), self._body
        flags = self.import_flags(garment)
        # Files from one application share a unit, so a silent garment takes that of a file that has one.
        measured = next((path for path, file in self._files.items() if file.metres_per_unit), garment)
        choices = {
            "unit": _chosen(
                flags["units"], None if flags["units"] else self._unit_of(measured), measured, "m"
            ),
            "up_axis": _chosen(flags["upAxis"], self._files[garment].up_axis, garment, "y"),
            "fps": _chosen(self._fps, self._files[body].fps, body, 24.0),
        }
        values = {field: value for field, (value, _) in choices.items()}
        return Conventions(**values, origins={field: origin for field, (_, origin) in choices.items()})

    def _option_holds(self, path: Path, field: str) -> bool:
        return getattr(self._files[path], field) is None or self._is_overruled(field)

    def _is_overruled(self, field: str) -> bool:
        return all(getattr(file, field) is not None for file in self._files.values())

    def _unit_of(self, path: Path) -> str | None:
        metres = self._files[path].metres_per_unit
        if metres is None:
            return None
        if not 0 < metres < math.inf:
            raise DgsimError(f"{path}: its unit is {metres:g} m, which cannot be; export it again.")
        for name, length in METRES_PER_UNIT.items():
            if math.isclose(metres, length, rel_tol=1e-6):
                return name
        warn(f"{path}: its unit, {metres:g} m, is not one that a scene can have, so the output is in metres.")
        return "m"


def _chosen(given: Any, declared: Any, path: Path, usual: Any) -> tuple[Any, str]:
    if given:
        return given, "given"
    return (declared, f"from {path.name}") if declared else (usual, "assumed")
