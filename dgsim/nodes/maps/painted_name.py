"""An attribute that names something on a mesh, so that an editor can offer what is there."""

from __future__ import annotations

import attrs

from dgsim.geometry.painted import Painted
from dgsim.graph import String


@attrs.define(eq=False, repr=False, slots=False)
class PaintedName(String):
    what: Painted = attrs.field(default="vertex group", kw_only=True)
    # The node's plug that holds the mesh, or else is connected to the bodies that have it.
    on: str = attrs.field(default="inputMesh", kw_only=True)
