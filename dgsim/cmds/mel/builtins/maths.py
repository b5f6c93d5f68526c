"""MEL's functions of numbers and vectors."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.cmds.mel.functions import Value
from dgsim.cmds.mel.operators import operate
from dgsim.cmds.mel.values import Vector, converted, text_of

_random = random.Random(0)  # a script gives the same scene each time, even with no `seed`


def _defined(function: Callable[..., float], *numbers: float) -> float:
    try:
        return float(function(*numbers))
    except (ValueError, OverflowError):
        raise DgsimError(
            f"the function has no value at {', '.join(map(text_of, numbers))}; check that."
        ) from None


def _of_one(function: Callable[[float], float]) -> Callable[..., float]:
    def call(number: float) -> float:
        return _defined(function, number)

    return call


def _of_two(function: Callable[[float, float], float]) -> Callable[..., float]:
    def call(first: float, second: float) -> float:
        return _defined(function, first, second)

    return call


def _number(value: Any) -> float:
    """An int stays one."""
    return value if isinstance(value, int) else converted(value, "float")


def _keeping_ints(function: Callable[[float, float], float]) -> Callable[..., float]:
    def call(first: Value, second: Value) -> float:
        a, b = _number(first), _number(second)
        return function(a, b) if isinstance(a, int) and isinstance(b, int) else float(function(a, b))

    return call


def _abs(value: Value) -> Any:
    return Vector(*map(abs, value)) if isinstance(value, Vector) else abs(_number(value))


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)


def _clamp(low: float, high: float, number: float) -> float:
    return max(low, min(high, number))


def _linstep(start: float, end: float, number: float) -> float:
    return float(number >= end) if start == end else _clamp(0.0, 1.0, (number - start) / (end - start))


def _smoothstep(start: float, end: float, number: float) -> float:
    share = _linstep(start, end, number)
    return share * share * (3 - 2 * share)


def _equivalent(first: float, second: float, tolerance: float = 1e-4) -> bool:
    return abs(first - second) < tolerance


def _mag(vector: Vector) -> float:
    return math.hypot(*vector)


def _unit(vector: Vector) -> Vector:
    return operate("/", vector, _mag(vector) or 1.0)


def _dot(first: Vector, second: Vector) -> float:
    return operate("*", first, second)


def _cross(first: Vector, second: Vector) -> Vector:
    return operate("^", first, second)


def _angle(first: Vector, second: Vector) -> float:
    return math.atan2(_mag(_cross(first, second)), _dot(first, second))


def _rot(point: Vector, axis: Vector, radians: float) -> Vector:
    axis, cos, sin = _unit(axis), _defined(math.cos, radians), _defined(math.sin, radians)
    parts = zip(point, _cross(axis, point), axis, strict=True)
    return Vector(*(p * cos + c * sin + a * _dot(axis, point) * (1 - cos) for p, c, a in parts))


def _rand(first: Value, second: Value = None) -> Any:
    if isinstance(first, Vector):
        return Vector(*map(_random.uniform, first, converted(second, "vector")))
    return _random.uniform(*sorted((converted(first, "float"), converted(second, "float"))))


def _gauss(deviation: Value) -> Any:
    if isinstance(deviation, Vector):
        return Vector(*map(_gauss, deviation))
    return _random.gauss(0, converted(deviation, "float"))


def _sphrand(radius: Vector) -> Vector:
    direction, reach = _unit(_gauss(Vector(1, 1, 1))), _random.random() ** (1 / 3)
    return Vector(*(reach * a * b for a, b in zip(direction, radius, strict=True)))


def _seed(number: int) -> int:
    _random.seed(number)
    return number


def _in_degrees(function: Callable[[float], float]) -> Callable[..., float]:
    if function in (math.sin, math.cos, math.tan):
        return _of_one(lambda angle: function(math.radians(angle)))
    return _of_one(lambda number: math.degrees(function(number)))


_ANGULAR = ("sin", "cos", "tan", "asin", "acos", "atan")
_PLAIN = ("sinh", "cosh", "tanh", "sqrt", "exp", "expm1", "log", "log10", "log1p", "floor", "ceil", "trunc")
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _of_one(getattr(math, name)) for name in (*_ANGULAR, *_PLAIN, "erf", "erfc")},
    **{f"{name}d": _in_degrees(getattr(math, name)) for name in _ANGULAR},
    **{name: _of_two(getattr(math, name)) for name in ("pow", "atan2", "hypot", "fmod")},
    "atan2d": _of_two(lambda y, x: math.degrees(math.atan2(y, x))),
    "deg_to_rad": _of_one(math.radians),
    "rad_to_deg": _of_one(math.degrees),
    "min": _keeping_ints(min),
    "max": _keeping_ints(max),
    "equivalentTol": _equivalent,
    **{it.__name__[1:]: it for it in (_abs, _sign, _clamp, _linstep, _smoothstep, _equivalent, _mag, _unit)},
    **{it.__name__[1:]: it for it in (_dot, _cross, _angle, _rot, _rand, _gauss, _sphrand, _seed)},
}
