"""`--vary`: one plug, and the values that it is to take."""

from __future__ import annotations

import math
import random
import re

import attrs

from dgsim.base.errors import DgsimError

MOST_VARIANTS = 10_000
_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?::(\d{{1,9}}))?(:log)?", re.IGNORECASE)
_LISTED = re.compile(r"(?:\([^)]*\)|\[[^]]*\]|[^,])+")
_DIGITS = 4  # that a value from a range keeps, so that it reads well and can be typed again


@attrs.frozen
class Listed:
    plug: str
    texts: list[str]

    def values(self) -> list[str]:
        return self.texts

    def drawn(self, generator: random.Random) -> str:
        return self.texts[int(generator.random() * len(self.texts))]


@attrs.frozen
class Range:
    plug: str
    first: float
    last: float
    count: int | None  # with none, any value between the ends may be drawn
    is_log: bool
    is_whole: bool = False

    def values(self) -> list[str]:
        """Without a count, its ends."""
        steps = (self.count or 2) - 1
        return list(dict.fromkeys(self._at(step / steps) for step in range(steps + 1)))

    def drawn(self, generator: random.Random) -> str:
        if self.count:
            return Listed(self.plug, self.values()).drawn(generator)
        if self.is_whole and not self.is_log:
            low, high = sorted((round(self.first), round(self.last)))
            return str(low + int(generator.random() * (high - low + 1)))
        return self._at(generator.random())

    def _at(self, share: float) -> str:
        first, last = self.first, self.last
        if share in (0, 1):
            return f"{last if share else first:.15g}"
        if self.is_log:
            value = first * (last / first) ** share
            size = value * min(1, abs(math.log(last / first)))
        else:
            value, size = first + share * (last - first), abs(last - first)
        value = round(value, 0 if self.is_whole else _DIGITS - 1 - math.floor(math.log10(size)))
        return f"{min(max(value, min(first, last)), max(first, last)) + 0.0:.15g}"


Axis = Listed | Range


def parse_axis(text: str, *, is_random: bool) -> Axis:
    plug, _, values = (part.strip() for part in text.partition("="))
    node, _, attribute = plug.partition(".")
    listed = [word.strip() for word in _LISTED.findall(values) if word.strip()]
    if not (node and attribute and listed):
        raise DgsimError(f"--vary is '{text}'; write it as in nClothShape1.friction=0.1,0.3 or 0.1..0.9:5.")
    if found := _RANGE.fullmatch(values):
        count = int(found[3]) if found[3] else None
        axis = Range(plug, float(found[1]), float(found[2]), count, bool(found[4]))
        if fault := _fault(axis, is_random):
            raise DgsimError(f"--vary {text}: {fault}.")
        return axis
    if re.match(rf"{_NUMBER}\s*(\.\.|:)", values):
        raise DgsimError(f"--vary {text}: write a range as FIRST..LAST:COUNT, with :log after it for ratios.")
    return Listed(plug, list(dict.fromkeys(listed)))


def _fault(axis: Range, is_random: bool) -> str:
    if not 0 < abs(axis.last - axis.first) < math.inf:
        return "the range is empty or endless; give two different, finite ends"
    if axis.is_log and not (axis.first > 0 and 0 < axis.last / axis.first < math.inf):
        return "a log range cannot reach 0; give two ends above 0"
    if axis.count is None:
        return "" if is_random else "say how many values, as in 0.1..0.9:5, or draw some with --random N"
    return "" if 2 <= axis.count <= MOST_VARIANTS else f"give a count from 2 to {MOST_VARIANTS:,}"
