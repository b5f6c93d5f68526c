"""Calling `cmds` from MEL. How many words a flag takes follows from its parameter's annotation."""

from __future__ import annotations

import collections
import inspect
import math
import re
from collections.abc import Callable
from typing import Any

from dgsim.base import units
from dgsim.base.errors import FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import parameters_of
from dgsim.cmds.mel.functions import annotation_of, with_parameters
from dgsim.cmds.mel.values import Vector, from_python, text_of, to_python
from dgsim.formats.mel.expressions import TRUTHS

_FLAG = re.compile(r"-[A-Za-z]\w*", re.ASCII)
_MEASURE = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)([a-z]*)\s*", re.ASCII)

# What signatures do not tell. These commands take numbers after their flags, as in `move -r 0 1 0`.
_TAKE_NUMBERS = ("setAttr", "currentTime", "move", "rotate", "scale")
_WORD_COUNTS = {("blendShape", "target"): 4, ("blendShape", "weight"): 2}
_WORD_COUNTS |= {("namespace", "moveNamespace"): 2, ("namespace", "rename"): 2}
# After `-query` a flag is the question, and has no value, except these.
_KEY_CHOICE = ("attribute", "time", "index")
_VALUED_IN_QUERIES = {"keyframe": _KEY_CHOICE, "keyTangent": _KEY_CHOICE, "dgtimer": ("name", "returnType")}
_VALUED_IN_QUERIES |= {"cacheFile": ("cacheFileNode",)}


def call_command(name: str, command: Callable[..., Any], arguments: list[Any]) -> Any:
    objects, flags = _Words(name, command, arguments).sorted_out()
    result = command(*objects, **flags)
    if name == "polyEvaluate":  # in MEL its counts are an array
        result = list(result.values()) if isinstance(result, dict) else [result]
    return from_python(result)


def _is_flag(word: Any) -> bool:
    return isinstance(word, str) and bool(_FLAG.fullmatch(word))


def _number(word: Any) -> Any:
    """Text that is a number or a truth, in the scene's units if it names its own. All else is unchanged."""
    if not isinstance(word, str):
        return word
    if not (found := _MEASURE.fullmatch(word)):
        return TRUTHS.get(word, word)
    number, unit, settings = float(found[1]), found[2], scene().settings
    if not unit:
        return int(number) if found[1].lstrip("+-").isdigit() and math.isfinite(number) else number
    scales = {"deg": 1, "rad": math.degrees(1), "f": 1, "sec": settings.frame_rate}
    scales |= {name: settings.frame_rate / rate for name, rate in units.FRAME_RATES.items()}
    scales |= {name: metres / settings.metres_per_unit for name, metres in units.METRES_PER_UNIT.items()}
    return number * scales[unit] if unit in scales else word


def _is_number(word: Any) -> bool:
    return type(_number(word)) in (int, float)


def _suited(word: Any, annotation: str) -> Any:
    if annotation == "str":
        return text_of(word) if isinstance(word, int | float) else to_python(word)
    return to_python(_number(word) if annotation in ("float", "int", "bool") else word)


class _Words:
    def __init__(self, name: str, command: Callable[..., Any], arguments: list[Any]) -> None:
        self._name, self._parameters = name, parameters_of(command)
        spread = (part for word in arguments for part in (word if isinstance(word, Vector) else [word]))
        self._words: collections.deque[Any] = collections.deque(spread)
        self._is_query = False

    def sorted_out(self) -> tuple[list[Any], dict[str, Any]]:
        """The objects, and the flags by long name. One that is given several times has a list."""
        objects: list[Any] = []
        uses: dict[str, list[Any]] = {}
        while self._words:
            word = self._words.popleft()
            is_text = self._name == "setAttr" and uses.get("type") == ["string"]
            if _is_flag(word) and not (is_text and len(objects) == 1 and not self._words):
                flag, parameter = self._parameters.flag(word[1:])
                uses.setdefault(flag, []).append(self._value(word, flag, parameter))
                self._is_query = any(uses.get("query", ()))
                if parameter.annotation == "bool":
                    del uses[flag][:-1]
            else:
                objects.append([] if word is None else word)
        flags = {flag: values[0] if len(values) == 1 else values for flag, values in uses.items()}
        if self._name == "setAttr" and flags.get("type") == "string":
            return [_suited(word, "str") for word in objects], flags
        if self._name in _TAKE_NUMBERS:
            objects = list(map(_number, objects))
        return [_suited(*pair) for pair in with_parameters(self._parameters.positional, objects)], flags

    def _value(self, word: str, flag: str, parameter: inspect.Parameter) -> Any:
        words, annotation = self._words, annotation_of(parameter)
        is_question = self._is_query and flag not in _VALUED_IN_QUERIES.get(self._name, ())
        if is_question or annotation == "bool" or flag in ("query", "edit"):
            return self._switch(needs_value=parameter.default in (None, True) and not is_question)
        if not words or (_is_flag(words[0]) and annotation != "str"):
            is_asked = any(isinstance(it, str) and it in ("-q", "-query") for it in words)
            if annotation in ("str", "float", "int") and not is_asked:
                raise FlagError(f"{self._name}: the flag {word} has no value; give one after it.")
            return True
        if count := _WORD_COUNTS.get((self._name, flag)):
            return tuple(to_python(_number(words.popleft())) for _ in range(min(count, len(words))))
        if annotation in ("str", "float", "int"):
            return _suited(words.popleft(), annotation)
        most = 3 if self._name in _TAKE_NUMBERS else math.inf
        numbers: list[Any] = []
        while words and len(numbers) < most and _is_number(words[0]):
            numbers.append(words.popleft())
        if len(numbers) > 1:
            return tuple(map(_number, numbers))
        value = numbers[0] if numbers else words.popleft()
        is_name = flag.lower().endswith(("name", "directory", "namespace"))
        return _suited(value, "str" if is_name else "float")

    def _switch(self, *, needs_value: bool) -> bool:
        """It is on, unless a truth follows."""
        following = _number(self._words[0]) if self._words else None
        is_truth = isinstance(following, int | float) and (needs_value or self._name not in _TAKE_NUMBERS)
        if is_truth or isinstance(following, bool):
            self._words.popleft()
            return bool(following)
        return True
