"""The noise texture."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from dgsim.graph import Bool, Float, Int
from dgsim.nodes.maps.texture import Inputs, Texture
from dgsim.nodes.maps.varied import Spots, Texturable

_OWN: dict[str, Any] = {"affects": [Texture.out_color, Texture.out_alpha], "section": "Noise"}
_PRIMES = np.array([0x8DA6B343, 0xD8163841, 0xCB1AB31F], np.uint32)
# Towards the middles of a cube's edges (Perlin 2002).
_GRADIENTS = np.array([g for g in itertools.product((-1, 0, 1), repeat=3) if np.abs(g).sum() == 2], float)
# Gradient noise is 0 at whole coordinates, which is where a grid's vertices would fall.
_OFF_THE_LATTICE = np.array([[0.37], [0.61], [0.29]])


class Noise(Texture, type_name="noise"):
    """Grey gradient noise from 0 to 1, the same on every machine. It does not repeat."""

    tiles = False

    threshold = Texturable(
        "th", 0, soft_min=0, soft_max=1, doc="Is added, before the cut at 0 and 1.", **_OWN
    )
    amplitude = Texturable("a", 1, soft_min=0, soft_max=1, doc="Scales the swing about mid-grey.", **_OWN)
    frequency = Float(
        "fq", 8, type="float", min=0, soft_max=100, doc="Cells in the unit square's side.", **_OWN
    )
    depth_max = Int("dm", 3, type="short", min=1, max=8, doc="How many layers of detail there are.", **_OWN)
    frequency_ratio = Float(
        "fr", 2, type="float", min=1, max=10, doc="How much finer each layer is than the last.", **_OWN
    )
    ratio = Float(
        "ra", 0.707, type="float", min=0, max=1, doc="How strong each layer is beside the last.", **_OWN
    )
    inflection = Bool("in", doc="Folds each layer at its middle: billows, with dark creases.", **_OWN)
    time = Float("ti", 0, type="float", doc="Key it to make the pattern churn: 1 later, it is new.", **_OWN)

    def colors(self, inputs: Inputs, u: np.ndarray, v: np.ndarray, spots: Spots) -> np.ndarray:
        place = np.stack([inputs["frequency"] * u, inputs["frequency"] * v, np.full_like(u, inputs["time"])])
        weights = inputs["ratio"] ** np.arange(inputs["depthMax"])
        swing = np.zeros_like(u)
        for depth, weight in enumerate(weights):
            layer = _gradient_noise(place * inputs["frequencyRatio"] ** depth + _OFF_THE_LATTICE, depth)
            swing += weight * (2 * np.abs(layer) - 0.5 if inputs["inflection"] else layer)
        swing *= spots.read(inputs["amplitude"]) / np.linalg.norm(weights)
        grey = (0.5 + 0.5 * swing + spots.read(inputs["threshold"])).clip(0, 1)
        return np.repeat(grey[:, None], 3, axis=1)


def _gradient_noise(place: np.ndarray, seed: int) -> np.ndarray:
    """[m] from about -1 to 1, at [3, m] places."""
    cell = np.floor(place)
    within = place - cell
    cell = (cell % 2**31).astype(np.uint32)
    eased = within**3 * (within * (6 * within - 15) + 10)
    total = np.zeros(place.shape[1])
    for corner in itertools.product((0, 1), repeat=3):
        step = np.array(corner, np.uint32)[:, None]
        mixed = np.bitwise_xor.reduce((cell + step) % np.uint32(2**31) * _PRIMES[:, None]) + np.uint32(seed)
        for multiplier in (0x7FEB352D, 0x846CA68B):
            mixed = (mixed ^ (mixed >> 16)) * np.uint32(multiplier)
        slope = (_GRADIENTS[(mixed >> 16) % len(_GRADIENTS)].T * (within - step)).sum(0)
        total += np.where(step, eased, 1 - eased).prod(0) * slope
    return total
