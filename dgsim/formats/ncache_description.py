"""The XML file that describes an nCache, and the names of the data files beside it."""

from __future__ import annotations

import codecs
import contextlib
import os
import re
from pathlib import Path
from xml.parsers import expat
from xml.sax.saxutils import escape

import attrs

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit
from dgsim.formats.ncache_chunks import DIALECTS, Dialect
from dgsim.formats.source import read_bytes

TICKS_A_SECOND = 6000
EXTENSIONS = (".xml", ".mc", ".mcx")
DISTRIBUTIONS = ("OneFile", "OneFilePerFrame")
_ROOT = "Autodesk_Cache_File"
_FRAME = r"Frame(-?[0-9]{1,9})(?:Tick(-?[0-9]{1,9}))?"
_ONE_OF_MANY = re.compile(rf"(.+)(?:{_FRAME}|Frame#+)", re.DOTALL)
_NOTE = re.compile("<extra>[^<]*</extra>")
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@attrs.frozen
class Channel:
    name: str
    type: str  # such as "FloatVectorArray"
    meaning: str  # such as "positions"

    @property
    def owner(self) -> str:
        """The shape that it belongs to."""
        return self.name.removesuffix(f"_{self.meaning}")

    @property
    def holds_points(self) -> bool:
        return self.meaning in ("positions", "position", "points") and "Vector" in self.type


@attrs.frozen
class Description:
    """Times are in ticks."""

    dialect: Dialect
    is_per_frame: bool
    ticks_a_frame: int
    start: int
    end: int
    channels: tuple[Channel, ...]
    notes: tuple[str, ...] = ()
    rate: int = 0  # from one sample to the next, if that is even. It is written, and never needed.

    def text(self) -> str:
        sampling = f'SamplingType="{"Regular" if self.rate else "Irregular"}" '
        sampling += f'SamplingRate="{self.rate or self.ticks_a_frame}"'
        lines = [
            '<?xml version="1.0"?>',
            f"<{_ROOT}>",
            f'  <cacheType Type="{DISTRIBUTIONS[self.is_per_frame]}" Format="{self.dialect.name}"/>',
            f'  <time Range="{self.start}-{self.end}"/>',
            f'  <cacheTimePerFrame TimePerFrame="{self.ticks_a_frame}"/>',
            '  <cacheVersion Version="2.0"/>',
            *(f"  <extra>{_escaped(note)}</extra>" for note in self.notes),
            "  <Channels>",
            *(
                f'    <channel{index} ChannelName="{_escaped(it.name)}" ChannelType="{it.type}" '
                f'ChannelInterpretation="{_escaped(it.meaning)}" {sampling} StartTime="{self.start}" '
                f'EndTime="{self.end}"/>'
                for index, it in enumerate(self.channels)
            ),
            "  </Channels>",
            f"</{_ROOT}>",
        ]
        return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub("_", text), {'"': "&quot;"})


def read_description(path: Path) -> Description:
    content = read_bytes(path, most="bytes of XML")
    try:
        elements, notes = _parsed(content, path)
    except (expat.ExpatError, ValueError, LookupError):
        # The notes hold paths and a user's name, in whatever encoding the machine had.
        text = content.removeprefix(codecs.BOM_UTF8).decode(errors="replace").lstrip()
        try:
            elements, notes = _parsed(_NOTE.sub(lambda note: "\n" * note[0].count("\n"), text), path)
        except expat.ExpatError as error:
            raise DgsimError(
                f"{path}, line {error.lineno}: this is not sound XML ({expat.ErrorString(error.code)}); "
                "copy it again, or move it away and give the .mc or .mcx file."
            ) from None
    return _described(elements, tuple(notes), path)


_Element = tuple[str, dict[str, str], int]  # its tag, attributes and line


def _parsed(content: bytes | str, path: Path) -> tuple[list[_Element], list[str]]:
    parser, elements, notes = expat.ParserCreate(), list[_Element](), list[list[str]]()

    def refuse(*_: object) -> None:
        raise DgsimError(f"{path}: it declares a document type, which no nCache does; give a cache's XML.")

    def start(tag: str, attributes: dict[str, str]) -> None:
        if not elements and tag != _ROOT:
            raise DgsimError(f"{path}: this XML does not describe an nCache; give the one beside the data.")
        check_limit(len(elements), "objects", path)
        elements.append((tag, attributes, parser.CurrentLineNumber))
        if tag == "extra":
            notes.append([])
            parser.CharacterDataHandler = notes[-1].append

    def end(_: str) -> None:
        parser.CharacterDataHandler = None

    parser.StartDoctypeDeclHandler, parser.StartElementHandler, parser.EndElementHandler = refuse, start, end
    parser.Parse(content, True)
    return elements, list(map("".join, notes))


def _described(elements: list[_Element], notes: tuple[str, ...], path: Path) -> Description:
    by_tag = {element[0]: element for element in elements}

    def field(element: _Element | str, name: str, pattern: str, wanted: str) -> re.Match[str]:
        if isinstance(element, str) and element not in by_tag:
            raise DgsimError(f"{path}: it has no <{element}>; cache it again.")
        tag, values, line = by_tag[element] if isinstance(element, str) else element
        if not (found := re.fullmatch(pattern, values.get(name, "").strip(), re.IGNORECASE | re.ASCII)):
            given = values.get(name, "")[:60]
            raise DgsimError(f"{path}, line {line}: {name} of <{tag}> cannot be '{given}'; give {wanted}.")
        return found

    distribution = field("cacheType", "Type", "OneFile(PerFrame)?", " or ".join(DISTRIBUTIONS))
    dialect = field("cacheType", "Format", "mcc|mcx|", "mcc or mcx")[0].lower() or "mcc"
    span = field("time", "Range", r"(-?\d{1,10})\s*-\s*(-?\d{1,10})", "two ticks, as in 250-6000")
    ticks = field("cacheTimePerFrame", "TimePerFrame", r"([1-9]\d{0,8})(\.\d*)?", "ticks, such as 250")
    listed = [element for element in elements if re.fullmatch(r"channel\d*", element[0])]
    check_limit(len(listed), "channels", path)
    channels = tuple(
        Channel(
            field(it, "ChannelName", ".+", "a name")[0],
            field(it, "ChannelType", r"\w+", "a type, such as FloatVectorArray")[0],
            it[1].get("ChannelInterpretation") or "positions",
        )
        for it in listed
    )
    timing = int(ticks[1]), int(span[1]), int(span[2])
    return Description(DIALECTS[dialect], bool(distribution[1]), *timing, channels, notes)


def is_ncache(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in EXTENSIONS


def description_path(path: Path) -> Path:
    """Of the cache that any of its files stands for, whether or not that XML is there."""
    if path.suffix.lower() == ".xml":
        return path
    own, found = path.with_suffix(".xml"), _ONE_OF_MANY.fullmatch(path.stem)
    return path.with_name(f"{found[1]}.xml") if found and not os.path.exists(own) else own


def frame_path(description: Path, dialect: Dialect, tick: int, ticks_a_frame: int) -> Path:
    frame, rest = divmod(tick, ticks_a_frame)
    return description.with_name(
        f"{description.stem}Frame{frame}{f'Tick{rest}' * bool(rest)}{dialect.extension}"
    )


def frame_files(description: Path, extension: str) -> dict[tuple[int, int], Path]:
    """Those that are there, by the frame and the tick in their names."""
    name = re.compile(f"{re.escape(description.stem)}{_FRAME}(?i:{re.escape(extension)})")
    with contextlib.suppress(OSError, ValueError):
        matches = filter(None, map(name.fullmatch, sorted(os.listdir(description.parent))))
        return {(int(it[1]), int(it[2] or 0)): description.with_name(it[0]) for it in matches}
    return {}


def files_of(path: Path) -> list[Path]:
    """All that are there under this cache's name, the XML first."""
    xml = description_path(path)
    single = dict.fromkeys([xml, path, *map(xml.with_suffix, EXTENSIONS)])
    many = (file for it in DIALECTS.values() for _, file in sorted(frame_files(xml, it.extension).items()))
    return list(dict.fromkeys([*filter(os.path.exists, single), *many]))
