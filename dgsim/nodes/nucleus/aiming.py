"""Choosing bodies by the names of their groups and kinds."""

from __future__ import annotations

from dgsim.base.errors import DgsimError, suggestion
from dgsim.graph import String
from dgsim.nodes.nucleus.descriptions import Values, sent_to
from dgsim.nodes.nucleus.links import BODY_STATE
from dgsim.solver.inputs import BODY_KINDS

KIND_NAMES = ", ".join(BODY_KINDS.values())


class ColliderAim:
    kinds = String(
        "knd",
        doc=f"The kinds of body that meet it, of {KIND_NAMES}; empty is all.",
        **sent_to(BODY_STATE, "Collision Filters", keyable=False),
    )


def names_in(text: str) -> tuple[str, ...]:
    """Sorted, so that writing them in another order drops no frames."""
    return tuple(sorted(set(text.replace(",", " ").split())))


def filter_of(values: Values, attribute: str) -> tuple[str, ...]:
    return names_in(values[attribute]) if values["filterCollisionGroups"] else ()


def kinds_in(text: str, node: object) -> tuple[str, ...]:
    kinds = names_in(text)
    if unknown := [kind for kind in kinds if kind not in BODY_KINDS.values()]:
        hint = suggestion(unknown[0], list(BODY_KINDS.values()))
        raise DgsimError(f"{node}.kinds holds '{unknown[0]}'; give some of {KIND_NAMES}.{hint}")
    return kinds
