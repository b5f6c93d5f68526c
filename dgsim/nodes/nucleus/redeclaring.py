"""Copies of inherited attributes, for a body on which they act otherwise."""

from __future__ import annotations

import copy
from typing import TypeVar

from dgsim.graph import Attribute
from dgsim.graph.conditions import Condition

_Kind = TypeVar("_Kind", bound=Attribute)


def inert(inherited: _Kind, reason: str) -> _Kind:
    attribute = copy.deepcopy(inherited)
    for part in attribute.walk():
        part.inert, part.applies_if = reason, ()
    return attribute


def applying_if(inherited: _Kind, *conditions: Condition) -> _Kind:
    attribute = copy.deepcopy(inherited)
    attribute.applies_if = conditions
    return attribute


def also_sampling(inherited: _Kind, *sources: Attribute) -> _Kind:
    attribute = copy.copy(inherited)
    attribute.sampled = (*inherited.sampled, *sources)
    return attribute
