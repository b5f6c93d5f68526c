"""The ramp texture."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from dgsim.graph import Compound, Enum, Float
from dgsim.nodes.maps.texture import Inputs, Texture, luminance
from dgsim.nodes.maps.varied import Spots, color

_Shape = Callable[[np.ndarray, np.ndarray], np.ndarray]

# The position along the ramp, from u and v.
_POSITIONS: dict[str, _Shape] = {
    "V Ramp": lambda u, v: v,
    "U Ramp": lambda u, v: u,
    "Diagonal Ramp": lambda u, v: (u + v) / 2,
    "Radial Ramp": lambda u, v: 0.5 + np.arctan2(u - 0.5, v - 0.5) / (2 * np.pi),
    "Circular Ramp": lambda u, v: np.sqrt(2) * np.hypot(u - 0.5, v - 0.5),
    "Box Ramp": lambda u, v: 2 * np.maximum(np.abs(u - 0.5), np.abs(v - 0.5)),
}
_TYPES = (*_POSITIONS, "UV Ramp", "Four Corner Ramp", "Tartan Ramp")

# The share of the next entry, from the way there and whether it is the brighter.
_BLENDS: dict[str, _Shape] = {
    "None": lambda t, rises: np.floor(t + 1e-6),
    "Linear": lambda t, rises: t,
    "Exponential Up": lambda t, rises: t * t,
    "Exponential Down": lambda t, rises: t * (2 - t),
    "Smooth": lambda t, rises: (1 - np.cos(np.pi * t)) / 2,
    "Bump": lambda t, rises: np.where(rises, np.sin(np.pi / 2 * t), 1 - np.cos(np.pi / 2 * t)),
    "Spike": lambda t, rises: np.where(rises, 1 - np.cos(np.pi / 2 * t), np.sin(np.pi / 2 * t)),
}
_BLACK_TO_WHITE = [(0.0, (0.0, 0.0, 0.0)), (1.0, (1.0, 1.0, 1.0))]
_OWN: dict[str, Any] = {"affects": [Texture.out_color, Texture.out_alpha], "section": "Ramp"}


class Ramp(Texture, type_name="ramp"):
    """A gradient through a list of colours. With no entries it runs from black to white."""

    kind = Enum("t", name="type", labels=_TYPES, doc="How the ramp is laid over the tile.", **_OWN)
    interpolation = Enum(
        "in", "Linear", labels=tuple(_BLENDS), doc="How one entry gives way to the next.", **_OWN
    )
    color_entry_list = Compound(
        "cel",
        array=True,
        children=[
            Float(
                "ep",
                name="position",
                type="float",
                soft_min=0,
                soft_max=1,
                section="Ramp",
                doc="From 0 to 1 along the ramp.",
            ),
            color("color", "ec", section="Ramp", doc="The colour there."),
        ],
        doc="The entries, in any order. The first and last colours hold to the ends.",
        **_OWN,
    )

    def colors(self, inputs: Inputs, u: np.ndarray, v: np.ndarray, spots: Spots) -> np.ndarray:
        entries = sorted(inputs["colorEntryList"] or _BLACK_TO_WHITE, key=lambda entry: entry[0])
        positions = np.array([position for position, _ in entries])
        colors = np.stack([spots.read_color(entry) for _, entry in entries])  # [entries, m, 3]
        blend = _BLENDS[self.interpolation.label(inputs["interpolation"])]

        def at(along: np.ndarray) -> np.ndarray:
            after = np.minimum(np.searchsorted(positions, along, side="right"), len(entries) - 1)
            before, each = np.maximum(after - 1, 0), np.arange(len(along))
            span = positions[after] - positions[before]
            way = np.divide(
                along - positions[before], span, out=1.0 * (along >= positions[after]), where=span > 0
            )
            low, high = colors[before, each], colors[after, each]
            share = blend(way.clip(0, 1), luminance(high) > luminance(low))[:, None]
            return (1 - share) * low + share * high

        match kind := _TYPES[inputs["type"]]:
            case "UV Ramp":
                return at(u) * at(v)
            case "Tartan Ramp":
                return (at(np.abs(2 * u - 1)) + at(np.abs(2 * v - 1))) / 2
            case "Four Corner Ramp":
                shares = np.stack([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v])
                return (shares[: len(colors), :, None] * colors[:4]).sum(0)
        return at(_POSITIONS[kind](u, v))
