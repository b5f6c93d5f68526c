"""A mesh from the arrays that a Maya ASCII file sets on its shape."""

from __future__ import annotations

import collections
import functools
import re
from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from dgsim.formats.limits import check_limit
from dgsim.formats.maya_ascii import SetAttr, numbers
from dgsim.geometry.grouping import spans
from dgsim.geometry.mesh import Mesh, Topology

# `.uvst[0].uvsp[3:9]`: the set, its number, the array, and the run.
_ARRAY = re.compile(r"\.?(?:(\w+)\[(\d{1,9})\]\.)?(\w+)(?:\[(\d{1,9})(?::(\d{1,9}))?\])?")
_SHORT = {"vrts": "vt", "edge": "ed", "face": "fc", "pnts": "pt", "uvSetPoints": "uvsp", "tweak": "tk"}
_SHORT |= {"colorSetPoints": "clsp", "colorName": "clsn", "uvSetName": "uvsn", "currentUVSet": "cuvs"}
_SHORT |= {"vertex": "vt", "uvpt": "uvsp"}
# In polyFaces each keyword becomes a number that no index can be, so that numpy reads all at once.
_KEYWORDS = {word: 2**40 + number for number, word in enumerate(("mu", "mc", "mf", "mh", "fc", "f", "h"))}

_NOT_FINITE = re.compile(r"-?(?:1\.#\w+|nan(?:\(ind\))?|inf)")  # Maya saves such UVs, and they harm nothing
_LARGEST = 1e25  # which still fits in 32 bits after a change of unit

Run = tuple[int, int, SetAttr]  # the first element, their count, and the statement


@functools.lru_cache(256)
def _run_of(plug: str) -> tuple[str, int, int, int]:
    """The array's short name, its set's number, the first element, and the count or -1."""
    if not (parts := _ARRAY.fullmatch(plug)):
        return "", 0, 0, -1
    first = int(parts[4] or 0)
    count = int(parts[5]) - first + 1 if parts[5] else 1 if parts[4] else -1
    return _SHORT.get(parts[3], parts[3]), int(parts[2] or 0), first, count


class Arrays:
    """The statements of one node that fill arrays, by the array's short name and the number of its set."""

    def __init__(self, settings: Iterable[SetAttr], wanted: Sequence[str]) -> None:
        self.runs: dict[tuple[str, int], list[Run]] = collections.defaultdict(list)
        self.rest: list[SetAttr] = []
        for setting in settings:
            name, number, first, count = _run_of(setting.plug)
            if name not in wanted:
                self.rest.append(setting)
            elif setting.values and not setting.values.isspace():
                if name in ("uvsp", "clsp") and ("#" in setting.values or "n" in setting.values):
                    setting = setting._replace(values=_NOT_FINITE.sub("0", setting.values))
                self.runs[name, number].append((first, count, setting))

    def text(self, name: str, number: int = 0) -> str:
        runs = self.runs.get((name, number))
        return "".join(runs[-1][2].strings()) if runs else ""

    def rows(self, name: str, width: int, number: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The elements that are set, in rising order, and [n, width] their last values."""
        runs = self.runs.get((name, number))
        if not runs:
            return np.empty(0, np.int64), np.empty((0, width))
        if len(runs) == 1:
            first, _, setting = runs[0]
            given = numbers(setting.values)
            if given is not None and len(given) == runs[0][1] * width > 0 and np.abs(given).max() < _LARGEST:
                return np.arange(first, first + runs[0][1]), given.reshape(-1, width)
        firsts, counts = (np.array([run[part] for run in runs], np.int64) for part in (0, 1))
        values = numbers(" ".join([run[2].values for run in runs]))
        if values is None or counts.min() < 1 or len(values) != counts.sum() * width:
            counts = np.array([_checked_count(run, width) for run in runs])
        if values is None or np.abs(values).max(initial=0) > _LARGEST:
            raise runs[0][2].fault("holds numbers that are too large")
        indices = spans(firsts, counts)
        if (np.diff(indices) > 0).all():
            return indices, values.reshape(-1, width)
        distinct, latest = np.unique(indices[::-1], return_index=True)
        return distinct, values.reshape(-1, width)[::-1][latest]

    def filled(self, name: str, width: int, number: int = 0) -> np.ndarray:
        """[n, width]. Maya leaves out elements that are zero."""
        indices, values = self.rows(name, width, number)
        if not len(indices) or indices[-1] == len(indices) - 1:
            return values
        if indices[-1] > 10 * len(indices) + 1000:
            raise self.runs[name, number][-1][2].fault("lies far beyond the elements that are given")
        dense = np.zeros((indices[-1] + 1, width))
        dense[indices] = values
        return dense


def _checked_count(run: Run, width: int) -> int:
    _, count, setting = run
    found = len(setting.numbers())
    if found % width or (count != -1 and found != count * width):
        raise setting.fault(f"has {found:,} numbers, which is not {width} for each of its elements")
    return found // width


@attrs.frozen(eq=False)
class MayaMesh:
    mesh: Mesh | None  # None where history makes it
    edges: np.ndarray  # [edges, 2] in Maya's order
    tweaks: tuple[np.ndarray, np.ndarray]  # vertices, and [n, 3] their offsets
    has_holes: bool
    rest: list[SetAttr]  # the statements about anything else


def read_mesh(settings: Iterable[SetAttr]) -> MayaMesh:
    arrays = Arrays(settings, ("vt", "ed", "fc", "pt", "uvsp", "uvsn", "cuvs", "clsp", "clsn"))
    tweaks, points, edges = arrays.rows("pt", 3), arrays.filled("vt", 3), arrays.filled("ed", 3)[:, :2]
    if not len(points) and ("fc", 0) not in arrays.runs:
        return MayaMesh(None, np.empty((0, 2), np.int32), tweaks, False, arrays.rest)
    if len(edges) and not ((edges >= 0) & (edges < len(points))).all():
        raise arrays.runs["ed", 0][0][2].fault(f"uses a vertex beyond the mesh's {len(points):,}")
    edges = edges.astype(np.int32)
    if ("fc", 0) not in arrays.runs:
        return MayaMesh(Mesh(points, Topology((), ())), edges, tweaks, False, arrays.rest)
    faces = _Faces(sorted(arrays.runs["fc", 0], key=lambda run: run[0]))
    check_limit(len(points), "points", faces.first.file.path)
    sides = faces.items(faces.heads)
    if not ((sides >= -len(edges)) & (sides < len(edges))).all():
        raise faces.first.fault(f"uses an edge beyond the mesh's {len(edges):,}")
    corners = edges[np.maximum(sides, ~sides), (sides < 0).view(np.int8)]
    colors = {
        arrays.text("clsn", number) or f"colorSet{number + 1}": found
        for name, number in list(arrays.runs)
        if name == "clsp" and (found := _colors(arrays, number, faces, corners, len(points))) is not None
    }
    uvs, uv_indices = _uvs(arrays, faces)
    topology = Topology(faces.counts, corners, uvs, uv_indices, color_sets=colors)
    return MayaMesh(Mesh(points, topology), edges, tweaks, faces.has_holes, arrays.rest)


class _Faces:
    """The entries of polyFaces: each a keyword, for some a set's number, a count, and that many items."""

    def __init__(self, runs: list[Run]) -> None:
        self.first = runs[0][2]
        parts = [self._numbers(run) for run in runs]
        check_limit(sum(map(len, parts)) / 4, "corners", self.first.file.path)
        self.numbers = np.concatenate([*parts, [0, 0]])
        starts = (self.numbers >= 2**40).nonzero()[0]
        self.kinds = self.numbers[starts]
        self.sets = np.where(self.kinds <= _KEYWORDS["mc"], self.numbers[starts + 1], 0)
        self.starts = starts + 2 + (self.kinds <= _KEYWORDS["mc"])
        self.sizes = self.numbers[self.starts - 1]
        is_face = self.kinds == _KEYWORDS["f"]
        wrong = self.starts + self.sizes != np.concatenate([starts[1:], [len(self.numbers) - 2]])
        if (wrong := wrong | (self.sizes < 3 * is_face)).any():
            run = np.searchsorted(np.cumsum([len(part) for part in parts]), starts[wrong.argmax()], "right")
            raise runs[run][2].fault("has a face whose count does not fit its entries")
        self.heads = is_face.nonzero()[0]
        self.counts = self.sizes[self.heads]
        self.owners = is_face.cumsum() - 1
        is_hole = self.kinds == _KEYWORDS["h"]
        self.has_holes = bool(is_hole.any())
        loops = np.maximum.accumulate(np.where(is_face | is_hole, np.arange(len(starts)), 0))
        self.is_outer = is_face[loops]

    @staticmethod
    def _numbers(run: Run) -> np.ndarray:
        _, count, setting = run
        text = setting.values
        for word, number in _KEYWORDS.items():
            text = text.replace(word, f" {number} ")
        found = numbers(text, np.int64)
        if found is None or not len(found) or found[0] != _KEYWORDS["f"] or found.max() > _KEYWORDS["h"]:
            raise setting.fault("is not a list of faces")
        if count not in (-1, given := np.count_nonzero(found == _KEYWORDS["f"])):
            raise setting.fault(f"has {given:,} faces in place of {count:,}")
        return found

    def items(self, entries: np.ndarray) -> np.ndarray:
        return self.numbers[spans(self.starts[entries], self.sizes[entries])]

    def per_corner(self, keywords: tuple[str, str], number: int, rows: int) -> np.ndarray:
        """[corners] indices into a set of UVs or colours, or -1."""
        is_kind = (self.kinds == _KEYWORDS[keywords[0]]) | (self.kinds == _KEYWORDS[keywords[1]])
        is_kind &= self.sets == number
        entries = np.flatnonzero(is_kind & self.is_outer & (self.sizes >= self.counts[self.owners]))
        owners, found = self.owners[entries], np.full(self.counts.sum(), -1)
        counts, corners = self.counts[owners], self.counts.cumsum() - self.counts
        places = spans(corners[owners], counts)
        found[places] = self.numbers[places + (self.starts[entries] - corners[owners]).repeat(counts)]
        return np.where((found >= 0) & (found < rows), found, -1)


def _uvs(arrays: Arrays, faces: _Faces) -> tuple[np.ndarray, np.ndarray] | tuple[None, None]:
    """The current set, or else the first."""
    sets, current = sorted(number for name, number in arrays.runs if name == "uvsp"), arrays.text("cuvs")
    for number in [*(number for number in sets if arrays.text("uvsn", number) == current), *sets][:1]:
        uvs = arrays.filled("uvsp", 2, number)
        indices = faces.per_corner(("mu", "mf"), number, len(uvs))
        is_whole = np.minimum.reduceat(indices, faces.counts.cumsum() - faces.counts) >= 0
        if is_whole.any():
            return uvs, np.where(is_whole.repeat(faces.counts), indices, -1)
    return None, None


def _colors(arrays: Arrays, number: int, faces: _Faces, corners: np.ndarray, count: int) -> np.ndarray | None:
    """[points, 3 or 4] the mean over each point's corners. A set holds RGBA, RGB or only alpha."""
    _, given, setting = arrays.runs["clsp", number][0]
    width = len(setting.numbers()) // given if given > 0 else 4
    colors = arrays.filled("clsp", width if width in (1, 3) else 4, number)
    if width == 1:
        colors = colors.repeat(4, axis=1)
    indices = faces.per_corner(("mc", "fc"), number, len(colors))
    if not (is_set := indices >= 0).any():
        return None
    sums = [np.bincount(corners[is_set], channel, count) for channel in colors[indices[is_set]].T]
    return np.stack(sums, 1) / np.maximum(np.bincount(corners[is_set], minlength=count), 1)[:, None]
