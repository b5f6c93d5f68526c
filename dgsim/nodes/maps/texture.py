"""What every texture node has: its coordinates, its colour balance and its outputs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dgsim.graph import Bool, Context, Node, Plug
from dgsim.nodes.maps.varied import Spots, Texturable, Textured, color, inputs_of, pair

Inputs = dict[str, Any]
_LUMINANCE = np.array([0.3, 0.59, 0.11])
_ON_THE_EDGE = 1e-5  # of a tile: exporters round UVs to six digits
_ALPHA = 3


def luminance(colors: np.ndarray) -> np.ndarray:
    return (colors[..., :3] * _LUMINANCE).sum(-1)


class Texture(Node, type_name="texture2d", abstract=True):
    """A pattern over the UVs. A subclass gives `colors`."""

    is_history = True
    tiles = True  # whether the pattern repeats the unit square

    out_color = color(
        "outColor",
        "oc",
        affected_by=[],
        doc="The colour. A map input reads each of its parts at every vertex.",
    )
    out_alpha = Texturable(
        "oa",
        affected_by=[],
        doc="The alpha, or the luminance where there is none: the usual source of a map.",
    )

    _outputs = (out_color, out_alpha)
    uv_coord = pair(
        "uvCoord",
        "uv",
        {"uCoord": "u", "vCoord": "v"},
        affects=_outputs,
        section="UV Coordinates",
        doc="From place2dTexture.outUV. Unconnected, it is only where getAttr reads the outputs.",
    )

    _balance: dict[str, Any] = {"affects": _outputs, "section": "Color Balance"}  # noqa: RUF012
    invert = Bool("i", doc="Takes colour and alpha from 1, before the gains and offsets.", **_balance)
    alpha_is_luminance = Bool(
        "ail",
        inert="This pattern has no alpha of its own, so outAlpha is always its luminance.",
        doc="Whether outAlpha is the luminance.",
        **_balance,
    )
    color_gain = color("colorGain", "cg", (1, 1, 1), doc="Multiplies outColor.", **_balance)
    color_offset = color("colorOffset", "co", doc="Is then added to outColor.", **_balance)
    alpha_gain = Texturable("ag", 1, doc="Multiplies outAlpha.", **_balance)
    alpha_offset = Texturable("ao", 0, doc="Is then added to outAlpha.", **_balance)
    default_color = color(
        "defaultColor",
        "dc",
        (0.5, 0.5, 0.5),
        doc="The colour outside a placement that does not wrap. The alpha there is its luminance.",
        **_balance,
    )

    def colors(self, inputs: Inputs, u: np.ndarray, v: np.ndarray, spots: Spots) -> np.ndarray:
        """[m, 3], or [m, 4] with an alpha. It may run long after the compute, so it reads only `inputs`."""
        raise NotImplementedError

    def compute(self, plug: Plug, context: Context) -> Any:
        inputs = inputs_of(plug, context)
        if plug.attribute is self.out_alpha:
            return self._output(inputs, _ALPHA)
        return tuple(self._output(inputs, channel) for channel in range(3))

    def _output(self, inputs: Inputs, channel: int) -> Textured:
        at_uv_coord = inputs | {"uvCoord": tuple(map(float, inputs["uvCoord"]))}
        here = Spots(np.array([at_uv_coord["uvCoord"]]))
        with np.errstate(all="ignore"):
            number = self._channel(at_uv_coord, channel, here)[0]
        return Textured(number, partial(self._channel, inputs, channel))

    def _channel(self, inputs: Inputs, channel: int, spots: Spots) -> np.ndarray:
        u, v = (self._coordinate(inputs["uvCoord"][axis], axis, spots) for axis in range(2))
        covered = np.isfinite(u) & np.isfinite(v)
        colors = self.colors(inputs, np.where(covered, u, 0), np.where(covered, v, 0), spots)
        if channel == _ALPHA:
            has_alpha = colors.shape[1] > _ALPHA and not inputs["alphaIsLuminance"]
            values = colors[:, _ALPHA] if has_alpha else luminance(colors)
            gain, offset = inputs["alphaGain"], inputs["alphaOffset"]
            outside = luminance(spots.read_color(inputs["defaultColor"]))
        else:
            values = colors[:, channel]
            gain, offset = inputs["colorGain"][channel], inputs["colorOffset"][channel]
            outside = spots.read(inputs["defaultColor"][channel])
        values = 1 - values if inputs["invert"] else values
        return np.where(covered, values * spots.read(gain) + spots.read(offset), outside)

    def _coordinate(self, given: float, axis: int, spots: Spots) -> np.ndarray:
        """NaN where the placement does not reach."""
        read = given.pattern if isinstance(given, Textured) else lambda where: where.uvs[:, axis]
        return _within_tile(read, spots) if self.tiles else read(spots)


def _within_tile(read: Callable[[Spots], np.ndarray], spots: Spots) -> np.ndarray:
    """From 0 to 1. A spot on the edge of a tile starts the next one, unless its faces all lie before it."""
    along = read(spots)
    edge = along.round()
    on_edge = np.abs(along - edge) < _ON_THE_EDGE
    asked = on_edge[spots.owners]
    owners = spots.owners[asked]
    beyond = read(Spots(spots.middles[asked])) - edge[owners]
    has_after, has_before = (
        np.bincount(owners[side * beyond > _ON_THE_EDGE], minlength=len(along)) > 0 for side in (1, -1)
    )
    return np.where(on_edge, ~has_after & (has_before | (edge > 0)), along - np.floor(along))
