"""A rigid body's material, in SI. Nothing here loads torch."""

from __future__ import annotations

import attrs


@attrs.frozen(kw_only=True)
class Rigid:
    """The body's mesh is closed, and keeps the shape that it has at the start. It takes no pins."""

    density: float = 500.0  # kg/m^3
    drag: float = 0.0  # as `Material.drag`
