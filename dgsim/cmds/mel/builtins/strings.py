"""MEL's functions of text. Places in a string count from 1."""

from __future__ import annotations

import fnmatch
import re
import warnings
from collections.abc import Callable
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.mel.functions import Value
from dgsim.cmds.mel.values import Array, check_size, converted, type_of

_BLANKS = " \t\n\r"
_PATTERN_PART = re.compile(r"\\.|\[\^?\]?[^\]]*\]|.", re.DOTALL)


def _of_text(function: Callable[[str], Any]) -> Callable[..., Any]:
    def call(text: str) -> Any:
        return function(text)

    return call


def _of_texts(function: Callable[[str, str], Any]) -> Callable[..., Any]:
    def call(text: str, other: str) -> Any:
        return function(text, other)

    return call


def _substring(text: str, first: int, last: int) -> str:
    return text[max(first, 1) - 1 : max(last, 0)]


def _start(text: str, count: int) -> str:
    return text[: max(count, 0)]


def _end(text: str, count: int) -> str:
    return text[-count:] if count > 0 else ""


def _tokens(text: str, separators: str) -> list[str]:
    """Any of the characters separates, and empty tokens are dropped."""
    parts = re.split(f"[{re.escape(separators)}]", text) if separators else [text]
    return list(filter(None, parts))


def _tokenize(text: str, separators: Value, tokens: Value = None) -> int:
    if tokens is None:
        separators, tokens = _BLANKS, separators
    if type_of(tokens) != "string[]":
        raise FlagError(f"tokenize: it is given a {type_of(tokens)} to fill; give a string array.")
    tokens.items = _tokens(text, converted(separators, "string")) or [""]
    return len(tokens.items)


def _tokenize_list(text: str, tokens: Array) -> int:
    _tokenize(text, f"{_BLANKS},", tokens)
    return 1


def _compiled(pattern: str) -> re.Pattern[str]:
    """In MEL only `. * + ? ^ $ \\ [] ()` are special, and a backslash never makes a class."""

    def translated(part: re.Match[str]) -> str:
        text = part[0]
        if text[0] == "\\":
            return re.escape(text[-1])
        if len(text) > 1:
            return "[" + text[1:].replace("\\", "\\\\").replace("[", "\\[")
        return text if text in ".*+?^$()" else re.escape(text)

    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(_PATTERN_PART.sub(translated, pattern), re.DOTALL)
    except (re.error, ValueError) as error:
        raise DgsimError(f"'{pattern}' is no regular expression ({error}); correct it.") from None


def _match(pattern: str, text: str) -> str:
    found = _compiled(pattern).search(text)
    return found[0] if found else ""


def _substitute(pattern: str, text: str, replacement: str) -> str:
    check_size(len(text) + len(replacement))
    return _compiled(pattern).sub(lambda _: replacement, text, count=1)


def _substitute_all(text: str, old: str, new: str) -> str:
    check_size(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new) if old else text


def _format(*words: str) -> str:
    """`format -s a -s b "^1s and ^2s"`."""
    rest, fillings = list(words), []
    while at := next((i + 1 for i, word in enumerate(rest[:-1]) if word in ("-s", "-stringArg")), 0):
        fillings.append(rest[at])
        del rest[at - 1 : at + 1]
    if len(rest) != 1:
        raise FlagError(f"format: it is given {rest}; give one text, and -stringArg for each of its gaps.")
    for number, filling in enumerate(fillings, 1):
        rest[0] = _substitute_all(rest[0], f"^{number}s", filling)
    return rest[0]


def encoded(text: str) -> str:
    check_size(2 * len(text))
    return text.translate({92: "\\\\", 34: '\\"', 10: "\\n", 9: "\\t", 13: "\\r"})


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "capitalizeString": _of_text(lambda text: text[:1].upper() + text[1:]),
    "encodeString": _of_text(encoded),
    "endString": _end,
    "endsWith": _of_texts(str.endswith),
    "format": _format,
    "gmatch": _of_texts(fnmatch.fnmatchcase),
    "isValidString": _of_texts(lambda text, pattern: bool(_compiled(pattern).fullmatch(text))),
    "match": _match,
    "startString": _start,
    "startsWith": _of_texts(str.startswith),
    "strcmp": _of_texts(lambda text, other: (text > other) - (text < other)),
    "stringToStringArray": _of_texts(_tokens),
    "strip": _of_text(str.strip),
    "substitute": _substitute,
    "substituteAllString": _substitute_all,
    "substring": _substring,
    "tokenize": _tokenize,
    "tokenizeList": _tokenize_list,
    "tolower": _of_text(str.lower),
    "toupper": _of_text(str.upper),
}
