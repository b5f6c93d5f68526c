"""The animations of a glTF file: keys in seconds, sampled at frames."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from dgsim.formats.contents import Reading
from dgsim.formats.gltf_accessors import Accessors
from dgsim.formats.gltf_document import Entry
from dgsim.formats.sampling import chosen_take, frames_spanning
from dgsim.geometry.quaternions import dots

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}


def take_names(document: Entry) -> tuple[str, ...]:
    """One with no name, or another's, gains its number."""
    names: dict[str, None] = {}
    for number, animation in enumerate(document.children("animations"), 1):
        name = animation.name or f"clip{number}"
        while name in names:
            name += f"_{number}"
        names[name] = None
    return tuple(names)


class Clip:
    """The chosen animation. A file with none has one frame."""

    def __init__(self, document: Entry, accessors: Accessors, reading: Reading, path: Path) -> None:
        self._accessors = accessors
        self._samplers: dict[tuple[int, str], Entry] = {}
        self.takes = take_names(document)
        if self.takes:
            self._find_samplers(document.children("animations")[chosen_take(self.takes, reading, path)])
        self._keys = {sampler.place: self._key_times(sampler) for sampler in self._samplers.values()}
        ends = [float(times[end]) * reading.fps for times in self._keys.values() for end in (0, -1)] or [0.0]
        self.frames = frames_spanning(min(ends), max(ends), reading.step, path)
        with np.errstate(over="ignore"):  # rounded as the keys are, so that a step falls on its own frame
            self._times = (self.frames / reading.fps).astype(np.float32).astype(np.float64)

    def _find_samplers(self, animation: Entry) -> None:
        samplers = animation.children("samplers")
        for channel in animation.children("channels"):
            target, index = channel.child("target"), channel.get("sampler", int)
            if index >= len(samplers):
                raise channel.fault(f"names none of its {len(samplers)} samplers")
            if "node" in target and target.get("path", str) in _WIDTHS:
                self._samplers[target.index("node", "nodes"), target.get("path", str)] = samplers[index]

    def _key_times(self, sampler: Entry) -> np.ndarray:
        times = self._accessors.floats(sampler, "input", 1)[:, 0].astype(np.float64)
        if (np.diff(times) < 0).any():
            raise sampler.fault("has keys that are out of order")
        return times

    def values(self, node: int, name: str, still: np.ndarray) -> np.ndarray:
        """[frames, k] of a node's property, or `still` as [1, k] if it has no keys."""
        sampler = self._samplers.get((node, name))
        if sampler is None or not len(still):
            return still[None]
        keys, mode = self._keys[sampler.place], sampler.get("interpolation", str, "LINEAR")
        if mode not in ("STEP", "LINEAR", "CUBICSPLINE"):
            raise sampler.fault(f"has the unknown interpolation {mode[:40]!a}")
        shape = (len(keys), 3 if mode == "CUBICSPLINE" else 1, len(still))
        count = shape[0] * shape[1] * shape[2] // _WIDTHS[name]
        values = self._accessors.floats(sampler, "output", _WIDTHS[name], count=count).reshape(shape)
        self._accessors.claim(len(self.frames) * len(still), "numbers", sampler)
        before = (np.searchsorted(keys, self._times, side="right") - 1).clip(0)
        after = np.minimum(before + 1, len(keys) - 1)
        span = (keys[after] - keys[before])[:, None]
        share = ((self._times - keys[before])[:, None] / np.where(span > 0, span, np.inf)).clip(0, 1)
        a, b = values[before].astype(np.float64), values[after].astype(np.float64)
        if mode == "STEP":
            return a[:, 0]
        if mode == "CUBICSPLINE":
            return _hermite(a[:, 1], a[:, 2] * span, b[:, 0] * span, b[:, 1], share)
        if name == "rotation":
            return _slerp(a[:, 0], b[:, 0], share)
        return a[:, 0] + (b[:, 0] - a[:, 0]) * share


def _hermite(
    a: np.ndarray, leaving: np.ndarray, arriving: np.ndarray, b: np.ndarray, t: np.ndarray
) -> np.ndarray:
    return a + (b - a) * t * t * (3 - 2 * t) + t * (1 - t) * (leaving * (1 - t) - arriving * t)


def _slerp(a: np.ndarray, b: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The short way round, and not of unit length."""
    cosine = dots(a, b)
    half_turns = np.arccos(np.abs(cosine).clip(0, 1)) / np.pi
    to_a, to_b = (part * np.sinc(part * half_turns) for part in (1 - share, share))
    return a * to_a + np.where(cosine < 0, -b, b) * to_b
