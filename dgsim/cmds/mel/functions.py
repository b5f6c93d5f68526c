"""Calling a Python function from MEL. Its annotations say how the arguments are converted."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.flags import parameters_of
from dgsim.cmds.mel.values import Array, converted, from_python, is_true, to_python, type_of

Value = Any  # as an annotation: the MEL value, just as it is
_KINDS = {"int": "int", "float": "float", "str": "string", "Vector": "vector"}
_KINDS |= {f"list[{name}]": f"{kind}[]" for name, kind in _KINDS.items()}


def annotation_of(parameter: inspect.Parameter) -> str:
    return str(parameter.annotation).removesuffix(" | None")


def with_parameters(parameters: list[inspect.Parameter], values: list[Any]) -> list[tuple[Any, str]]:
    """Each value with the annotation of the parameter that takes it. `*rest` takes all that are left."""
    annotations = list(map(annotation_of, parameters))
    takes_rest = parameters and parameters[-1].kind is inspect.Parameter.VAR_POSITIONAL
    annotations += [annotations[-1] if takes_rest else ""] * len(values)
    return list(zip(values, annotations, strict=False))


def call_function(name: str, function: Callable[..., Any], arguments: list[Any]) -> Any:
    parameters = parameters_of(function).positional
    named = [it for it in parameters if it.kind is not it.VAR_POSITIONAL]
    is_short = len(arguments) < sum(it.default is it.empty for it in named)
    if is_short or (named == parameters and len(arguments) > len(named)):
        wanted = ", ".join(it.name for it in parameters)
        raise FlagError(f"{name}({wanted}) is given {len(arguments)} arguments; give each one.")
    try:
        values = [_argument(*pair) for pair in with_parameters(parameters, arguments)]
    except DgsimError as error:
        raise FlagError(f"{name}: {error}") from None
    return from_python(function(*values))


def _argument(value: Any, annotation: str) -> Any:
    if annotation == "Array" and not isinstance(value, Array):
        raise DgsimError(f"it is given a {type_of(value)}; give an array.")
    if annotation in ("Array", "Value"):
        return value
    if annotation == "bool":
        return is_true(value)
    if annotation not in _KINDS:
        return to_python(value)
    value = converted(value, _KINDS[annotation])
    return value.items if isinstance(value, Array) else value
