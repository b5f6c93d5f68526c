"""Maya's cacheFile node, which plays the channels of an nCache."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from dgsim.base.errors import DgsimError, warn
from dgsim.graph import Bool, Context, FilePath, Float, FloatArray, Generic, Int, Node, Plug, String, Time
from dgsim.nodes.maya_only import maya_only

if TYPE_CHECKING:
    from dgsim.formats.ncache import NCache

_SAME_FRAME = 1e-6


_NO_BLEND = maya_only("Caches are not blended; use a blendShape on takes.")
_NO_TRAX = maya_only("There is no Trax editor.")
_NO_QUEUE = maya_only("A sample is read when it is needed.")
_FROM_FILE = maya_only("The files say so themselves.")


def cache_file_path(folder: str, name: str) -> Path:
    """The name may have any of the cache's extensions, or none."""
    is_whole = os.path.splitext(name)[1].lower() in (".xml", ".mc", ".mcx")
    return Path(folder, name if is_whole else f"{name}.xml")


@attrs.frozen
class Timing:
    """Which of the cache's frames is shown at which of the scene's."""

    first: float  # of the cache
    last: float
    begin: float  # where the first plays, cycles aside
    scale: float
    hold: float
    before: float  # cycles
    after: float
    reverse: bool
    oscillate: bool

    @property
    def length(self) -> float:
        return (self.last - self.first) * self.scale

    @property
    def start(self) -> float:
        return self.begin - self.before * self.length

    @property
    def end(self) -> float:
        return self.begin + (1 + self.after) * self.length + self.hold

    def source_frame(self, time: float) -> float:
        if not self.length:
            return self.first
        place = min(max((time - self.begin) / self.length, -self.before), 1 + self.after)
        # Where two cycles meet, the one nearer to the cache's own run is shown.
        slack = _SAME_FRAME / self.length
        cycle = max(math.ceil(place - slack) - 1, 0) if place >= 0 else math.floor(place + slack)
        is_backwards = self.reverse != (self.oscillate and cycle % 2 == 1)
        share = 1 - (place - cycle) if is_backwards else place - cycle
        return self.first + share * (self.last - self.first)


class CacheFileNode(Node, type_name="cacheFile"):
    """Plays an nCache, as a rule into a body's positions. The scene saves only where the files are."""

    is_history = True
    leaves_values = False  # or a body would go on playing a cache that is gone

    cache_name = String("cn", section="Cache File", doc="The name of the XML file, without its extension.")
    cache_path = FilePath("cp", section="Cache File", doc="The folder of the XML and the data.")
    channel = String(
        "ch",
        array=True,
        section="Cache File",
        doc="The channel for each element of outCacheData. With none, it is the file's of that number.",
    )
    enable = Bool("en", True, keyable=True, section="Cache File", doc="While off, inRange is off.")
    time = Time("tim", 1.0, follows_scene=True, doc="The time to read; the scene's, unless it is connected.")

    start_frame = Time("sf", section="Timing", doc="The frame at which sourceStart is played.")
    source_start = Time(
        "ss",
        section="Timing",
        doc="The first of the cache's frames to play. While this and sourceEnd are 0, all are played, "
        "startFrame later than they were cached.",
    )
    source_end = Time("se", section="Timing", doc="The last of the cache's frames to play.")
    scale = Float("sc", 1, min=0, soft_max=10, section="Timing", doc="2 plays it at half the speed.")
    hold = Time("h", min=0, section="Timing", doc="How long it stays at its end, after any cycles.")
    pre_cycle = Float("cb", min=0, soft_max=10, section="Timing", doc="How often it plays before startFrame.")
    post_cycle = Float("ca", min=0, soft_max=10, section="Timing", doc="How often it plays again afterwards.")
    reverse = Bool("rev", section="Timing", doc="Plays it backwards.")
    oscillate = Bool("osc", section="Timing", doc="Plays every other cycle backwards.")

    contents = Generic(
        "cnts",
        affected_by=[cache_name, cache_path],
        connectable=False,
        hidden=True,
        doc="The open cache, or nothing if its files are missing.",
    )
    timing = Generic(
        "tmg",
        affected_by=[start_frame, source_start, source_end, scale, hold, pre_cycle, post_cycle],
        sampled=[reverse, oscillate, contents],
        connectable=False,
        hidden=True,
        doc="All the timing in one.",
    )
    start = Time("st", affected_by=[timing], section="Timing", doc="The first frame of playback.")
    end = Time("e", affected_by=[timing], section="Timing", doc="The last frame of playback.")
    in_range = Bool(
        "ir",
        affected_by=[enable, time],
        sampled=[timing, contents],
        doc="For a body's playFromCache: whether it is enabled, is found, and has the present frame.",
    )
    out_cache_data = Generic(
        "ocd",
        array=True,
        affected_by=[time, timing, contents, channel],
        doc="Each channel's array at the present frame, as for a body's positions and velocities.",
    )

    original_start = Time("os", hidden=True, doc="The first frame on disk.", **_FROM_FILE)
    original_end = Time("oe", hidden=True, doc="The last frame on disk.", **_FROM_FILE)
    format = String("fmt", doc="Overrides the XML's mcc or mcx in Maya.", **_FROM_FILE)
    cache_weights = FloatArray("cw", storable=False, doc="Weights for Maya's cacheBlend.", **_NO_BLEND)
    per_pt_weights = FloatArray("ppw", array=True, doc="The same for each channel.", **_NO_BLEND)
    track = Int("tr", type="short", doc="Its track in Maya's Trax editor.", **_NO_TRAX)
    track_state = Int("ts", type="short", doc="Whether that is locked, solo or mute.", **_NO_TRAX)
    multi_thread = Bool("mt", doc="Has Maya read ahead.", **_NO_QUEUE)
    mem_queue_size = Int("qs", 20, doc="How many frames Maya reads ahead.", **_NO_QUEUE)
    display_load_progress = Bool("dp", True, doc="Has Maya show how far it has read.", **_NO_QUEUE)

    @property
    def file(self) -> Path:
        return cache_file_path(self["cachePath"].get(), self["cacheName"].get())

    def compute(self, plug: Plug, context: Context) -> Any:
        match plug.attribute.name:
            case "contents":
                return self._opened(context[self.cache_path], context[self.cache_name])
            case "timing":
                return self._timing(context)
            case "start" | "end" as name:
                return getattr(context[self.timing], name)
            case "inRange":
                if not context[self.enable]:
                    return False
                timing, time = context[self.timing], context[self.time]
                is_within = timing.start - _SAME_FRAME <= time <= timing.end + _SAME_FRAME
                return is_within and context[self.contents] is not None
        return self._channel_now(plug.index or 0, context)

    def _opened(self, folder: str, name: str) -> NCache | None:
        from dgsim.formats import files_of
        from dgsim.formats.ncache import NCache

        if not name:
            return None
        if not files_of(path := cache_file_path(folder, name)):
            warn(
                f"{self} cannot find {path} and plays nothing; set its cachePath and cacheName, or delete it."
            )
            return None
        return NCache(path)

    def _timing(self, context: Context) -> Timing:
        first, last, begin = context[self.source_start], context[self.source_end], context[self.start_frame]
        if first == last == 0 and (cache := context[self.contents]):
            first, last = frame_span(cache, context.settings.frame_rate)
            begin += first
        if last < first:
            raise DgsimError(f"{self}.sourceEnd is {last:g}, before sourceStart at {first:g}; swap them.")
        others = (self.scale, self.hold, self.pre_cycle, self.post_cycle, self.reverse, self.oscillate)
        return Timing(first, last, begin, *(context[attribute] for attribute in others))

    def _channel_now(self, index: int, context: Context) -> Any:
        if (cache := context[self.contents]) is None:
            raise DgsimError(
                f"{self} has no cache to play; set its cachePath and cacheName to one that exists."
            )
        name = context[self.channel].get(index) or next(iter(list(cache.channels)[index:]), f"#{index}")
        frame = context[self.timing].source_frame(context[self.time])
        try:
            return cache.at(name, cache.tick_of(frame, context.settings.frame_rate))
        except DgsimError as error:
            raise DgsimError(f"{self}.channel[{index}]: {error}") from None


def frame_span(cache: NCache, fps: float) -> tuple[float, float]:
    """Its first and last frames. One that was whole before it was rounded to a tick is whole again."""
    tick = 1 / cache.tick_of(1, fps)
    first, last = (at / cache.tick_of(1, fps) for at in (cache.ticks[0], cache.ticks[-1]))
    first, last = (float(round(it)) if abs(it - round(it)) <= 0.51 * tick else it for it in (first, last))
    return first, last
