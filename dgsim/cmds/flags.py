"""Turning a function into a command with Maya's calling conventions."""

from __future__ import annotations

import difflib
import functools
import inspect
import math
import numbers
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from dgsim.base.errors import FlagError, suggestion
from dgsim.cmds.current import scene
from dgsim.graph import Node

_Result = TypeVar("_Result")
_Check = tuple[Callable[[Any], bool], str]

_BOOL: _Check = (
    lambda value: isinstance(value, numbers.Real | np.bool_) and value in (0, 1),
    "True or False",
)
_TEXT: _Check = (lambda value: isinstance(value, str), "text")
_NUMBER: _Check = (lambda value: isinstance(value, numbers.Real) and _is_finite(value), "a finite number")
_PARAMETERS: dict[object, Parameters] = {}
_CHECKS: dict[object, _Check] = {
    "bool": _BOOL,
    "bool | None": _BOOL,
    "str": _TEXT,
    "str | None": _TEXT,
    "float": _NUMBER,
    "float | None": _NUMBER,
}


def _is_finite(number: Any) -> bool:
    return abs(number) < math.inf and int(number).bit_length() < 1024


def command(
    *, edits: bool = True, **long_names: str
) -> Callable[[Callable[..., _Result]], Callable[..., _Result]]:
    """`@command(n="name")` gives the parameter `name` the short flag `n`.

    Parameters annotated as bool, str or float are checked, and a flag given as None is left out. With
    `edits`, a call is one undo step, and an error leaves the scene as it was.
    """

    def decorate(function: Callable[..., _Result]) -> Callable[..., _Result]:
        parameters = Parameters(function, long_names)

        @functools.wraps(function)
        def run(*arguments: Any, **given: Any) -> _Result:
            flags = parameters.checked_flags(arguments, given)
            if not edits:
                return function(*arguments, **flags)
            with scene().edit():
                return function(*arguments, **flags)

        _PARAMETERS[run] = parameters
        return run

    return decorate


def parameters_of(function: Callable[..., object]) -> Parameters:
    """Of a command, or of a plain function that stands for one."""
    if function not in _PARAMETERS:
        _PARAMETERS[function] = Parameters(function, {})
    return _PARAMETERS[function]


class Parameters:
    def __init__(self, function: Callable[..., object], long_names: dict[str, str]) -> None:
        self._command = function.__name__
        self._long_names = long_names
        self._signature = inspect.signature(function)
        parameters = self._signature.parameters.values()
        self._flags = {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
        self._others = next((p for p in parameters if p.kind is p.VAR_KEYWORD), None)
        self.positional = [p for p in parameters if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]

    def flag(self, given: str) -> tuple[str, inspect.Parameter]:
        """A flag's long name, and the parameter that takes it."""
        name = self._long_names.get(given, given)
        if name not in self._flags and self._others:
            return name, self._others
        check_flags(self._command, [name], self._flags)
        return name, self._flags[name]

    def checked_flags(self, arguments: tuple[Any, ...], given: dict[str, Any]) -> dict[str, Any]:
        """The flags under their long names."""
        flags: dict[str, Any] = {}
        for flag, value in given.items():
            name, _ = self.flag(flag)
            _check_once(self._command, name, flags)
            if value is not None or name not in self._flags:
                flags[name] = value
        try:
            bound = self._signature.bind(*arguments, **flags)
        except TypeError as error:
            raise FlagError(f"{self._command}: {error}; see help(cmds.{self._command}).") from None
        for name, value in bound.arguments.items():
            parameter = self._signature.parameters[name]
            if value is not parameter.default and parameter.kind is not parameter.VAR_KEYWORD:
                check_type(self._command, name, value, parameter.annotation)
        return flags


def check_type(command_name: str, flag: str, value: Any, annotation: object) -> None:
    if annotation in _CHECKS:
        fits, wanted = _CHECKS[annotation]
        if not fits(value):
            raise FlagError(f"{command_name}: '{flag}' cannot be {reprlib.repr(value)}; give {wanted}.")


def check_flags(
    command_name: str, given: Iterable[str], known: Collection[str], listed: Collection[str] = ()
) -> None:
    """Where no known flag is near a wrong one, the error lists `listed`, or else all."""
    for flag in given:
        if flag not in known:
            hint = suggestion(flag, known) or f" It takes: {', '.join(listed or known) or 'none'}."
            raise FlagError(f"{command_name}: invalid flag '{flag}'.{hint}")


def attribute_flags(
    command_name: str, given: Mapping[str, Any], *kinds: type[Node], others: Sequence[str] = ()
) -> dict[str, Any]:
    """Flags that are inputs of one of these types of node, under their long names. None leaves one out.

    `others` are flags of the command's own.
    """
    inputs = [attribute for kind in kinds for attribute in kind.attributes if attribute.input]
    long_names = {attribute.short: attribute.name for attribute in inputs}
    known = [*(attribute.name for attribute in inputs), *others]
    shown = dict.fromkeys(one.name for one in inputs if (one.section or one.keyable) and not one.parent)
    flags: dict[str, Any] = {}
    for flag, value in given.items():
        name = flag if flag in known else long_names.get(flag, flag)
        check_flags(command_name, [name], known, shown)
        _check_once(command_name, name, flags)
        if value is not None:
            flags[name] = value
    return flags


def _check_once(command_name: str, name: str, earlier: Collection[str]) -> None:
    if name in earlier:
        raise FlagError(f"{command_name}: '{name}' is given under both its names; give it once.")


def misspelling(name: str, known: Iterable[str]) -> str:
    """A suggestion, only if it is very near: most commands that are missing are Maya's, spelt rightly."""
    return suggestion(name, difflib.get_close_matches(name, list(known), cutoff=0.8))


def one_flag(command_name: str, **flags: object) -> str:
    """The name of the one flag that is on."""
    chosen = [name for name, value in flags.items() if isinstance(value, np.ndarray) or value]
    if len(chosen) != 1:
        raise FlagError(f"{command_name}: give exactly one of {', '.join(chosen or flags)}.")
    return chosen[0]


def set_all(node: Node, attributes: Mapping[str, Any]) -> None:
    for name, value in attributes.items():
        node[name] = value
