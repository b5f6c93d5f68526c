"""MEL's arithmetic and comparisons. The wider of two types decides: string, matrix, vector, float, int."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.mel.values import Array, Vector, check_size, converted, type_of, wrapped

_COMPARING: dict[str, Callable[[Any, Any], bool]] = {"==": operator.eq, "!=": operator.ne}
_COMPARING |= {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_ARITHMETIC |= {"/": operator.truediv, "%": lambda a, b: math.fmod(a, b) if math.isfinite(a) else math.nan}


def operate(sign: str, left: Any, right: Any) -> Any:
    result: Any
    if isinstance(left, int | float) and isinstance(right, int | float):
        result = _numbers(sign, left, right)
    elif isinstance(left, Array) or isinstance(right, Array):
        result = None
    elif left is None or right is None:
        kind = type_of(left if right is None else right).replace("nothing", "int")
        result = operate(sign, converted(left, kind), converted(right, kind))
    elif isinstance(left, str) or isinstance(right, str):
        result = _strings(sign, left, right)
    elif isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        result = _matrices(sign, left, right)
    else:
        result = _vectors(sign, left, right)
    if result is None:
        remedy = "use pow for a power" if sign == "^" else "convert one, or take an element"
        raise DgsimError(f"'{sign}' does not work on {type_of(left)} and {type_of(right)}; {remedy}.")
    return result


def _numbers(sign: str, left: float, right: float) -> float | None:
    if sign in _COMPARING:
        return int(_COMPARING[sign](left, right))
    if sign == "^":
        return None
    if sign in "/%" and not right:
        raise DgsimError("this divides by zero; test the divisor first.")
    result = _ARITHMETIC[sign](left, right)
    return wrapped(int(result)) if isinstance(left, int) and isinstance(right, int) else result


def _strings(sign: str, left: Any, right: Any) -> str | int | None:
    if sign not in ("+", "==", "!="):
        return None
    left, right = converted(left, "string"), converted(right, "string")
    check_size(len(left) + len(right))
    return left + right if sign == "+" else int(_COMPARING[sign](left, right))


def _vectors(sign: str, left: Any, right: Any) -> Any:
    a, b = converted(left, "vector"), converted(right, "vector")
    if sign in ("==", "!="):
        return int(_COMPARING[sign](a, b))
    if sign in _COMPARING:
        return _numbers(sign, converted(left, "float"), converted(right, "float"))
    if sign == "^":
        return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    if sign == "*" and isinstance(left, Vector) and isinstance(right, Vector):
        return a.x * b.x + a.y * b.y + a.z * b.z
    return Vector(*(operate(sign, *pair) for pair in zip(a, b, strict=True)))


def _matrices(sign: str, left: Any, right: Any) -> Any:
    a, b = converted(left, "matrix"), converted(right, "matrix")
    has_number = isinstance(left, int | float) or isinstance(right, int | float)
    with np.errstate(all="ignore"):
        if sign in ("==", "!="):
            return int(np.array_equal(a, b) == (sign == "=="))
        if sign == "*" and not has_number:
            check_size(len(a) * b.shape[1])
            return a @ b if a.shape[1] == len(b) else None
        if sign in ("+", "-", "*", "/") and (has_number or a.shape == b.shape):
            _numbers(sign, 1, int(b.all()))  # refuses a division by zero
            return _ARITHMETIC[sign](a, b)
    return None
