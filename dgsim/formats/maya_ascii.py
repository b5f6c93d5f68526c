"""The statements of a Maya ASCII file. Nothing here gives them a meaning, and none is ever run."""

from __future__ import annotations

import codecs
import functools
import itertools
import math
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.mel.strings import unescaped
from dgsim.formats.source import read_bytes

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_IDENTITY = r'rename -uid "[-\w]*+";'  # every node has one, and nothing refers to it
_GAP = rf"(?:[\s;]++|{_COMMENT}|{_IDENTITY})*+"
_REST = rf'((?:[^";/]++|{_STRING}|{_COMMENT}|/(?!\*))*+);'
# Nearly all of a file is setAttr in this form. Its values stay one piece of text until they are needed.
_VALUES = rf'((?:[^";/]++|{_STRING})*+)'
_SET_ATTR = (
    rf'setAttr((?:\s++-(?!typ)\w++(?:\s++\w++)?+)*+)\s*+"([^"\\]*+)"(?:\s*+-type\s*+"(\w++)")?+{_VALUES};'
)
# Most of the rest is in these two, whose words need no second cut.
_NAME = r'"([^"\\]++)"'
_CONNECT_ATTR = rf"connectAttr {_NAME} {_NAME};"
_CREATE_NODE = rf"createNode (\w++) -n {_NAME}(?: -p {_NAME})?+;"
_STATEMENT = re.compile(
    rf"{_GAP}()(?:{_SET_ATTR}|{_CONNECT_ATTR}|{_CREATE_NODE}|([A-Za-z_]\w*+){_REST})", re.DOTALL
)
_PLAIN_SET_ATTR = re.compile(_SET_ATTR, re.DOTALL)
_STRINGS = re.compile(_STRING, re.DOTALL)
_GAP_ONLY = re.compile(_GAP, re.DOTALL)
_WORD = re.compile(rf'({_STRING})|{_COMMENT}|([()+](?![\d.])|[^\s"(),]++)', re.DOTALL)
_INTRICATE = re.compile(r"[\\/()+,]")
_FLAG = re.compile(r"-[A-Za-z]\w*")
_SET_ATTR_FLAGS = {"k", "keyable", "l", "lock", "cb", "channelBox", "s", "size", "ch", "capacityHint", "ca"}
SWITCHES = {"yes": 1, "on": 1, "true": 1, "no": 0, "off": 0, "false": 0}
_SWITCH = re.compile(rf"\b(?:{'|'.join(SWITCHES)})\b")
_CODECS = {"932": "cp932", "936": "gbk", "949": "cp949", "950": "cp950", "1250": "cp1250", "1251": "cp1251"}
_new = tuple.__new__  # in half the time of a named tuple's own


class Quoted(str):
    """A word that was in quotes, and so is never a flag or a number."""

    __slots__ = ()


@attrs.frozen(eq=False)
class MayaText:
    path: Path
    text: str = attrs.field(repr=False)

    def place(self, offset: int) -> str:
        line = self.text.count("\n", 0, offset) + 1
        return f"{self.path}, line {line}"

    def fault(self, offset: int, fault: str) -> DgsimError:
        return DgsimError(f"{self.place(offset)}: {fault}; save the scene from Maya again, or copy it again.")


class SetAttr(NamedTuple):
    plug: str  # as written, such as `.vt[0:165]`
    type: str
    values: str
    flags: str
    offset: int
    file: MayaText

    def fault(self, fault: str) -> DgsimError:
        return self.file.fault(self.offset, f"{self.plug[:80]} {fault}")

    def numbers(self) -> np.ndarray:
        if (found := numbers(self.values)) is None:
            raise self.fault("holds something other than finite numbers")
        return found

    def strings(self) -> list[str]:
        return [str(word) for word in words(self.values) if isinstance(word, Quoted)]


@functools.lru_cache(256)
def lock_and_keyable(flags: str) -> tuple[bool | None, bool | None]:
    """What the flags of a setAttr say of each, if anything."""
    given = {
        name[1:]: bool(SWITCHES.get(word, word == "1")) for name, word in itertools.pairwise(flags.split())
    }
    return given.get("l", given.get("lock")), given.get("k", given.get("keyable"))


class ConnectAttr(NamedTuple):
    """One with no flags. Any other is a `Command`."""

    source: str
    destination: str
    offset: int


class CreateNode(NamedTuple):
    """One that is not shared, and is written as Maya writes it. Any other is a `Command`."""

    type: str
    name: str
    parent: str | None
    offset: int


class Command(NamedTuple):
    name: str
    text: str  # after the name
    offset: int

    @property
    def words(self) -> list[str]:
        return words(self.text)


def binary_advice(path: Path) -> DgsimError:
    return DgsimError(
        f"{path}: this is a Maya binary scene, which only Maya reads; in Maya, choose File > Save Scene As "
        "and save it as Maya ASCII (.ma)."
    )


def read_text(path: Path) -> MayaText:
    content = read_bytes(path)
    if content.startswith((b"FOR4", b"FOR8")):
        raise binary_advice(path)
    file = MayaText(path, _decoded(content))
    if (offset := file.text.find("\0")) >= 0:
        raise file.fault(offset, "it is damaged, or no Maya ASCII scene")
    return file


def _decoded(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", "replace")
    else:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            codeset = re.search(rb"//Codeset: (\d+)", content[:1000])
            text = content.decode(_CODECS.get(codeset[1].decode() if codeset else "", "cp1252"), "replace")
    return text if "\n" in text[:1000] else text.replace("\r", "\n")


def statements(file: MayaText) -> Iterator[SetAttr | ConnectAttr | CreateNode | Command]:
    text, position, match_at = file.text, 0, _STATEMENT.match
    while match := match_at(text, position):
        _, flags, plug, kind, values, source, destination, made, node, parent, name, rest = match.groups()
        offset, position = match.start(1), match.end()
        if plug is not None and not _has_flags(values):
            yield _new(SetAttr, (plug, kind or "", values, flags, offset, file))
        elif source:
            yield _new(ConnectAttr, (source, destination, offset))
        elif made:
            yield _new(CreateNode, (made, node, parent, offset))
        elif plug is not None or name == "setAttr":
            yield set_attr(text[offset + len("setAttr") : position - 1], offset, file)
        else:
            yield _new(Command, (name, rest, offset))
    _check_end(file, position)


def _has_flags(values: str) -> bool:
    if '"' in values:
        return "-" in values and bool(_FLAG.search(_STRINGS.sub(" ", values)))
    return "-k" in values or "-l" in values or "-t" in values


def _check_end(file: MayaText, position: int) -> None:
    text, gap = file.text, _GAP_ONLY.match(file.text, position)
    assert gap
    if gap.end() < len(text):
        name = re.match(r"[A-Za-z_]\w*", text[gap.end() : gap.end() + 40])
        if name and position:
            raise file.fault(
                gap.end(), f"the file is cut short in this {name[0]} statement, or lacks a quote"
            )
        raise file.fault(gap.end(), "this is no statement of a Maya ASCII scene")
    if not position:
        raise file.fault(len(text.rstrip()), "the file is cut short before its first statement")
    # Maya, which writes this header, also writes a last line. Other programs write neither.
    if re.search(r"//Name: .*\s+//", text[:1000]) and text.rfind("// End of") < 0:
        raise file.fault(len(text.rstrip()), "the file is cut short here, before Maya's '// End of' line")


def set_attr(arguments: str, offset: int, file: MayaText) -> SetAttr:
    """From the text after `setAttr`, in any order."""
    if (plain := _PLAIN_SET_ATTR.fullmatch(f"setAttr {arguments};")) and not _FLAG.search(plain[4]):
        return _new(SetAttr, (plain[2], plain[3] or "", plain[4], plain[1], offset, file))
    flags, rest = split_flags(words(arguments), {*_SET_ATTR_FLAGS, "type", "typ"})
    if not rest:
        raise file.fault(offset, "this setAttr names no attribute")
    kind = flags.pop("type", "") or flags.pop("typ", "")
    flag_text = " ".join(f"-{name} {value}" for name, value in flags.items())
    return SetAttr(rest[0], kind, " ".join(map(_written, rest[1:])), flag_text, offset, file)


def _written(word: str) -> str:
    if not isinstance(word, Quoted):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'


def words(text: str) -> list[str]:
    """Strings are unescaped, and those added together are joined."""
    if _INTRICATE.search(text) or not len(parts := text.split('"')) % 2:
        return _intricate_words(text)
    found = parts[0].split()
    for place in range(1, len(parts), 2):
        found.append(Quoted(parts[place]))
        found += parts[place + 1].split()
    return found


def _intricate_words(text: str) -> list[str]:
    found: list[str] = []
    sums: dict[int, list[str]] = {}  # the later pieces of a string, by its place
    is_joined = False
    for quoted, bare in _WORD.findall(text):
        if quoted:
            piece = _unquoted(quoted) if "\\" in quoted else quoted[1:-1]
            if is_joined:
                sums.setdefault(len(found) - 1, []).append(piece)
            else:
                found.append(Quoted(piece))
            is_joined = False
        elif bare:
            if bare not in "()+":
                found.append(bare)
            is_joined = bare == "+" and bool(found) and isinstance(found[-1], Quoted)
    for place, pieces in sums.items():
        found[place] = Quoted("".join([found[place], *pieces]))
    return found


def _unquoted(quoted: str) -> str:
    """Most escapes are of quotes."""
    text = quoted[1:-1].replace('\\"', '"')
    return unescaped(quoted[1:-1]) if "\\" in text else text


def split_flags(given: list[str], with_value: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """The flags without their hyphens, and the other words."""
    flags, rest, pending = {}, [], iter(given)
    for word in pending:
        if isinstance(word, Quoted) or word[0] != "-" or not _FLAG.fullmatch(word):
            rest.append(word)
        else:
            flags[word[1:]] = str(next(pending, "")) if word[1:] in with_value else ""
    return flags, rest


def few_numbers(text: str) -> list[float] | None:
    """As `numbers`, and quicker for a short text."""
    try:
        found = list(map(float, text.split()))
        if math.isfinite(sum(found)) and "_" not in text and text.isascii():
            return found
    except ValueError:
        if (switch := SWITCHES.get(text.strip())) is not None:
            return [float(switch)]
    return None if (array := numbers(text)) is None else array.tolist()


def numbers(text: str, dtype: type = np.float64) -> np.ndarray | None:
    """None unless every word is a finite number or a switch."""
    if not text or text.isspace():
        return np.empty(0, dtype)
    if "n" in text or "s" in text or "o" in text or "u" in text:
        text = _SWITCH.sub(lambda match: str(SWITCHES[match[0]]), text)
    try:
        found: np.ndarray = np.fromstring(text, dtype, sep=" ")
    except (ValueError, DeprecationWarning):
        return None
    return found if np.isfinite(found).all() else None
