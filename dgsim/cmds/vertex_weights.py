"""A deformer's weights by vertex, as in `blendShape1.inputTarget[0].baseWeights[3:7]`.

Maya has a plug for each. Here they are one array, of which setAttr and getAttr reach a part.
"""

from __future__ import annotations

import contextlib
import re
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.components import find_values
from dgsim.cmds.resolve import find_geometry, find_plug, shape_fixed_by
from dgsim.graph import FloatArray, Plug
from dgsim.nodes.fixes import Deformer

_RUN = re.compile(r"(.+\.(?:\w*[wW]eights|bw|tw|wts))\[(\d{1,9})(?::(\d{1,9}))?\]")


@attrs.frozen
class VertexWeights:
    plug: Plug
    vertices: range

    def get(self) -> Any:
        values = self._whole()[self.vertices.start : self.vertices.stop].tolist()
        return values if len(values) > 1 else values[0]

    def set(self, values: Any) -> None:
        geometry = find_geometry(shape_fixed_by(self.plug.node))
        given = values[0] if len(values) == 1 else values
        self.plug.set(find_values(given, np.array(self.vertices), geometry, self._whole(), str(self.plug)))

    def _whole(self) -> np.ndarray:
        count, kept = find_geometry(shape_fixed_by(self.plug.node)).point_count, self.plug.get()
        if not (self.vertices and self.vertices.stop <= count):
            raise DgsimError(f"{self.plug}: the mesh has {count} vertices; give a rising range below that.")
        return kept if len(kept) == count else np.ones(count)


def vertex_weights(name: Any) -> VertexWeights | None:
    if isinstance(name, str) and (run := _RUN.fullmatch(name)):
        with contextlib.suppress(DgsimError):  # the usual way to it gives the better error
            plug = find_plug(run[1])
            if isinstance(plug.node, Deformer) and isinstance(plug.attribute, FloatArray):
                return VertexWeights(plug, range(int(run[2]), int(run[3] or run[2]) + 1))
    return None
