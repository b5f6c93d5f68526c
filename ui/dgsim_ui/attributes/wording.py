"""The words and numbers that the panel shows for attributes and their values."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from dgsim import DgsimError
from dgsim.graph import Attribute, Enum, Node
from dgsim.graph.numbers import Number

Naming = Literal["nice", "long", "short"]

_WORD = re.compile(r"UVs?|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_OPERATORS = {"+=": operator.add, "-=": operator.sub, "*=": operator.mul, "/=": operator.truediv}


def nice_name(name: str) -> str:
    """`restFromUVs` is "Rest From UVs"."""
    return " ".join("UV" if it == "uv" else it[0].upper() + it[1:] for it in _WORD.findall(name)) or name


def label_of(attribute: Attribute, naming: Naming) -> str:
    if naming != "nice":
        return attribute.name if naming == "long" else attribute.short
    # Maya begins the children of a ramp with the ramp's own name.
    return nice_name(attribute.name.removeprefix(f"{attribute.root.name}_"))


def unit_text(attribute: Attribute, linear_unit: str) -> str:
    unit = attribute.unit.replace("scene units", linear_unit).replace("degrees", "°")
    return unit.replace("^2", "²").replace("^3", "³")


def number_text(number: float) -> str:
    return str(int(number)) if isinstance(number, int) else f"{number + 0.0:.6g}"


def parsed_number(text: str) -> float:
    try:
        return float(text.strip())
    except ValueError:
        raise DgsimError(f"'{text}' is not a number; type one such as 0.5 or 2e-5.") from None


def parsed_edit(text: str) -> float | Callable[[float], float]:
    """A number, or for Maya's `+=2`, `-=2`, `*=2` and `/=2` what becomes of the present one."""
    text = text.strip()
    if (combine := _OPERATORS.get(text[:2])) is None:
        return parsed_number(text)
    operand = parsed_number(text[2:])
    if combine is operator.truediv and not operand:
        raise DgsimError("A value cannot be divided by 0; type another number.")
    return lambda present: combine(present, operand)


def summary(value: Any) -> str:
    """A few words for a value that is too large to show."""
    if isinstance(value, np.ndarray):
        return f"{' × '.join(f'{size:,}' for size in value.shape)} values" if value.size else "empty"
    if hasattr(value, "points"):
        return f"{len(value.points):,} points" if len(value.points) else "empty"
    return "" if value is None else str(value)[:80]


def why_idle(attribute: Attribute, node: Node) -> str:
    """Why an attribute has no effect on this node as it is set now; empty if it has one."""
    if attribute.inert:
        return f"No effect: {attribute.inert}"
    unmet = [it.text(node.schema.by_name) for it in attribute.applies_if if not it.holds(node)]
    return f"Applies only while {' and '.join(unmet)}." if unmet else ""


def description(attribute: Attribute) -> str:
    facts = [attribute.type]
    if isinstance(attribute, Number) and not attribute.computed:
        default = attribute.default
        if attribute.type == "bool":
            facts.append(f"default {'on' if default else 'off'}")
        else:
            facts.append(
                f"default {attribute.label(default) if isinstance(attribute, Enum) else number_text(default)}"
            )
        limits = (("at least", attribute.min), ("at most", attribute.max))
        facts += [f"{words} {limit:g}" for words, limit in limits if limit is not None]
    if attribute.unit:
        facts.append(f"in {attribute.unit}")
    return "\n".join(filter(None, [f"{attribute.name} ({attribute.short})", attribute.doc, ", ".join(facts)]))
